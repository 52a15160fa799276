import { ReplyError } from '../../../../base/errors';
import { type PlainValue, toText } from '../value';
import { type BuiltIn, type BuiltIns, numberArgument, stringArgument, unary } from './built-in';

export const MAX_FORMATTED_BYTES: number = 16 * 1024 * 1024;

const MAX_FORMAT_ARGUMENTS = 65535;
const MAX_SPLIT_PARTS = 1024;
const MAX_HIDDEN_BYTES = 128;
const NOT_ASCII = /[\x80-\xff]/;
const CASE_BIT = 0x20;

/** Only ASCII letters change, since the other bytes are parts of characters. */
function recasing(recase: (text: string) => string, first: string, last: string): BuiltIn {
  const [from, to] = [first.charCodeAt(0), last.charCodeAt(0)];
  return unary((value) => {
    if (typeof value !== 'string') return null;
    if (!NOT_ASCII.test(value)) return recase(value);
    const bytes = Buffer.from(value, 'latin1');
    for (let i = 0; i < bytes.length; i++) if (bytes[i] >= from && bytes[i] <= to) bytes[i] ^= CASE_BIT;
    return bytes.toString('latin1');
  });
}

function ofTwoStrings(name: string, compute: (text: string, part: string) => number): BuiltIn {
  return {
    arity: [2, 2],
    call: (args) => compute(stringArgument(name, args, 0), stringArgument(name, args, 1)),
  };
}

/** V8 keeps all of a string alive for a part of it, which no limit on memory would count. */
function detached(part: string, whole: string): string {
  return whole.length - part.length > MAX_HIDDEN_BYTES
    ? Buffer.from(part, 'latin1').toString('latin1')
    : part;
}

/** A negative count leaves that many bytes off the end. */
function substr(args: readonly PlainValue[]): string {
  const [offset, count] = [1, 2].map((index) => Math.trunc(numberArgument('substr', args, index)));
  if (typeof args[0] !== 'string') throw new ReplyError('Invalid type for substr. Expected string');
  return detached(args[0].slice(offset).slice(0, count), args[0]);
}

function format(args: readonly PlainValue[]): string {
  const template = stringArgument('format', args, 0);
  let text = '';
  let next = 1;
  let from = 0;
  for (let at = template.indexOf('%'); at >= 0; at = template.indexOf('%', from)) {
    const specifier = template[at + 1];
    if (specifier === undefined) throw new ReplyError('Bad format string!');
    if (specifier !== '%' && next === args.length) throw new ReplyError('Not enough arguments for format');
    if (specifier !== '%' && specifier !== 's') throw new ReplyError('Unknown format specifier passed');
    const value = specifier === '%' ? '%' : args[next++];
    text = joined(text, template.slice(from, at) + (value === null ? '(null)' : toText(value)));
    from = at + 2;
  }
  return joined(text, template.slice(from));
}

function joined(text: string, more: string): string {
  if (text.length + more.length > MAX_FORMATTED_BYTES)
    throw new ReplyError(`The result of format is longer than ${MAX_FORMATTED_BYTES} bytes`);
  return text + more;
}

function split(args: readonly PlainValue[]): string[] {
  const text = stringArgument('split', args, 0);
  const separators = new Set(args.length > 1 ? stringArgument('split', args, 1) : ',');
  const stripped = new Set(args.length > 2 ? stringArgument('split', args, 2) : ' ');
  const parts: string[] = [];
  for (let at = 0; at < text.length && parts.length < MAX_SPLIT_PARTS; at++) {
    let start = at;
    while (at < text.length && !separators.has(text[at])) at++;
    let end = at;
    while (start < end && stripped.has(text[start])) start++;
    while (start < end && stripped.has(text[end - 1])) end--;
    if (start < end) parts.push(detached(text.slice(start, end), text));
  }
  return parts;
}

/** Occurrences may overlap. Knuth, Morris and Pratt's search keeps the time linear even then. */
function countOccurrences(text: string, part: string): number {
  if (part === '') return text.length + 1;
  if (part.length > text.length) return 0;
  const borders: number[] = [0];
  const extend = (matched: number, byte: number): number => {
    let length = matched;
    while (length > 0 && part.charCodeAt(length) !== byte) length = borders[length - 1];
    return part.charCodeAt(length) === byte ? length + 1 : 0;
  };
  for (let i = 1; i < part.length; i++) borders.push(extend(borders[i - 1], part.charCodeAt(i)));
  let count = 0;
  for (let i = 0, matched = 0; i < text.length; i++) {
    matched = extend(matched, text.charCodeAt(i));
    if (matched === part.length) count++;
  }
  return count;
}

export const STRING_FUNCTIONS: BuiltIns = {
  lower: recasing((text) => text.toLowerCase(), 'A', 'Z'),
  upper: recasing((text) => text.toUpperCase(), 'a', 'z'),
  contains: ofTwoStrings('contains', countOccurrences),
  startswith: ofTwoStrings('startswith', (text, part) => Number(text.startsWith(part))),
  strlen: { arity: [1, 1], call: (args) => stringArgument('strlen', args, 0).length },
  substr: { arity: [3, 3], call: substr },
  format: { arity: [1, MAX_FORMAT_ARGUMENTS], call: format },
  split: { arity: [1, 3], call: split },
  to_str: unary(toText),
};
