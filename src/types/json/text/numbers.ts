// An integer's canonical text is its digits. A float's is the shortest that reads back the same, and always has a
// point or an exponent.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { parsePlainDecimal } from '../../../base/numbers/double';
import { INT64_MIN } from '../../../base/numbers/int64';
import { HIGH_BITS, isDigit, MINUS, NINE, ONES, POINT, ZERO } from './characters';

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
/** With a point or not, they leave so few digits before them that those are exact when shifted. */
const LOW_CHARACTERS = 8;
const HALF_SPLITTER = 2 ** 27 + 1;

const WORD_DIGITS = 4;
const WORD_RANGE = 10 ** WORD_DIGITS;
const ZEROS = ZERO * ONES;
const PAST_NINES = (0x7f - NINE) * ONES;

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
  while (at + WORD_DIGITS <= limit && areDigits(block.getInt32(at, true))) at += WORD_DIGITS;
  while (at < limit && isDigit(block.getUint8(at))) at++;
  return at;
}

/** Any other byte gets its high bit set, by one sum or the other. */
function areDigits(word: number): boolean {
  return (((word + PAST_NINES) | (word - ZEROS)) & HIGH_BITS) === 0;
}

/** Neighbouring digits are joined first, and then the two pairs. */
function wordValue(word: number): number {
  const digits = word - ZEROS;
  const pairs = (Math.imul(digits, 10) + (digits >> 8)) & 0x00ff00ff;
  return (pairs & 0xff) * 100 + (pairs >> 16);
}

function runValue(block: Block, start: number, end: number): number {
  let value = 0;
  let at = start;
  for (; at + WORD_DIGITS <= end; at += WORD_DIGITS)
    value = value * WORD_RANGE + wordValue(block.getInt32(at, true));
  for (; at < end; at++) value = value * 10 + (block.getUint8(at) - ZERO);
  return value;
}

/** As one integer, whether the point is among them or not. */
function digitsValue(block: Block, start: number, point: number, end: number): number {
  if (point < start || point >= end) return runValue(block, start, end);
  const whole = block.getUint8(start) === ZERO && point === start + 1 ? 0 : runValue(block, start, point);
  return whole * POWERS_OF_TEN[end - point - 1] + runValue(block, point + 1, end);
}

/** By how much `high + low` is more than `value * scale`. Dekker's product gives what rounding takes from that. */
function excessOver(high: number, low: number, value: number, scale: number): number {
  const product = value * scale;
  // The upper 26 bits of each, whose products are exact.
  const a = HALF_SPLITTER * value - (HALF_SPLITTER * value - value);
  const b = HALF_SPLITTER * scale - (HALF_SPLITTER * scale - scale);
  const lost = a * b - product + a * (scale - b) + (value - a) * b + (value - a) * (scale - b);
  return high - product + low - lost;
}

/**
 * For a decimal of up to 17 digits: its nearest double, if no decimal of its length is nearer to that and no shorter
 * one reads as it too. Otherwise NaN. Embeddings are full of these, and strings would cost several times as much.
 */
function readIfShortest(block: Block, start: number, point: number, end: number): number {
  const cut = end - LOW_CHARACTERS;
  const high =
    digitsValue(block, start, point, cut) * POWERS_OF_TEN[point < cut ? LOW_CHARACTERS : LOW_CHARACTERS - 1];
  const low =
    point < cut
      ? wordValue(block.getInt32(cut, true)) * WORD_RANGE + wordValue(block.getInt32(cut + WORD_DIGITS, true))
      : digitsValue(block, cut, point, end);
  const scale = POWERS_OF_TEN[end - point - 1];
  const guess = (high + low) / scale;
  // These two are in units of the last digit.
  const excess = excessOver(high, low, guess, scale);
  const shorterBelow = excess - (block.getUint8(end - 1) - ZERO);
  const value = guess + excess / scale;
  const isShortest =
    Math.abs(excess - (value - guess) * scale) < 0.5 &&
    guess + shorterBelow / scale !== value &&
    guess + (shorterBelow + 10) / scale !== value;
  return isShortest ? value : NaN;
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
  return digits <= MAX_DIGITS && readIfShortest(block, start, point, end) > 0;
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
    const magnitude = readIfShortest(block, digits, point, end);
    if (magnitude > 0) return sign * magnitude;
  }
  return Number(block.bytes.toString('latin1', start, end));
}
