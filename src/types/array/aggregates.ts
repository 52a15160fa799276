// AROP's operations. Those on numbers pass over all other elements, and give undefined if that leaves none.

import type { Slice } from '../../base/bytes/slice';
import { parsePlainDecimal } from '../../base/numbers/double';
import { INT64_MAX, INT64_MIN, parseInt64 } from '../../base/numbers/int64';
import { parseLongDouble } from '../../base/numbers/long-double';
import type { Cursor } from './cursor';
import { type Decimal, decimalOf, isBelow, isNegative, Sum, truncate } from './decimals';

const LOWEST: Decimal = { digits: INT64_MIN, exponent: 0 };
const HIGHEST: Decimal = { digits: INT64_MAX, exponent: 0 };
/** A double has all the digits of a number this short. */
const MAX_SHORT_CHARS = 15;

export function sumOf(cursor: Cursor): string | undefined {
  const sum = new Sum();
  while (cursor.next()) sum.add(cursor.element);
  return sum.finish();
}

export function countEqual(cursor: Cursor, wanted: Slice): number {
  let count = 0;
  while (cursor.next()) if (cursor.element.equals(wanted)) count++;
  return count;
}

/** NaN for what is no number. */
function nearestDouble(element: Slice): number {
  const plain = parsePlainDecimal(element);
  if (!Number.isNaN(plain)) return plain;
  const number = parseLongDouble(element);
  if (number === 'infinite') return isNegative(element) ? -Infinity : Infinity;
  return number ? Number(`${number.digits}e${number.exponent}`) : NaN;
}

/** For two numbers that round to the same double. */
function isBeyond(element: Slice, other: Slice, direction: 1 | -1): boolean {
  if (element.equals(other)) return false;
  const [own, others] = [decimalOf(element), decimalOf(other)];
  if (own && others) return direction > 0 ? isBelow(others, own) : isBelow(own, others);
  // An infinity is further from zero than any number.
  return isNegative(element) === direction < 0 ? others !== undefined : own !== undefined;
}

/** The highest number for the direction 1, and the lowest for -1. */
export function extremeOf(cursor: Cursor, direction: 1 | -1): string | undefined {
  let best: Slice | undefined;
  let reach = -Infinity;
  for (const { element } = cursor; cursor.next(); ) {
    const near = direction * nearestDouble(element);
    if (near > reach || (near === reach && (!best || isBeyond(element, best, direction)))) {
      best = element.part(0);
      reach = near;
    }
  }
  return best && new Sum().add(best).finish();
}

/** Its whole part, if it is a number within the range of 64 signed bits. */
function integerOf(element: Slice): bigint | undefined {
  const quick =
    parseInt64(element) ?? (element.length <= MAX_SHORT_CHARS ? Math.trunc(parsePlainDecimal(element)) : NaN);
  if (!Number.isNaN(quick)) return BigInt(quick);
  const number = decimalOf(element);
  return !number || isBelow(number, LOWEST) || isBelow(HIGHEST, number) ? undefined : truncate(number);
}

export function foldIntegers(cursor: Cursor, combine: (a: bigint, b: bigint) => bigint): bigint | undefined {
  let result: bigint | undefined;
  while (cursor.next()) {
    const integer = integerOf(cursor.element);
    if (integer !== undefined) result = result === undefined ? integer : combine(result, integer);
  }
  return result;
}
