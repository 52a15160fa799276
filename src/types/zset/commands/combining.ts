// Union, intersection and difference. Sums depend on the order of their terms, and Redis takes the smallest
// operand first, so these do too.

import type { Slice } from '../../../base/bytes/slice';
import { NO_ROW, type Tally } from '../tally';
import type { Operand } from './operands';

export type Aggregate = (total: number, score: number) => number;
export type Combine = (result: Tally, operands: Operand[], aggregate: Aggregate) => void;

/** Infinity minus infinity, and infinity times 0, count as 0. */
function orZero(score: number): number {
  return Number.isNaN(score) ? 0 : score;
}

export const sum: Aggregate = (total, score) => orZero(total + score);

// Unlike Math.min and Math.max, these pass over a NaN, and keep the first of 0 and -0.
export const lowest: Aggregate = (total, score) => (score - total < 0 ? score : total);
export const highest: Aggregate = (total, score) => (score - total > 0 ? score : total);

function weigh({ weight, isCounted }: Operand, score: number): number {
  return isCounted ? weight : score * weight;
}

function totalSize(operands: readonly Operand[]): number {
  return operands.reduce((count, { scores }) => count + scores.size, 0);
}

export function smallestFirst(operands: readonly Operand[]): readonly Operand[] {
  // Sorting even two takes as long as adding a few members.
  const isOrdered = operands.every(({ scores }, i) => i === 0 || operands[i - 1].scores.size <= scores.size);
  return isOrdered ? operands : operands.toSorted((a, b) => a.scores.size - b.scores.size);
}

export const unite: Combine = (result, operands, aggregate) => {
  const ordered = smallestFirst(operands);
  result.reserve(Math.min(totalSize(ordered), 2 * ordered[ordered.length - 1].scores.size));
  for (const operand of ordered) {
    const isFirst = result.size === 0;
    operand.scores.forEach((name, score) => {
      const weighted = orZero(weigh(operand, score));
      const found = isFirst ? NO_ROW : result.find(name);
      if (found === NO_ROW) result.add(name, weighted);
      else result.setScore(found, aggregate(result.scoreOf(found), weighted));
    });
  }
};

/** Undefined unless every operand has the member. */
function commonScore(
  name: Slice,
  first: number,
  others: Operand[],
  aggregate: Aggregate,
): number | undefined {
  let total = first;
  for (const other of others) {
    const score = other.scores.scoreOf(name);
    if (score === undefined) return undefined;
    total = aggregate(total, weigh(other, score));
  }
  return total;
}

export const intersect: Combine = (result, operands, aggregate) => {
  const [smallest, ...others] = smallestFirst(operands);
  smallest.scores.forEach((name, score) => {
    const total = commonScore(name, orZero(weigh(smallest, score)), others, aggregate);
    if (total !== undefined) result.add(name, total);
  });
};

/** Looks each member up in the other operands, or else goes through those, whichever is less work. */
export const subtract: Combine = (result, [{ scores }, ...others]) => {
  const otherMembers = totalSize(others);
  if ((scores.size * others.length) / 2 <= scores.size + otherMembers) {
    scores.forEach((name, score) => {
      if (others.every((other) => other.scores.scoreOf(name) === undefined)) result.add(name, score);
    });
    return;
  }
  scores.forEach((name, score) => {
    result.add(name, score);
  });
  for (const other of others) {
    other.scores.forEach((name) => {
      const found = result.find(name);
      if (found !== NO_ROW) result.strike(found);
    });
  }
};
