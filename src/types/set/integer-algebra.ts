// Intersection, union and difference of integers in ascending order, each in one pass over both operands.

import type { Int64 } from '../../base/numbers/int64';

/** Which integers a merge keeps, by the operands that have them. */
export enum Keep {
  OnlyFirst = 1 << 0,
  OnlySecond = 1 << 1,
  Common = 1 << 2,
  All = OnlyFirst | OnlySecond | Common,
}

export function merge(first: readonly Int64[], second: readonly Int64[], keep: Keep): Int64[] {
  const kept: Int64[] = [];
  let i = 0;
  let j = 0;
  while (i < first.length && j < second.length) {
    const a = first[i];
    const b = second[j];
    if (a <= b) i++;
    if (b <= a) j++;
    const side = a === b ? Keep.Common : a < b ? Keep.OnlyFirst : Keep.OnlySecond;
    if (keep & side) kept.push(side === Keep.OnlySecond ? b : a);
  }
  if (keep & Keep.OnlyFirst) while (i < first.length) kept.push(first[i++]);
  if (keep & Keep.OnlySecond) while (j < second.length) kept.push(second[j++]);
  return kept;
}

/** By halves, so that many operands take n log n. */
export function mergeAll(operands: readonly Int64[][], keep: Keep.Common | Keep.All): Int64[] {
  if (operands.length <= 1) return operands[0] ?? [];
  const half = operands.length >>> 1;
  return merge(mergeAll(operands.slice(0, half), keep), mergeAll(operands.slice(half), keep), keep);
}
