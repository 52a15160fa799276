import type { CallExpression, Chunk, Node, ReturnStatement, StringLiteral } from 'luaparse';
import { CompileError } from '../errors';

const MAX_NAME_CHARS = 59;
const MAX_QUOTED_CHARS = 43;
const ESCAPES = 'abfnrtv';
const ESCAPED = '\x07\b\f\n\r\t\v';
export const TOO_DEEP = 'chunk has too many syntax levels';

/** A mistake in a chunk, at a line. */
export class SourceError {
  constructor(
    readonly line: number,
    readonly message: string,
  ) {}

  in(source: string): CompileError {
    return new CompileError(`${displayName(source)}:${this.line}: ${this.message}`);
  }
}

/** How messages show a chunk's name: "@name" and "=name" as the name, and anything else as a quotation. */
export function displayName(source: string): string {
  if (/^[@=]/.test(source)) return source.slice(1, 1 + MAX_NAME_CHARS);
  const shown = source.slice(0, MAX_QUOTED_CHARS).split(/[\r\n]/)[0];
  return `[string "${shown}${shown.length < source.length ? '...' : ''}"]`;
}

export function firstLine(node: Node): number {
  return node.loc?.start.line ?? 1;
}

export function lastLine(node: Node): number {
  return node.loc?.end.line ?? 1;
}

/** Lua reads every kind of line break as a line feed, in long strings too. */
export function normalizeLineBreaks(text: string): string {
  return text.replace(/\r\n?|\n\r/g, '\n');
}

function rangeOf(node: Node): [start: number, end: number] {
  return (node as Node & { range: [number, number] }).range;
}

export function endOf(node: Node): number {
  return rangeOf(node)[1];
}

/** Where the next token starts, past blanks and comments. */
function tokenFrom(text: string, position: number): number {
  const blanks = /(?:[ \t-\r]+|--\[(=*)\[.*?\]\1\]|--[^\n]*)*/sy;
  blanks.lastIndex = position;
  blanks.test(text);
  return blanks.lastIndex;
}

/** Whether a closing parenthesis comes next, before `limit`. The tree has none, yet `(f())` differs from `f()`. */
export function isParenthesized(node: Node, text: string, limit: number): boolean {
  const next = tokenFrom(text, endOf(node));
  return next < limit && text[next] === ')';
}

/** The parser lets `1..x`, `1then`, `f(, x)` and `return , x` pass, which Lua does not. */
function refuseLeniencies(node: Node, text: string): void {
  if (node.type === 'NumericLiteral') {
    // In Lua a numeral takes all digits and dots, and then all letters and digits.
    const rest = /[a-z]/i.test(node.raw) ? /\w*/y : /[\d.]*\w*/y;
    rest.lastIndex = endOf(node);
    const stuck = rest.exec(text)?.[0];
    if (stuck) throw new SourceError(lastLine(node), `malformed number near '${node.raw}${stuck}'`);
  } else if (node.type === 'CallExpression' || node.type === 'ReturnStatement') {
    if (node.arguments.length > 0 && text[tokenFrom(text, startOfList(node, text))] === ',')
      throw new SourceError(firstLine(node), "unexpected symbol near ','");
  }
}

/** Just after the `(` or the `return`. */
function startOfList(node: CallExpression | ReturnStatement, text: string): number {
  if (node.type === 'ReturnStatement') return rangeOf(node)[0] + 'return'.length;
  let at = tokenFrom(text, endOf(node.base));
  while (text[at] === ')') at = tokenFrom(text, at + 1);
  return at + 1;
}

export function stringValue({ raw }: StringLiteral): string {
  if (raw.startsWith('[')) {
    const bracketLength = raw.indexOf('[', 1) + 1;
    return raw.slice(bracketLength, -bracketLength).replace(/^\n/, '');
  }
  return raw
    .slice(1, -1)
    .replace(/\\(?:(\d{1,3})|(.))/gs, (_, digits?: string, letter = '') =>
      digits ? String.fromCharCode(Number(digits)) : (ESCAPED[ESCAPES.indexOf(letter)] ?? letter),
    );
}

export function parse(text: string, isLenient: boolean): Chunk {
  // Loaded on first use: most servers never see a script.
  const luaparse: typeof import('luaparse') = require('luaparse');
  // The parser would skip a line that starts with "#!".
  if (text.startsWith('#')) throw new SourceError(1, "unexpected symbol near '#'");
  try {
    // Where it decodes strings, the parser takes the "end" of `return "end"` for the keyword.
    const encodingMode = 'none';
    return luaparse.parse(text, {
      luaVersion: '5.1',
      encodingMode,
      comments: false,
      locations: true,
      ranges: true,
      onCreateNode: (node) => isLenient || refuseLeniencies(node, text),
    });
  } catch (error) {
    if (error instanceof RangeError || error instanceof SourceError) throw error;
    const { line = 1, message } = error as { line?: number; message: string };
    throw new SourceError(line, inLuasWords(message.replace(/^\[\d+:\d+\] /, '')));
  }
}

function inLuasWords(message: string): string {
  return message
    .replace(/^unexpected \w+ ('.*?') near '.*'$/s, 'unexpected symbol near $1')
    .replace(/ \(starting at line \d+\)/, '')
    .replace(/(?<= near ')[^ -~\x80-\xff](?='$)/, (control) => `char(${control.charCodeAt(0)})`)
    .replace(/^<expression> expected/, 'unexpected symbol')
    .replace(/^<name> expected/, "'<name>' expected");
}
