// Numbers to and from text, as the C library does it for Lua.

import { parseDoubleText } from '../base/numbers/double';
import { general } from '../base/numbers/printf';
import type { Value } from './values';

export const DEFAULT_PRECISION = 14;
const MAX_PLAIN = 1e14;
const MIN_PLAIN = 1e-4;
const MAX_QUICK_DIGITS = 15;
const POINT = 0x2e;
const ZERO = 0x30;

/** All that `strtod` reads. */
export const NUMERAL =
  '[+-]?(?:0x(?=\\.?[\\da-f])[\\da-f]*(?:\\.[\\da-f]*)?(?:p[+-]?\\d+)?|(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:e[+-]?\\d+)?|inf(?:inity)?|nan)';
const WHOLE_NUMERAL = new RegExp(`^[ \\t-\\r]*(${NUMERAL})[ \\t-\\r]*(?:$|\\0)`, 'i');

/** The value of text that matches `NUMERAL`. */
export function numeralValue(numeral: string): number {
  const value = Number(numeral);
  return Number.isNaN(value) ? parseDoubleText(numeral) : value;
}

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

function parseNumber(text: string): number | undefined {
  let value = 0;
  let scale = 0;
  let at = 0;
  for (; at < text.length && at < MAX_QUICK_DIGITS; at++) {
    const byte = text.charCodeAt(at);
    if (isDigit(byte)) {
      value = value * 10 + (byte - ZERO);
      scale *= 10;
    } else if (byte === POINT && scale === 0 && at > 0) scale = 1;
    else break;
  }
  // Both are exact, so the division rounds correctly.
  if (at === text.length && at > 0) return scale === 0 ? value : value / scale;
  // With a point after the first digits, and a final digit, JavaScript reads what C does.
  const decimal = scale > 0 && isDigit(text.charCodeAt(text.length - 1)) ? Number(text) : NaN;
  if (!Number.isNaN(decimal)) return decimal;
  const numeral = WHOLE_NUMERAL.exec(text)?.[1];
  return numeral === undefined ? undefined : numeralValue(numeral);
}

/** Lua's coercion of strings to numbers. */
export function toNumber(value: Value): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? parseNumber(value) : undefined;
}

/** Lua's coercion of numbers to strings. */
export function toText(value: Value): string | undefined {
  if (typeof value === 'string') return value;
  return typeof value === 'number' ? formatNumber(value) : undefined;
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** C's `%.14g`, or the same with fewer digits. */
export function formatNumber(value: number, precision: number = DEFAULT_PRECISION): string {
  const magnitude = Math.abs(value);
  if (Object.is(value, 0) || (magnitude >= MIN_PLAIN && magnitude < MAX_PLAIN)) {
    const shortest = `${value}`;
    if (shortest.length <= precision) return shortest;
  }
  if (Number.isNaN(value)) return 'nan';
  return (isNegative(value) ? '-' : '') + (magnitude === Infinity ? 'inf' : general(magnitude, precision));
}

/** C's cast to a 64-bit integer, which saturates on Arm and is undefined elsewhere. */
export function truncateToInt64(value: number): bigint {
  if (Number.isNaN(value)) return 0n;
  if (value >= 2 ** 63) return 2n ** 63n - 1n;
  return BigInt(Math.trunc(Math.max(value, -(2 ** 63))));
}

/** Where C's `pow` and JavaScript's differ. */
export function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  // V8 misses some whole powers by a unit in the last place.
  if (!Number.isInteger(exponent)) return base ** exponent;
  if (base === 10 && Math.abs(exponent) < 400) return Number(`1e${exponent}`);
  const hasExactInverse = exponent < 0 && Number.isInteger(base) && Number.isSafeInteger(base ** -exponent);
  return hasExactInverse ? 1 / base ** -exponent : base ** exponent;
}
