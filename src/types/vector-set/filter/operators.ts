import { Slice } from '../../../base/bytes/slice';
import { Substring } from '../../../base/patterns/substring';
import { areEqual, type FilterValue, isTrue, Tuple, toNumber } from './values';

export interface Operator {
  readonly precedence: number;
  /** A prefix takes one operand, which comes as both. */
  readonly kind: 'left' | 'right' | 'prefix';
  apply(a: FilterValue, b: FilterValue): number | boolean;
}

/** V8's search for a longer part can take the product of the two lengths. */
const MAX_SHORT_PART_CHARS = 250;

function binary(precedence: number, apply: Operator['apply']): Operator {
  return { precedence, kind: 'left', apply };
}

function numeric(precedence: number, apply: (a: number, b: number) => number | boolean): Operator {
  return binary(precedence, (a, b) => apply(toNumber(a), toNumber(b)));
}

function isIn(part: FilterValue, whole: FilterValue): boolean {
  if (whole instanceof Tuple) return whole.has(part);
  if (typeof part !== 'string' || typeof whole !== 'string' || part.length > whole.length) return false;
  if (part.length <= MAX_SHORT_PART_CHARS) return whole.includes(part);
  return new Substring(Slice.of(part), false).matches(Slice.of(whole));
}

const OR = binary(0, (a, b) => isTrue(a) || isTrue(b));
const AND = binary(1, (a, b) => isTrue(a) && isTrue(b));
const NOT: Operator = { precedence: 6, kind: 'prefix', apply: (a) => !isTrue(a) };

export const OPERATORS: Readonly<Record<string, Operator>> = {
  or: OR,
  '||': OR,
  and: AND,
  '&&': AND,
  in: binary(2, isIn),
  '==': binary(2, areEqual),
  '!=': binary(2, (a, b) => !areEqual(a, b)),
  '<': numeric(2, (a, b) => a < b),
  '<=': numeric(2, (a, b) => a <= b),
  '>': numeric(2, (a, b) => a > b),
  '>=': numeric(2, (a, b) => a >= b),
  '+': numeric(3, (a, b) => a + b),
  '-': numeric(3, (a, b) => a - b),
  '*': numeric(4, (a, b) => a * b),
  '/': numeric(4, (a, b) => a / b),
  '%': numeric(4, (a, b) => a % b),
  '**': { ...numeric(5, (a, b) => a ** b), kind: 'right' },
  not: NOT,
  '!': NOT,
};
