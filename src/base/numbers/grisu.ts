// The digits of a double by Grisu2, the method that Redis prints with. They always read back as the same double,
// but now and then they are not the shortest or nearest such digits, which are the ones JavaScript prints.
//
// The method multiplies the number, and the two ends of the interval that rounds to it, by a 64-bit power of ten,
// and rounds the products to 64 bits. It then takes digits of the upper end until they fall inside the interval,
// and lowers the last one toward the number. Here a 64-bit quantity is the exact sum of two doubles.

import type { Block } from '../bytes/block';
import { writeInt64 } from './int64';

const FIRST_POWER = -348;
const POWER_STEP = 8;
/** A product's binary point must fall this many bits from its right end. */
const MIN_FRACTION_BITS = 32;
const MAX_FRACTION_BITS = 60;

const WORD_RANGE = 2 ** 32;
const HIDDEN_BIT = 2 ** 52;
const EXPONENT_BIAS = 1075;
/** What a 64-bit significand has beyond a double's. */
const EXTRA_BITS = 11;
const EXTRA_RANGE = 1 << EXTRA_BITS;
/** A product's high part is a multiple of this. */
const GRAIN = 1 << 10;
const SPLITTER = 2 ** 27 + 1;
const ZERO = 0x30;

/** Ten to the `decimalExponent`, as (high + low) * 2^exponent, where the sum has 64 bits and is just under 1. */
interface Power {
  readonly decimalExponent: number;
  readonly exponent: number;
  readonly high: number;
  readonly low: number;
}

/** Constants, worked out when first needed. */
const POWERS: (Power | undefined)[] = new Array(2 * -(FIRST_POWER / POWER_STEP));

function computePower(decimalExponent: number): Power {
  const exponent = Math.floor(decimalExponent * Math.log2(10)) + 1;
  const tens = 10n ** BigInt(Math.abs(decimalExponent));
  const shift = BigInt(65 - exponent);
  const doubled = decimalExponent < 0 ? (1n << shift) / tens : tens << shift;
  const significand = (doubled + 1n) >> 1n;
  const low = significand % BigInt(EXTRA_RANGE);
  return { decimalExponent, exponent, high: Number(significand - low) / 2 ** 64, low: Number(low) / 2 ** 64 };
}

/** The power that brings a 64-bit significand with this binary exponent into range. */
function powerFor(exponent: number): Power {
  const estimate = (-(exponent + POWERS.length) * Math.LOG10E * Math.LN2) | 0;
  for (let index = ((estimate - FIRST_POWER) / POWER_STEP) | 0; ; ) {
    POWERS[index] ??= computePower(FIRST_POWER + index * POWER_STEP);
    const power = POWERS[index] as Power;
    const fractionBits = -(exponent + power.exponent);
    if (fractionBits > MAX_FRACTION_BITS) index++;
    else if (fractionBits < MIN_FRACTION_BITS) index--;
    else return power;
  }
}

function upperHalf(value: number): number {
  const spread = value * SPLITTER;
  return spread - (spread - value);
}

/** What rounding took from `a * b`, exactly (Dekker's product). */
function productError(a: number, b: number): number {
  const aHigh = upperHalf(a);
  const bHigh = upperHalf(b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/** The number is the digits that were written, times ten to the `exponent`. */
export interface Digits {
  readonly count: number;
  readonly exponent: number;
}

/** Writes the digits of a positive, finite number. There must be room for 20 bytes. */
export function writeShortDigits(block: Block, start: number, value: number): Digits {
  block.setFloat64(start, value);
  const top = block.getInt32(start);
  const biased = top >>> 20;
  const stored = (top & 0xfffff) * WORD_RANGE + block.getUint32(start + 4);
  let significand = (biased === 0 ? stored : stored + HIDDEN_BIT) * EXTRA_RANGE;
  let exponent = Math.max(1, biased) - EXPONENT_BIAS - EXTRA_BITS;
  let halfGap = EXTRA_RANGE / 2;
  for (; significand < HIDDEN_BIT * EXTRA_RANGE; exponent--) {
    significand *= 2;
    halfGap *= 2;
  }

  // The three products are `product` plus a small correction each. The ends move inward, to allow for rounding.
  const power = powerFor(exponent);
  const product = significand * power.high;
  const error = productError(significand, power.high) + significand * power.low + 0.5;
  const upper = Math.floor(error + halfGap * power.high) - 1;
  const lower = Math.floor(error - (stored === 0 ? halfGap / 2 : halfGap) * power.high) + 1;

  // From here on, quantities are in units of the last digit written.
  const unit = 1 / WORD_RANGE / (1 << (-(exponent + power.exponent) - MIN_FRACTION_BITS));
  const coarse = Math.floor(upper / GRAIN) * GRAIN;
  const whole = Math.floor(product * unit);
  let high = product * unit - whole + coarse * unit;
  let low = (upper - coarse) * unit;
  let width = (upper - lower) * unit;
  let excess = (upper - Math.floor(error)) * unit;
  const integer = whole + Math.floor(high);
  high -= Math.floor(high);

  // Digits of the whole part are left off for as long as what remains is inside the interval.
  let place = 1;
  let decimalExponent = -power.decimalExponent;
  let dropped = 0;
  while (high + low <= width && place * 10 <= integer && (integer % (place * 10)) + high + low <= width) {
    place *= 10;
    decimalExponent++;
    dropped = integer % place;
  }
  let end = writeInt64(block, start, (integer - dropped) / place);
  for (let isInside = high + low <= width; !isInside; isInside = high + low < width) {
    high *= 10;
    low *= 10;
    width *= 10;
    excess *= 10;
    let digit = Math.floor(high + low);
    // The sum may have been rounded up to a whole number.
    if (high - digit + low < 0) digit--;
    high -= digit;
    block.setUint8(end++, ZERO + digit);
    decimalExponent--;
  }

  const lowering = stepsToward(excess, dropped + high + low, width, place);
  block.setUint8(end - 1, block.getUint8(end - 1) - lowering);
  return { count: end - start, exponent: decimalExponent };
}

/** How many steps bring the digits nearest to the number, inside the interval. All are measured from its top. */
function stepsToward(target: number, start: number, width: number, step: number): number {
  let steps = 0;
  for (let at = start; width - at >= step && target - at > at + step - target; at += step) steps++;
  return steps;
}
