// Intersection, union and difference. A missing key is an undefined operand. Visited slices last until a set is
// written, and come in the order that Redis gives wherever that does not depend on hashing.

import type { Slice } from '../../base/bytes/slice';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { type Members, NO_VALUE } from '../../store/members/members';
import { withScratchMembers } from '../../store/members/scratch';
import { Keep, merge, mergeAll } from './integer-algebra';
import { type NameVisitor, spelling } from './packed-integers';
import type { SetValue } from './set';
import { limitsOf } from './settings';

export type Operands = readonly (SetValue | undefined)[];

export interface Operation {
  visit(operands: Operands, visit: NameVisitor): void;
  /** Puts the result in a new set, whose form and order depend on how it is filled. */
  fill(result: SetValue, operands: Operands): void;
}

/** A search for common members looks at its limit after about this many. */
const SCAN_STEP = 256;

function present(operands: Operands): SetValue[] {
  return operands.filter((set) => set !== undefined);
}

function addIfNew(seen: Members, member: Slice): boolean {
  if (seen.has(member)) return false;
  seen.addNew(member, NO_VALUE);
  return true;
}

/** Stops soon after `limit` members. */
function intersect(operands: Operands, visit: NameVisitor, limit: number = Infinity): void {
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
  do cursor = smallest.walk(cursor, limit === Infinity ? Infinity : SCAN_STEP, check);
  while (cursor !== 0 && found < limit);
}

function unite(operands: Operands, visit: NameVisitor): void {
  const sets = present(operands);
  // The largest needs no record of what it has shown: it can be asked.
  const [largest, ...others] = sets.sort((a, b) => b.size - a.size);
  largest.forEach(visit);
  if (others.length <= 1) return subtract([others[0], largest], visit);
  withScratchMembers(largest.entry.storage, (seen) => {
    for (const set of others) {
      set.forEach((member) => {
        if (!largest.has(member) && addIfNew(seen, member)) visit(member);
      });
    }
  });
}

/** Whether going through every set once beats asking each about each member of the first. */
function prefersOnePass(sets: readonly SetValue[]): boolean {
  return Math.floor((sets[0].size * sets.length) / 2) > sets.reduce((sum, set) => sum + set.size, 0);
}

function subtract(operands: Operands, visit: NameVisitor): void {
  if (!operands[0]) return;
  const sets = present(operands);
  const [first, ...others] = sets;
  const visitUnless = (isExcluded: (member: Slice) => boolean): void =>
    first.forEach((member) => {
      if (!isExcluded(member)) visit(member);
    });
  if (!prefersOnePass(sets)) return visitUnless((member) => others.some((other) => other.has(member)));
  withScratchMembers(first.entry.storage, (excluded) => {
    for (const other of others) {
      other.forEach((member) => {
        addIfNew(excluded, member);
      });
    }
    visitUnless((member) => excluded.has(member));
  });
}

function fillWithIntersection(result: SetValue, operands: Operands): void {
  // Integers wait until it is known whether they are alone, and so get sorted.
  const integers: Slice[] = [];
  const addIntegers = (): void => {
    if (integers.length > 0) for (const integer of integers.splice(0)) result.addNew(integer);
  };
  intersect(operands, (member) => {
    const maySort =
      result.isSortedIntegers && integers.length < limitsOf(result.entry.storage)['set-max-intset-entries'];
    if (maySort && parseInt64(member) !== undefined) return void integers.push(member);
    result.keepOrder();
    addIntegers();
    result.addNew(member);
  });
  addIntegers();
}

function fillWithUnion(result: SetValue, operands: Operands): void {
  const limits = limitsOf(result.entry.storage);
  // With an operand this large, the result is a table, which has no order to keep.
  const large = operands.findIndex(
    (set) =>
      set?.encoding === 'hashtable' &&
      set.size > Math.max(limits['set-max-intset-entries'], limits['set-max-listpack-entries']),
  );
  if (large >= 0) result.fillWithUnordered(operands[large] as SetValue);
  for (const [index, set] of operands.entries()) {
    if (index === large) continue;
    const isFirst = result.size === 0;
    set?.forEach((member) => void (isFirst ? result.addNew(member) : result.add(member)));
  }
}

function fillWithDifference(result: SetValue, operands: Operands): void {
  if (!operands[0]) return;
  if (!prefersOnePass(present(operands))) return subtract(operands, (member) => result.addNew(member));
  fillWithUnion(result, [operands[0]]);
  const remove: NameVisitor = (member) => result.delete(member);
  for (const set of operands.slice(1)) set?.forEach(remove);
}

/** The members of each operand, if all are held as sorted integers. */
function asIntegers(operands: Operands): Int64[][] | undefined {
  return operands.every((set) => !set || set.isSortedIntegers)
    ? operands.map((set) => set?.integers ?? [])
    : undefined;
}

/** Sets of integers need no digits until the result is known. */
function withIntegerPath(general: Operation, combine: (operands: Int64[][]) => Int64[]): Operation {
  return {
    visit(operands, visit) {
      const integers = asIntegers(operands);
      if (!integers) return general.visit(operands, visit);
      const result = combine(integers);
      result.forEach(spelling(result.length, visit));
    },
    fill(result, operands) {
      const integers = asIntegers(operands);
      if (integers) result.fillWithIntegers(combine(integers));
      else general.fill(result, operands);
    },
  };
}

export const INTERSECTION: Operation = withIntegerPath(
  { visit: intersect, fill: fillWithIntersection },
  (operands) => mergeAll(operands, Keep.Common),
);
export const UNION: Operation = withIntegerPath({ visit: unite, fill: fillWithUnion }, (operands) =>
  mergeAll(operands, Keep.All),
);
export const DIFFERENCE: Operation = withIntegerPath(
  { visit: subtract, fill: fillWithDifference },
  ([first, ...others]) => merge(first, mergeAll(others, Keep.All), Keep.OnlyFirst),
);

/** The size of the intersection, or `limit` if that is less. */
export function countCommon(operands: Operands, limit: number): number {
  const integers = asIntegers(operands);
  let count = 0;
  if (integers) count = mergeAll(integers, Keep.Common).length;
  else intersect(operands, () => count++, limit);
  return Math.min(count, limit);
}
