import { type Block, writeText } from '../bytes/block';
import type { Slice } from '../bytes/slice';

/** An exact integer: a number wherever that is safe, and a bigint only beyond ±2^53. */
export type Int64 = number | bigint;

export const INT64_MAX: bigint = 2n ** 63n - 1n;
export const INT64_MIN: bigint = -(2n ** 63n);
export const INT32_MAX = 0x7fffffff;
/** The length of "-9223372036854775808". */
export const MAX_INT64_CHARS = 20;

const SAFE_DIGITS = 15;
const MINUS = 0x2d;
const ZERO = 0x30;

export function narrow(value: bigint): Int64 {
  const near = Number(value);
  return Number.isSafeInteger(near) ? near : value;
}

/** Undefined where the value does not fit in 64 signed bits. */
function toInt64(value: bigint): Int64 | undefined {
  return value < INT64_MIN || value > INT64_MAX ? undefined : narrow(value);
}

/** Spares V8 the comparison of a number with a bigint, for which it calls into its runtime. */
export function isBetween(value: Int64, min: Int64, max: Int64): boolean {
  return isAtMost(min, value) && isAtMost(value, max);
}

function isAtMost(a: Int64, b: Int64): boolean {
  if (typeof a === 'bigint') return typeof b === 'bigint' ? a <= b : a < 0n;
  return typeof b === 'bigint' ? b > 0n : a <= b;
}

/** Undefined on overflow. */
export function addInt64(a: Int64, b: Int64): Int64 | undefined {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return toInt64(BigInt(a) + BigInt(b));
}

/** Undefined on overflow. */
export function multiplyInt64(a: Int64, b: number): Int64 | undefined {
  if (typeof a === 'number' && Number.isSafeInteger(a * b)) return a * b;
  return toInt64(BigInt(a) * BigInt(b));
}

/** Reads only the canonical spelling, as Redis does: no plus sign, space, leading zero or "-0". */
export function parseInt64(text: Slice): Int64 | undefined {
  const { block, start, length } = text;
  if (length === 0 || length > MAX_INT64_CHARS) return undefined;
  const first = block.getUint8(start) === MINUS ? 1 : 0;
  if (first === length || (length > 1 && block.getUint8(start + first) === ZERO)) return undefined;
  let value = 0;
  for (let i = first; i < length; i++) {
    const digit = block.getUint8(start + i) - ZERO;
    if (digit < 0 || digit > 9) return undefined;
    value = value * 10 + digit;
  }
  if (length > SAFE_DIGITS) return toInt64(BigInt(text.toString()));
  return first === 0 ? value : -value;
}

/** Writes decimal digits, for which there must be room, and returns the offset after them. */
export function writeInt64(block: Block, offset: number, value: Int64): number {
  if (typeof value === 'number' && value >= 0 && value <= INT32_MAX)
    return writeDigits(block, offset, value | 0);
  return writeWideInt64(block, offset, value);
}

const BILLION = 1e9;
const BILLION_DIGITS = 9;

function writeWideInt64(block: Block, offset: number, value: Int64): number {
  if (typeof value === 'bigint' || !Number.isSafeInteger(value)) {
    const text = BigInt(value).toString();
    writeText(block, offset, text);
    return offset + text.length;
  }
  if (value < 0) {
    block.setUint8(offset, MINUS);
    return writeInt64(block, offset + 1, -value);
  }
  const high = Math.floor(value / BILLION);
  const lowStart = writeDigits(block, offset, high | 0);
  return fillDigits(block, lowStart, lowStart + BILLION_DIGITS, (value - high * BILLION) | 0);
}

function writeDigits(block: Block, offset: number, value: number): number {
  let end = offset + 1;
  for (let rest = value; rest >= 10; rest = (rest / 10) | 0) end++;
  return fillDigits(block, offset, end, value);
}

function fillDigits(block: Block, start: number, end: number, value: number): number {
  let rest = value;
  for (let at = end - 1; at >= start; at--) {
    const higher = (rest / 10) | 0;
    block.setUint8(at, ZERO + rest - higher * 10);
    rest = higher;
  }
  return end;
}
