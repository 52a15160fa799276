import type { Slice } from '../../base/bytes/slice';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Digest } from '../../store/entries/digest';
import type { Entry } from '../../store/entries/entry';
import type { SlotVisitor } from '../../store/entries/slots';
import type { ValueType } from '../../store/entries/value-type';
import { forkingWhileFew } from '../../store/rows/forking';
import { ARRAY_BYTES, SparseArray } from './array';
import { ARRAY_CODEC } from './codec';
import { parseIndex } from './indexes';

/** Redis mixes in a word for each empty index, which for some arrays would never end. */
const MAX_DIGESTED_GAPS = 2 ** 20;
/** Reading and sharing this many takes a few milliseconds. */
const MAX_FORKED_SLOTS = 2 ** 15;

function visitSlots(entry: Entry, cursor: number, visit: SlotVisitor, share?: SlotVisitor): number {
  return new SparseArray(entry).visitSlots(cursor, visit, share);
}

function digestArray(array: SparseArray, digest: Digest): void {
  const spellsOutGaps = array.length <= 2 * array.count + MAX_DIGESTED_GAPS;
  let position = 0;
  for (const cursor = array.elements(); cursor.next(); position++) {
    if (spellsOutGaps) for (; position < cursor.index; position++) digest.mix('(null)');
    else digest.mix(String(cursor.index));
    digest.mix(cursor.element);
  }
}

function prefetch(entry: Entry, word: Slice | undefined, pass: number, prefetcher: Prefetcher): boolean {
  if (pass === 0) {
    SparseArray.prefetchTable(entry, prefetcher);
    return true;
  }
  const array = new SparseArray(entry);
  array.prefetchLeaf(word ? (parseIndex(word) ?? 0) : array.nextIndex, prefetcher);
  return false;
}

export const ARRAY: ValueType<SparseArray> = {
  code: 7,
  name: 'array',
  emptyBytes: ARRAY_BYTES,
  open: (entry) => new SparseArray(entry),
  codec: ARRAY_CODEC,
  visitSlots,
  forking: forkingWhileFew(visitSlots, MAX_FORKED_SLOTS),
  prefetch,
  digest: digestArray,
};
