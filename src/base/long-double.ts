// INCRBYFLOAT and HINCRBYFLOAT. Redis adds in C's long double and prints 17 decimals, so that 0.1 + 0.2 is 0.3.
// A double is too coarse for that; exact decimals give the same text without the platform's rounding noise.

import { parseDoubleText } from './double';
import type { Slice } from './slice';

/** `digits` times ten to the `exponent`. */
interface Decimal {
  readonly digits: bigint;
  readonly exponent: number;
}

export type LongDouble = Decimal | 'infinite';

export const ZERO: LongDouble = { digits: 0n, exponent: 0 };

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const MAX_TEXT_BYTES = 5 * 1024 - 1;
/** A long double's range, in decimal digits before the point. */
const MAX_MAGNITUDE = 4932;
const MIN_MAGNITUDE = -4950;
const PRINTED_DECIMALS = 17;

export function parseLongDouble(bytes: Slice): LongDouble | undefined {
  return bytes.length > MAX_TEXT_BYTES ? undefined : parse(bytes.toString());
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

/** The sum as Redis prints it, or undefined if it is not finite. */
export function formatSum(a: LongDouble, b: LongDouble): string | undefined {
  if (a === 'infinite' || b === 'infinite') return undefined;
  let exponent = Math.min(a.exponent, b.exponent, 0);
  const sum = scale(a, exponent) + scale(b, exponent);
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
  return `${sum < 0n && magnitude > 0n ? '-' : ''}${digits.slice(0, point)}${fraction && `.${fraction}`}`;
}

function scale({ digits, exponent }: Decimal, toExponent: number): bigint {
  return exponent === toExponent ? digits : digits * 10n ** BigInt(exponent - toExponent);
}
