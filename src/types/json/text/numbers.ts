// An integer's canonical text is its digits. A float's is the shortest that reads back the same, and always has a
// point or an exponent.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { parsePlainDecimal } from '../../../base/numbers/double';
import { INT64_MIN } from '../../../base/numbers/int64';
import { isDigit, MINUS, POINT, ZERO } from './characters';

/** For arithmetic: a bigint is a signed 64-bit integer, and a number is a float. */
export type Numeric = bigint | number;

const UINT64_MAX = 2n ** 64n - 1n;
/** Outside these, a float has an exponent. */
const MIN_PLAIN = 1e-5;
const MAX_PLAIN = 1e16;
const MAX_LEADING_ZEROS = 4;
/** No two decimals of this many digits are the same double, and no double needs more than the second. */
export const DISTINCT_DIGITS = 15;
const MAX_DIGITS = 17;
/** All are exact. */
const POWERS_OF_TEN = Array.from({ length: MAX_LEADING_ZEROS + MAX_DIGITS + 1 }, (_, i) => Number(`1e${i}`));
const LOW_CHARACTERS = 7;
const HALF_SPLITTER = 2 ** 27 + 1;

export function formatNumeric(value: Numeric): string {
  if (typeof value === 'bigint') return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const magnitude = Math.abs(value);
  if (magnitude < MIN_PLAIN || magnitude >= MAX_PLAIN) return value.toExponential().replace('+', '');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** For any JSON number. Undefined if it is too large for a double. */
export function canonicalNumber(text: string): string | undefined {
  if (/^(0|-?[1-9]\d{0,19})$/.test(text) && BigInt(text) >= INT64_MIN && BigInt(text) <= UINT64_MAX)
    return text;
  const value = Number(text);
  return Number.isFinite(value) ? formatNumeric(value) : undefined;
}

export function endOfDigits(block: Block, start: number, limit: number): number {
  let at = start;
  while (at < limit && isDigit(block.getUint8(at))) at++;
  return at;
}

function digitsValue(block: Block, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const byte = block.getUint8(at);
    if (byte !== POINT) value = value * 10 + (byte - ZERO);
  }
  return value;
}

/** The upper 26 bits of a double, whose products with others' are exact. */
function upperHalf(value: number): number {
  const scaled = HALF_SPLITTER * value;
  return scaled - (scaled - value);
}

/**
 * A decimal of up to 17 digits, which is `(high + low) / scale`. Embeddings are full of these, and going through
 * strings would cost several times as much.
 */
class LongDecimal {
  private readonly high: number;
  private readonly low: number;
  private readonly scale: number;

  constructor(block: Block, start: number, point: number, end: number) {
    const cut = end - LOW_CHARACTERS;
    this.high =
      digitsValue(block, start, cut) * POWERS_OF_TEN[point < cut ? LOW_CHARACTERS : LOW_CHARACTERS - 1];
    this.low = digitsValue(block, cut, end);
    this.scale = POWERS_OF_TEN[end - point - 1];
  }

  get nearestDouble(): number {
    const guess = (this.high + this.low) / this.scale;
    return guess + this.excessOver(guess) / this.scale;
  }

  /** Whether no decimal of its length is nearer to its double, and no shorter one reads as that too. */
  get isShortest(): boolean {
    const { nearestDouble: value, scale } = this;
    const excess = this.excessOver(value);
    const shorterBelow = excess - (this.low % 10);
    return (
      Math.abs(excess) < 0.5 &&
      value + shorterBelow / scale !== value &&
      value + (shorterBelow + 10) / scale !== value
    );
  }

  /** In units of the last digit. Dekker's product gives what rounding took from `value * scale`. */
  private excessOver(value: number): number {
    const { scale } = this;
    const product = value * scale;
    const a = upperHalf(value);
    const b = upperHalf(scale);
    const lost = a * b - product + a * (scale - b) + (value - a) * b + (value - a) * (scale - b);
    return this.high - product + this.low - lost;
  }
}

/** For digits with a point among them, and no sign or exponent. When in doubt, it says no. */
export function isCanonicalDecimal(block: Block, start: number, point: number, end: number): boolean {
  if (block.getUint8(end - 1) === ZERO) return end === point + 2 && point - start <= DISTINCT_DIGITS;
  let digits = end - start - 1;
  if (block.getUint8(start) === ZERO) {
    let first = point + 1;
    while (block.getUint8(first) === ZERO) first++;
    if (first - point - 1 > MAX_LEADING_ZEROS) return false;
    digits = end - first;
  }
  if (digits <= DISTINCT_DIGITS) return true;
  return digits <= MAX_DIGITS && new LongDecimal(block, start, point, end).isShortest;
}

/** The nearest double to a number's canonical text. */
export function readNumber(block: Block, start: number, end: number): number {
  const sign = block.getUint8(start) === MINUS ? -1 : 1;
  const digits = sign < 0 ? start + 1 : start;
  const point = endOfDigits(block, digits, end);
  const isDecimal =
    point < end && block.getUint8(point) === POINT && endOfDigits(block, point + 1, end) === end;
  if (end - digits <= DISTINCT_DIGITS) {
    if (isDecimal || point === end) return parsePlainDecimal(new Slice(block, start, end - start));
  } else if (isDecimal) {
    return sign * new LongDecimal(block, digits, point, end).nearestDouble;
  }
  return Number(block.bytes.toString('latin1', start, end));
}
