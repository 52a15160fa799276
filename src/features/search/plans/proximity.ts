// How close words stand in a document. Each list holds the positions of one word, in order, and none is empty.

import type { Budget } from '../query/budget';

type Positions = readonly (readonly number[])[];

/** Whether each can be found after the one before it, with no more than `slop` others between them in all. */
export function isNearInOrder(lists: Positions, slop: number): boolean {
  const next = lists.map(() => 0);
  for (const start of lists[0]) {
    let last = start;
    for (let i = 1; i < lists.length; i++) {
      while (lists[i][next[i]] <= last) next[i]++;
      if (next[i] === lists[i].length) return false;
      last = lists[i][next[i]];
    }
    if (last - start - (lists.length - 1) <= slop) return true;
  }
  return false;
}

/** The same in any order. */
export function isNearUnordered(lists: Positions, slop: number, budget: Budget): boolean {
  const next = lists.map(() => 0);
  let last = lists.reduce((max, list) => Math.max(max, list[0]), 0);
  for (;;) {
    budget.spend(lists.length);
    let first = 0;
    for (let i = 1; i < lists.length; i++) if (lists[i][next[i]] < lists[first][next[first]]) first = i;
    const span = last - lists[first][next[first]];
    if (span > 0 && span - (lists.length - 1) <= slop) return true;
    if (++next[first] === lists[first].length) return false;
    last = Math.max(last, lists[first][next[first]]);
  }
}

/** The least distance between a position of one and a position of the other. */
export function gapBetween(a: readonly number[], b: readonly number[]): number {
  let gap = Infinity;
  for (let i = 0, j = 0; i < a.length && j < b.length; a[i] < b[j] ? i++ : j++)
    gap = Math.min(gap, Math.abs(a[i] - b[j]));
  return gap;
}
