// INCRBYFLOAT and HINCRBYFLOAT. Redis adds in C's long double and prints 17 decimals, so that 0.1 + 0.2 is 0.3.
// A double is too coarse for that; exact decimals give the same text without the platform's rounding noise.

import type { Block } from '../bytes/block';
import { Slice } from '../bytes/slice';
import { parseDoubleText, parsePlainDecimal } from './double';
import { writeFixed } from './double-text';
import { type Int64, writeInt64 } from './int64';

/** `digits` times ten to the `exponent`. The digits are a number if they come from a short, plain text. */
export interface Decimal {
  readonly digits: Int64;
  readonly exponent: number;
}

export type LongDouble = Decimal | 'infinite';

export const ZERO: Decimal = { digits: 0, exponent: 0 };

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const MAX_TEXT_BYTES = 5 * 1024 - 1;
/** A long double's range, in decimal digits before the point. */
const MAX_MAGNITUDE = 4932;
const MIN_MAGNITUDE = -4950;
const PRINTED_DECIMALS = 17;
export const LARGEST: Decimal = { digits: 10n ** 20n - 1n, exponent: MAX_MAGNITUDE - 20 };

/** Whole numbers of this many digits, and sums of two, come through a double's arithmetic unharmed. */
const SHORT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: SHORT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const MINUS = 0x2d;
const POINT = 0x2e;

export function parseLongDouble(bytes: Slice): LongDouble | undefined {
  return parseShort(bytes) ?? (bytes.length > MAX_TEXT_BYTES ? undefined : parse(bytes.toString()));
}

function parseShort(text: Slice): Decimal | undefined {
  const value = text.length <= SHORT_DIGITS ? parsePlainDecimal(text) : NaN;
  if (Number.isNaN(value)) return undefined;
  let point = text.length - 1;
  while (point >= 0 && text.byteAt(point) !== POINT) point--;
  const exponent = point < 0 ? 0 : point + 1 - text.length;
  return { digits: Math.round(value * POWERS_OF_TEN[0 - exponent]), exponent };
}

function parse(text: string): LongDouble | undefined {
  const match = DECIMAL.exec(text);
  if (!match) {
    const value = parseDoubleText(text);
    if (Number.isNaN(value)) return undefined;
    return Number.isFinite(value) ? parse(value.toExponential(40)) : 'infinite';
  }
  const [, sign, whole, fraction = '', power = '0'] = match;
  const significant = (whole + fraction).replace(/^0+/, '');
  if (significant === '') return ZERO;
  const exponent = Number(power) - fraction.length;
  const magnitude = exponent + significant.length;
  if (magnitude > MAX_MAGNITUDE || magnitude < MIN_MAGNITUDE) return undefined;
  return { digits: BigInt(sign + significant), exponent };
}

/** The sum as Redis prints it, or undefined if it is not finite. It may be in `scratch`, which has room for an Int64. */
export function formatSum(a: LongDouble, b: LongDouble, scratch: Block): Slice | undefined {
  if (a === 'infinite' || b === 'infinite') return undefined;
  const { digits, exponent } = exactSum(a, b);
  return typeof digits === 'number' ? formatShort(digits, exponent, scratch) : formatLong(digits, exponent);
}

/** Undefined if the sum is not finite. */
export function addDecimals(a: Decimal, b: Decimal): Decimal | undefined {
  const sum = exactSum(a, b);
  const { digits, exponent } = sum;
  const fits =
    typeof digits === 'number' || String(digits < 0n ? -digits : digits).length + exponent <= MAX_MAGNITUDE;
  return fits ? sum : undefined;
}

export function negated({ digits, exponent }: Decimal): Decimal {
  return { digits: -digits, exponent };
}

export function isLess(a: Decimal, b: Decimal): boolean {
  return exactSum(a, negated(b)).digits < 0;
}

/** With no bigint and no string. Undefined if the terms are too long for that. */
function shortSum(a: Decimal, b: Decimal): Decimal | undefined {
  if (typeof a.digits !== 'number' || typeof b.digits !== 'number') return undefined;
  const exponent = Math.min(a.exponent, b.exponent);
  const first = a.digits * POWERS_OF_TEN[a.exponent - exponent];
  const second = b.digits * POWERS_OF_TEN[b.exponent - exponent];
  if (Math.max(Math.abs(first), Math.abs(second)) >= POWERS_OF_TEN[SHORT_DIGITS]) return undefined;
  return { digits: first + second, exponent };
}

function exactSum(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent, 0);
  return shortSum(a, b) ?? { digits: scale(a, exponent) + scale(b, exponent), exponent };
}

function formatShort(sum: number, exponent: number, block: Block): Slice {
  let decimals = 0 - exponent;
  let magnitude = Math.abs(sum);
  for (; decimals > 0 && Number.isInteger(magnitude / 10); decimals--) magnitude /= 10;
  const start = sum < 0 ? 1 : 0;
  block.setUint8(0, MINUS);
  const end =
    decimals === 0
      ? writeInt64(block, start, magnitude)
      : writeFixed(block, start, magnitude, POWERS_OF_TEN[decimals]);
  return new Slice(block, 0, end);
}

function formatLong(sum: bigint, sumExponent: number): Slice | undefined {
  let exponent = sumExponent;
  let magnitude = sum < 0n ? -sum : sum;
  if (exponent < -PRINTED_DECIMALS) {
    const unit = 10n ** BigInt(-PRINTED_DECIMALS - exponent);
    // A tie goes to the even digit, as in printf.
    magnitude = (magnitude + unit / 2n - 1n + ((magnitude / unit) % 2n)) / unit;
    exponent = -PRINTED_DECIMALS;
  }
  const digits = magnitude.toString().padStart(1 - exponent, '0');
  const point = digits.length + exponent;
  if (point > MAX_MAGNITUDE) return undefined;
  const fraction = digits.slice(point).replace(/0+$/, '');
  const sign = sum < 0n && magnitude > 0n ? '-' : '';
  return Slice.of(`${sign}${digits.slice(0, point)}${fraction && `.${fraction}`}`);
}

function scale({ digits, exponent }: Decimal, toExponent: number): bigint {
  return exponent === toExponent ? BigInt(digits) : BigInt(digits) * 10n ** BigInt(exponent - toExponent);
}
