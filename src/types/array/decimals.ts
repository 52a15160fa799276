// AROP's arithmetic. Redis works in C's long double, which differs between platforms, and prints 17 digits.
// Exact decimals give the same text without the platform's rounding noise.

import type { Slice } from '../../base/bytes/slice';
import { parseLongDouble } from '../../base/numbers/long-double';
import { floatOf } from './floats';

/** `digits` times ten to the `exponent`. */
export interface Decimal {
  readonly digits: bigint;
  readonly exponent: number;
}

const PRINTED_DIGITS = 17;
const MIN_PLAIN_EXPONENT = -4;
const MINUS = 0x2d;
/** Every double that `floatOf` gives is a whole number of units, each 2 to the minus this. */
const UNIT_BITS = 80;
const UNITS_IN_ONE = 2 ** UNIT_BITS;
const UNIT_DIGITS = 5n ** BigInt(UNIT_BITS);

export function isNegative(element: Slice): boolean {
  return element.byteAt(0) === MINUS;
}

function unitsOf(float: number): bigint {
  return BigInt(float * UNITS_IN_ONE);
}

function fromUnits(units: bigint): Decimal {
  return { digits: units * UNIT_DIGITS, exponent: -UNIT_BITS };
}

function digitsAt({ digits, exponent }: Decimal, lowerExponent: number): bigint {
  return digits * 10n ** BigInt(exponent - lowerExponent);
}

function add(a: Decimal, b: Decimal): Decimal {
  const exponent = Math.min(a.exponent, b.exponent);
  return { digits: digitsAt(a, exponent) + digitsAt(b, exponent), exponent };
}

/** Undefined for what is no number, or is infinite. */
export function decimalOf(element: Slice): Decimal | undefined {
  const float = floatOf(element);
  if (float !== undefined) return fromUnits(unitsOf(float));
  const number = parseLongDouble(element);
  return typeof number === 'object'
    ? { digits: BigInt(number.digits), exponent: number.exponent }
    : undefined;
}

export function isBelow(a: Decimal, b: Decimal): boolean {
  return add(a, { digits: -b.digits, exponent: b.exponent }).digits < 0n;
}

/** Toward zero. */
export function truncate(number: Decimal): bigint {
  return number.exponent >= 0 ? digitsAt(number, 0) : number.digits / 10n ** BigInt(-number.exponent);
}

/** As C's `%.17Lg` does, for a number that is not zero. */
function format(number: Decimal): string {
  const sign = number.digits < 0n ? '-' : '';
  const magnitude = sign ? -number.digits : number.digits;
  const dropped = Math.max(0, String(magnitude).length - PRINTED_DIGITS);
  const unit = 10n ** BigInt(dropped);
  // A tie goes to the even digit.
  const rounded = String(
    dropped === 0 ? magnitude : (magnitude + unit / 2n - 1n + ((magnitude / unit) % 2n)) / unit,
  );
  const power = number.exponent + dropped + rounded.length - 1;
  const digits = rounded.replace(/0+$/, '');
  if (power >= MIN_PLAIN_EXPONENT && power < PRINTED_DIGITS) return sign + placePoint(digits, power + 1);
  return `${sign}${placePoint(digits, 1)}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
}

function placePoint(digits: string, wholeDigits: number): string {
  if (wholeDigits <= 0) return `0.${'0'.repeat(-wholeDigits)}${digits}`;
  if (wholeDigits >= digits.length) return digits.padEnd(wholeDigits, '0');
  return `${digits.slice(0, wholeDigits)}.${digits.slice(wholeDigits)}`;
}

/** Of the elements that are numbers. Terms with the same exponent are added up before any is scaled. */
export class Sum {
  private isEmpty = true;
  /** What a sum of doubles would be if all finite terms but -0 were 0. */
  private extreme = -0;
  private units = 0n;
  /** By the number of decimals, while that is exact. */
  private readonly short: number[] = [];
  private readonly byExponent = new Map<number, bigint>();

  add(element: Slice): this {
    const number = parseLongDouble(element);
    if (number === undefined) return this;
    this.isEmpty = false;
    if (number === 'infinite' || number.digits === 0) {
      this.extreme += (isNegative(element) ? -1 : 1) * (number === 'infinite' ? Infinity : 0);
      return this;
    }
    this.extreme += 0;
    const { digits, exponent } = number;
    const float = exponent < 0 ? floatOf(element) : undefined;
    if (float !== undefined) this.units += unitsOf(float);
    else if (typeof digits === 'number') this.addShort(digits, 0 - exponent);
    else this.addLong(digits, exponent);
    return this;
  }

  /** Spends the sum. Undefined if it has no terms. */
  finish(): string | undefined {
    if (this.isEmpty) return undefined;
    if (Number.isNaN(this.extreme)) return 'nan';
    if (this.extreme !== 0) return this.extreme > 0 ? 'inf' : '-inf';
    this.short.forEach((digits, decimals) => void this.addLong(BigInt(digits), 0 - decimals));
    if (this.units !== 0n) this.addLong(fromUnits(this.units).digits, -UNIT_BITS);
    const terms = Array.from(this.byExponent, ([exponent, digits]) => ({ digits, exponent }));
    const total = terms
      .sort((a, b) => b.exponent - a.exponent)
      .reduce(add, { digits: 0n, exponent: terms[0]?.exponent ?? 0 });
    if (total.digits !== 0n) return format(total);
    return Object.is(this.extreme, -0) ? '-0' : '0';
  }

  private addShort(digits: number, decimals: number): void {
    const before = this.short[decimals] ?? 0;
    const fits = Number.isSafeInteger(before + digits);
    if (!fits) this.addLong(BigInt(before), 0 - decimals);
    this.short[decimals] = fits ? before + digits : digits;
  }

  private addLong(digits: bigint, exponent: number): void {
    this.byExponent.set(exponent, (this.byExponent.get(exponent) ?? 0n) + digits);
  }
}
