// An array as a ring. Its size is not stored: it counts as the array's length, and ARRING may ask for another.

import { Entry, NO_OWNER } from '../../store/entries/entry';
import { discard } from '../../store/entries/slots';
import { ARRAY_BYTES, SparseArray } from './array';
import { type Index, modulo, plus } from './indexes';
import { ARRAY } from './type';

export type Range = readonly [from: Index, to: Index];

/** The ranges, oldest first, of the `count` indexes that come before `end` in a ring of this length. */
export function rangesBefore(end: Index, count: number, length: Index): Range[] {
  const last = plus(end, -1);
  if (count <= end) return [[plus(end, -count), last]];
  return [
    [plus(length, Number(end) - count), plus(length, -1)],
    [0, last],
  ];
}

/** How many indexes in a row have elements, going back from `end` and around, up to `most`. */
function countUnbroken(array: SparseArray, end: Index, most: number, length: Index): number {
  let count = 0;
  for (const [low, high] of rangesBefore(end, most, length).reverse()) {
    const cursor = array.elements(high, low);
    for (let index = high; index >= low; index = plus(index, -1), count++) {
      if (!cursor.next() || cursor.index !== index) return count;
    }
  }
  return count;
}

/** Keeps only the elements in the ranges, renumbered from 0. If memory runs out, nothing has changed. */
function renumber(array: SparseArray, ranges: readonly Range[]): void {
  const { storage } = array.entry;
  const aside = Entry.allocatePart(storage, NO_OWNER, ARRAY_BYTES);
  aside.block.bytes.fill(0, aside.valueStart, aside.valueEnd);
  try {
    const kept = new SparseArray(aside);
    for (const [from, to] of ranges) {
      for (const cursor = array.elements(from, to); cursor.next(); ) kept.set(kept.count, cursor.element);
    }
    kept.nextIndex = kept.count;
    array.swap(kept);
  } finally {
    discard(storage, aside.handle, ARRAY);
  }
}

/**
 * A ring that shrinks, or that grows after it has wrapped, starts again with its latest elements: those back to the
 * first gap. Returns the view to go on with.
 */
export function resizeRing(array: SparseArray, size: Index): SparseArray {
  const { length, nextIndex } = array;
  const hasWrapped = nextIndex !== 0 && nextIndex < length;
  if (size === length || (size > length && !hasWrapped)) return array;
  const end = nextIndex === 0 ? length : plus(modulo(plus(nextIndex, -1), length), 1);
  const count = countUnbroken(array, end, Math.min(Number(size), array.count), length);
  renumber(array, count > 0 ? rangesBefore(end, count, length) : []);
  return new SparseArray(array.entry);
}
