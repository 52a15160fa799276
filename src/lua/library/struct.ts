import { ArgumentError, LibraryError } from '../errors';
import type { Machine } from '../machine';
import { toNumber, truncateToInt64 } from '../numbers';
import type { Value } from '../values';
import {
  type Arguments,
  checkInteger,
  checkNumber,
  checkString,
  type Functions,
  MAX_VALUES,
  untilNul,
} from './arguments';
import { Output } from './output';
import { bytesOf } from './string';

const SIZES: Readonly<Record<string, number>> = {
  b: 1,
  B: 1,
  h: 2,
  H: 2,
  l: 8,
  L: 8,
  T: 8,
  f: 4,
  d: 8,
  x: 1,
  s: 0,
};
const INT_BYTES = 4;
const LONG_BYTES = 8;
const MAX_INTEGER_BYTES = 32;
const MAX_COUNT = 0x7fffffff;

interface Field {
  readonly code: string;
  readonly size: number;
  readonly alignment: number;
  readonly isLittleEndian: boolean;
}

function* fieldsOf(format: string): Generator<Field> {
  let isLittleEndian = true;
  let maxAlignment = 1;
  for (const [option] of untilNul(format).matchAll(/[ciI!]\d*|./gs)) {
    const code = option[0];
    const count = option.length > 1 ? Number(option.slice(1)) : undefined;
    if (count !== undefined && count > MAX_COUNT) throw new LibraryError('integral size overflow');
    if (code === '<' || code === '>') isLittleEndian = code === '<';
    else if (code === '!') {
      maxAlignment = count ?? LONG_BYTES;
      if (maxAlignment === 0 || maxAlignment & (maxAlignment - 1)) {
        throw new LibraryError(`alignment ${maxAlignment} is not a power of 2`);
      }
    } else if (code === 'c') yield { code, size: count ?? 1, alignment: 1, isLittleEndian };
    else if (code !== ' ') {
      const size = code === 'i' || code === 'I' ? (count ?? INT_BYTES) : SIZES[code];
      if (size === undefined) throw new ArgumentError(0, `invalid format option '${code}'`);
      if (size > MAX_INTEGER_BYTES)
        throw new LibraryError(`integral size ${size} is larger than limit of ${MAX_INTEGER_BYTES}`);
      yield { code, size, alignment: Math.min(size || 1, maxAlignment), isLittleEndian };
    }
  }
}

function paddingAt(offset: number, { alignment }: Field): number {
  return (alignment - (offset & (alignment - 1))) & (alignment - 1);
}

function encodeNumber(value: number, { code, size, isLittleEndian }: Field): string {
  const bytes = Buffer.alloc(Math.max(size, LONG_BYTES));
  if (code === 'f') bytes.writeFloatLE(value);
  else if (code === 'd') bytes.writeDoubleLE(value);
  else if (value >= 2 ** 63) bytes.writeBigUInt64LE(value < 2 ** 64 ? BigInt(value) : 2n ** 64n - 1n);
  else bytes.writeBigInt64LE(truncateToInt64(value));
  const used = bytes.subarray(0, size);
  return (isLittleEndian ? used : used.reverse()).toString('latin1');
}

function decodeNumber(text: string, { code, size, isLittleEndian }: Field): number {
  const bytes = Buffer.alloc(LONG_BYTES);
  (isLittleEndian ? bytesOf(text) : bytesOf(text).reverse()).copy(bytes);
  if (code === 'f') return bytes.readFloatLE();
  if (code === 'd') return bytes.readDoubleLE();
  const bits = bytes.readBigUInt64LE();
  return Number(code >= 'a' ? BigInt.asIntN(8 * Math.min(size, LONG_BYTES), bits) : bits);
}

function pack(machine: Machine, args: Arguments): string {
  const output = new Output(machine);
  // Lua's struct marks the end of its arguments with a nil.
  const values = [...args, undefined];
  let index = 1;
  for (const field of fieldsOf(checkString(args, 0))) {
    const { code, size } = field;
    output.add('\0'.repeat(paddingAt(output.length, field)));
    if (code === 'x') output.add('\0');
    else if (code === 's') output.add(`${checkString(values, index++)}\0`);
    else if (code === 'c') {
      const text = checkString(values, index++);
      if (text.length < size) throw new ArgumentError(index, 'string too short');
      output.add(size === 0 ? text : text.slice(0, size));
    } else output.add(encodeNumber(checkNumber(values, index++), field));
  }
  return output.toString();
}

function unpack(args: Arguments): Value[] {
  const format = checkString(args, 0);
  const data = checkString(args, 1);
  let at = checkInteger(args, 2, 1) - 1;
  if (at === -1) throw new ArgumentError(2, 'offset must be 1 or greater');
  const values: Value[] = [];
  const take = (size: number): string => {
    if (at < 0 || size < 0 || at + size > data.length) throw new ArgumentError(1, 'data string too short');
    at += size;
    return data.slice(at - size, at);
  };
  for (const field of fieldsOf(format)) {
    at += paddingAt(at, field);
    const text = take(field.size);
    if (values.length + args.length + 2 > MAX_VALUES)
      throw new LibraryError('stack overflow (too many results)');
    if (field.code === 's') {
      const end = data.indexOf('\0', at);
      if (end < 0) throw new LibraryError('unfinished string in data');
      values.push(take(end + 1 - at).slice(0, -1));
    } else if (field.code === 'c' && field.size === 0) {
      const size = toNumber(values.pop());
      if (size === undefined) throw new LibraryError("format 'c0' needs a previous size");
      values.push(take(Math.trunc(size) || 0));
    } else if (field.code !== 'x') values.push(field.code === 'c' ? text : decodeNumber(text, field));
  }
  return [...values, at + 1];
}

function size(...args: Arguments): number {
  let total = 0;
  for (const field of fieldsOf(checkString(args, 0))) {
    if (field.code === 's') throw new ArgumentError(0, "option 's' has no fixed size");
    if (field.code === 'c' && field.size === 0) throw new ArgumentError(0, "option 'c0' has no fixed size");
    total += paddingAt(total, field) + field.size;
  }
  return total;
}

export function structFunctions(machine: Machine): Functions {
  return {
    pack: (...args) => pack(machine, args),
    unpack: (...args) => machine.reserveList(unpack(args)),
    size,
  };
}
