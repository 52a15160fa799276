// What a filter computes with. Strings are byte strings, and true and false are 1 and 0.

import { parseDoubleText } from '../../../base/numbers/double';

export type FilterValue = number | string | null | Tuple;

const MAX_NUMBER_CHARS = 255;

export function toNumber(value: FilterValue): number {
  if (typeof value === 'number') return value;
  if (typeof value !== 'string' || value.length > MAX_NUMBER_CHARS) return 0;
  return parseDoubleText(value.replace(/^[ \t-\r]+/, '')) || 0;
}

export function isTrue(value: FilterValue): boolean {
  return value !== 0 && value !== '' && value !== null;
}

/** Values of different kinds are compared as numbers, but for null. */
export function areEqual(a: FilterValue, b: FilterValue): boolean {
  if (a === null || b === null || (typeof a === 'string' && typeof b === 'string')) return a === b;
  return toNumber(a) === toNumber(b);
}

export class Tuple {
  constructor(private readonly items: readonly FilterValue[]) {}

  has(value: FilterValue): boolean {
    return this.items.some((item) => areEqual(value, item));
  }
}

/** One in the expression, which may be long and is asked about every element, so it answers in constant time. */
export class LiteralTuple extends Tuple {
  private readonly asWritten: ReadonlySet<FilterValue>;
  private readonly asNumbers: ReadonlySet<number>;

  constructor(items: readonly (number | string)[]) {
    super(items);
    this.asWritten = new Set(items);
    this.asNumbers = new Set(items.map(toNumber));
  }

  override has(value: FilterValue): boolean {
    if (typeof value === 'string') return this.asWritten.has(value) || this.asWritten.has(toNumber(value));
    return value !== null && this.asNumbers.has(toNumber(value));
  }
}
