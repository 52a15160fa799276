// Intersection, union and difference. A missing key is an undefined operand. Visited slices last until a set is
// written, and come in the order that Redis gives wherever that does not depend on hashing.

import type { Slice } from '../../base/bytes/slice';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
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
  /** Gives the members of a filled result their deadlines. */
  passOnDeadlines(result: SetValue, operands: Operands): void;
  /** The size of the result. It may stop at any number from `limit` on. */
  count(operands: Operands, limit: number): number;
}

type Search = (operands: Operands, visit: NameVisitor, isDone?: () => boolean) => void;

/** A count looks at its limit after about this many. */
const SCAN_STEP = 256;

function present(operands: Operands): SetValue[] {
  return operands.filter((set) => set !== undefined);
}

function addIfNew(seen: Members, member: Slice): boolean {
  if (seen.has(member)) return false;
  seen.addNew(member, NO_VALUE);
  return true;
}

/** Stops soon after `isDone` says so. */
export function visitUntil(set: SetValue, visit: NameVisitor, isDone?: () => boolean): void {
  for (let cursor = 0; !isDone?.(); ) {
    cursor = set.walk(cursor, isDone ? SCAN_STEP : Infinity, visit);
    if (cursor === 0) return;
  }
}

function smallestOf(sets: readonly SetValue[]): SetValue {
  return sets.reduce((smallest, set) => (set.size < smallest.size ? set : smallest));
}

function largestFirst(operands: Operands): SetValue[] {
  return present(operands).sort((a, b) => b.size - a.size);
}

function intersect(operands: Operands, visit: NameVisitor, isDone?: () => boolean): void {
  const sets = present(operands);
  if (sets.length < operands.length) return;
  const smallest = smallestOf(sets);
  const check = (member: Slice): void => {
    for (const set of sets) if (set !== smallest && !set.has(member)) return;
    visit(member);
  };
  visitUntil(smallest, check, isDone);
}

function unite(operands: Operands, visit: NameVisitor): void {
  const sets = largestFirst(operands);
  sets[0].forEach(visit);
  uniteRest(sets, visit);
}

/** What the others add to the first set, which needs no record of what it has shown: it can be asked. */
function uniteRest(operands: Operands, visit: NameVisitor, isDone?: () => boolean): void {
  const [first, ...others] = present(operands);
  if (others.length <= 1) return subtract([others[0], first], visit, isDone);
  withScratchMembers(first.entry.storage, (seen) => {
    const check = (member: Slice): void => {
      if (!first.has(member) && addIfNew(seen, member)) visit(member);
    };
    for (const set of others) visitUntil(set, check, isDone);
  });
}

/** Whether going through every set once beats asking each about each member of the first. */
function prefersOnePass(sets: readonly SetValue[]): boolean {
  return Math.floor((sets[0].size * sets.length) / 2) > sets.reduce((sum, set) => sum + set.size, 0);
}

function subtract(operands: Operands, visit: NameVisitor, isDone?: () => boolean): void {
  if (!operands[0]) return;
  const sets = present(operands);
  const [first, ...others] = sets;
  const visitUnless = (isExcluded: (member: Slice) => boolean): void =>
    visitUntil(first, (member) => void (isExcluded(member) || visit(member)), isDone);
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
      !set.hasDeadlines &&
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

function countWith(search: Search, operands: Operands, limit: number): number {
  let count = 0;
  search(operands, () => count++, limit === Infinity ? undefined : () => count >= limit);
  return count;
}

function countUnion(operands: Operands, limit: number): number {
  const sets = largestFirst(operands);
  const { liveSize } = sets[0];
  return liveSize + countWith(uniteRest, sets, limit - liveSize);
}

/** Each member of the result that `among` has gets the earliest deadline that it has so far, or in the sources. */
function inherit(result: SetValue, among: SetValue, sources: readonly SetValue[]): void {
  const timed = sources.filter((set) => set.hasDeadlines);
  if (timed.length === 0) return;
  among.forEach((member) => {
    let earliest = NO_DEADLINE;
    for (const set of timed) earliest = Math.min(earliest, set.deadlineOf(member) ?? NO_DEADLINE);
    if (earliest !== NO_DEADLINE && earliest < (result.deadlineOf(member) ?? 0))
      result.setDeadline(member, earliest);
  });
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
    passOnDeadlines: general.passOnDeadlines,
    count(operands, limit) {
      const integers = asIntegers(operands);
      return integers ? combine(integers).length : general.count(operands, limit);
    },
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
  {
    visit: intersect,
    fill: fillWithIntersection,
    passOnDeadlines(result, operands) {
      if (!result.isSpent) inherit(result, smallestOf(present(operands)), present(operands));
    },
    count: (operands, limit) => countWith(intersect, operands, limit),
  },
  (operands) => mergeAll(operands, Keep.Common),
);

export const UNION: Operation = withIntegerPath(
  {
    visit: unite,
    fill: fillWithUnion,
    passOnDeadlines(result, operands) {
      for (const set of present(operands)) inherit(result, set, [set]);
    },
    count: countUnion,
  },
  (operands) => mergeAll(operands, Keep.All),
);

export const DIFFERENCE: Operation = withIntegerPath(
  {
    visit: subtract,
    fill: fillWithDifference,
    passOnDeadlines: (result, [first]) => first && inherit(result, first, [first]),
    count: (operands, limit) => countWith(subtract, operands, limit),
  },
  ([first, ...others]) => merge(first, mergeAll(others, Keep.All), Keep.OnlyFirst),
);
