// Intersection, union and difference. A missing key is an undefined operand. Visited slices last until a set is
// written, and come in the order that Redis gives wherever that does not depend on hashing.

import { type Int64, parseInt64 } from '../../base/int64';
import type { Slice } from '../../base/slice';
import type { Storage } from '../storage';
import { type MemberVisitor, NO_MEMBER } from './member-store';
import type { SetValue } from './set';
import { SetTable } from './set-table';

export type Operands = readonly (SetValue | undefined)[];
export type Operation = (operands: Operands, visit: MemberVisitor) => void;

/** A search for common members looks at its limit after about this many. */
const SCAN_STEP = 256;

function present(operands: Operands): SetValue[] {
  return operands.filter((set) => set !== undefined);
}

function withScratchTable(storage: Storage, use: (table: SetTable) => void): void {
  const table = new SetTable(storage);
  try {
    use(table);
  } finally {
    storage.reclaimer.discard(table);
  }
}

function addIfNew(table: SetTable, member: Slice): boolean {
  return table.find(member) === NO_MEMBER && table.tryAdd(member);
}

/** Stops soon after `limit` members. */
export function intersect(operands: Operands, visit: MemberVisitor, limit: number = Infinity): void {
  const sets = present(operands);
  if (sets.length < operands.length) return;
  let smallest = sets[0];
  for (const set of sets) if (set.size < smallest.size) smallest = set;
  let found = 0;
  const check = (member: Slice): void => {
    for (const set of sets) if (set !== smallest && !set.has(member)) return;
    found++;
    visit(member);
  };
  let cursor = 0;
  do cursor = smallest.scan(cursor, limit === Infinity ? Infinity : SCAN_STEP, check);
  while (cursor !== 0 && found < limit);
}

export function unite(operands: Operands, visit: MemberVisitor): void {
  const sets = present(operands);
  if (sets.length === 0) return;
  if (sets.every((set) => set.isSortedIntegers)) return uniteIntegers(sets, visit);
  // The largest needs no record of what it has shown: it can be asked.
  const [largest, ...others] = sets.sort((a, b) => b.size - a.size);
  largest.forEach(visit);
  if (others.length <= 1) return subtract([others[0], largest], visit);
  withScratchTable(largest.entry.storage, (seen) => {
    for (const set of others) {
      set.forEach((member) => {
        if (!largest.has(member) && addIfNew(seen, member)) visit(member);
      });
    }
  });
}

function uniteIntegers(sets: readonly SetValue[], visit: MemberVisitor): void {
  const members = new Map<Int64, Slice>();
  for (const set of sets) {
    set.forEach((member) => {
      members.set(parseInt64(member) as Int64, member);
    });
  }
  for (const [, member] of [...members].sort(([a], [b]) => (a < b ? -1 : 1))) visit(member);
}

/** Whether going through every set once beats asking each about each member of the first. */
function prefersOnePass(sets: readonly SetValue[]): boolean {
  return Math.floor((sets[0].size * sets.length) / 2) > sets.reduce((sum, set) => sum + set.size, 0);
}

export function subtract(operands: Operands, visit: MemberVisitor): void {
  if (!operands[0]) return;
  const sets = present(operands);
  const [first, ...others] = sets;
  const visitUnless = (isExcluded: (member: Slice) => boolean): void =>
    first.forEach((member) => {
      if (!isExcluded(member)) visit(member);
    });
  if (!prefersOnePass(sets)) return visitUnless((member) => others.some((other) => other.has(member)));
  withScratchTable(first.entry.storage, (excluded) => {
    for (const other of others) {
      other.forEach((member) => {
        addIfNew(excluded, member);
      });
    }
    visitUnless((member) => excluded.find(member) !== NO_MEMBER);
  });
}

// The same three into a new set, whose form and order depend on how it is filled.

export function fillWithIntersection(result: SetValue, operands: Operands): void {
  // Integers wait until it is known whether they are alone, and so get sorted.
  const integers: Slice[] = [];
  const addIntegers = (): void => {
    for (const integer of integers.splice(0)) result.add(integer);
  };
  intersect(operands, (member) => {
    const maySort = result.isSortedIntegers && integers.length < result.entry.storage.limits.setIntegers;
    if (maySort && parseInt64(member) !== undefined) return void integers.push(member);
    result.keepOrder();
    addIntegers();
    result.add(member);
  });
  addIntegers();
}

export function fillWithUnion(result: SetValue, operands: Operands): void {
  const add: MemberVisitor = (member) => result.add(member);
  for (const set of operands) set?.forEach(add);
}

export function fillWithDifference(result: SetValue, operands: Operands): void {
  if (!operands[0]) return;
  if (!prefersOnePass(present(operands))) return subtract(operands, (member) => result.add(member));
  fillWithUnion(result, [operands[0]]);
  const remove: MemberVisitor = (member) => result.delete(member);
  for (const set of operands.slice(1)) set?.forEach(remove);
}
