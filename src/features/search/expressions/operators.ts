import { areEqual, compareStrictly, type PlainValue } from './value';

type Table<Operand, Result> = ReadonlyMap<string, (left: Operand, right: Operand) => Result>;

/** C's `pow` gives 1 in these cases, where JavaScript's gives NaN. */
function power(base: number, exponent: number): number {
  return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

export const ARITHMETIC: Table<number, number> = new Map([
  ['+', (left, right) => left + right],
  ['-', (left, right) => left - right],
  ['*', (left, right) => left * right],
  ['/', (left, right) => left / right],
  ['%', (left, right) => left % right],
  ['^', power],
]);

export const COMPARISONS: Table<PlainValue, boolean> = new Map([
  ['==', areEqual],
  ['!=', (left, right) => !areEqual(left, right)],
  ['<', (left, right) => compareStrictly(left, right) < 0],
  ['<=', (left, right) => compareStrictly(left, right) <= 0],
  ['>', (left, right) => compareStrictly(left, right) > 0],
  ['>=', (left, right) => compareStrictly(left, right) >= 0],
]);
