// An array is a table of leaves, each under the number of its group of 32 indexes. Only leaves with elements exist.
//
// The entry holds the number of elements, the insertion cursor, the census of slices that ARINFO shows, and the table's header.

import { copyBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { countBitsInWord } from '../../base/numbers/words';
import { NULL, offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import type { SlotVisitor } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import { readInt64 } from '../../store/rdb/reader';
import { putInt64 } from '../../store/rdb/writer';
import { prefetchTable, SLOT_TABLE_BYTES, SlotTable } from '../../store/rows/slot-table';
import { CENSUS_BYTES, Census } from './census';
import { Cursor, placesBetween } from './cursor';
import { firstInGroup, groupOf, type Index, LAST_INDEX, LEAF_PLACES, placeOf, plus } from './indexes';
import { ALL_PLACES, highestOf, Leaf, type Places } from './leaf';
import { limitsOf } from './settings';

const NEXT_INDEX_AT = 8;
const CENSUS_AT = 16;
const TABLE_AT = CENSUS_AT + CENSUS_BYTES;
export const ARRAY_BYTES: number = TABLE_AT + SLOT_TABLE_BYTES;

export class SparseArray implements Value {
  private readonly table: SlotTable;
  private readonly leaf: Leaf;

  static prefetchTable({ block, valueStart }: Entry, prefetcher: Prefetcher): void {
    prefetchTable(block, valueStart + TABLE_AT, prefetcher);
  }

  constructor(readonly entry: Entry) {
    const { memory } = entry.storage;
    this.table = new SlotTable(memory, entry.block, entry.valueStart + TABLE_AT);
    this.leaf = new Leaf(memory);
  }

  get encoding(): string {
    return 'sliced-array';
  }

  get isSpent(): boolean {
    return this.count === 0;
  }

  /** Of elements. */
  get count(): number {
    return this.entry.block.getFloat64(this.entry.valueStart, true);
  }

  private set count(count: number) {
    this.entry.block.setFloat64(this.entry.valueStart, count, true);
  }

  /** The highest index that has an element, plus one. */
  get length(): Index {
    const { table } = this;
    if (!table.last()) return 0;
    return plus(firstInGroup(table.key, LEAF_PLACES), highestOf(this.leaf.open(table.handle).places) + 1);
  }

  /** Where ARINSERT writes next. 0 also stands for "nothing was inserted yet". */
  get nextIndex(): Index {
    const signed = readInt64(this.entry.block, this.entry.valueStart + NEXT_INDEX_AT);
    return signed < 0 ? BigInt.asUintN(64, BigInt(signed)) : signed;
  }

  set nextIndex(index: Index) {
    putInt64(this.entry.block, this.entry.valueStart + NEXT_INDEX_AT, index);
  }

  get census(): Census {
    return new Census(this.entry.block, this.entry.valueStart + CENSUS_AT);
  }

  get(index: Index): Slice | undefined {
    const { leaf } = this;
    const handle = this.table.find(groupOf(index, LEAF_PLACES));
    const place = placeOf(index);
    if (handle === NULL || !leaf.open(handle).has(place)) return undefined;
    const rank = leaf.rankOf(place);
    return leaf.read(place, rank, leaf.offsetAt(rank), Slice.empty());
  }

  /** Any other use of this view spends the cursor. */
  elements(from: Index = 0, to: Index = LAST_INDEX): Cursor {
    return new Cursor(this.table, this.leaf, from, to);
  }

  /** Returns whether the index was empty. If memory runs out, nothing has changed. */
  set(index: Index, element: Slice): boolean {
    const { table, leaf } = this;
    const key = groupOf(index, LEAF_PLACES);
    const handle = table.find(key);
    if (handle === NULL) {
      this.addLeaf(key, placeOf(index), element);
    } else {
      const isNew = leaf.open(handle).set(placeOf(index), element);
      table.handle = leaf.handle;
      if (!isNew) return false;
    }
    this.count++;
    return true;
  }

  /** Removes the elements from `low` through `high`. */
  remove(low: Index, high: Index): void {
    const { table } = this;
    const lastKey = groupOf(high, LEAF_PLACES);
    for (let key = groupOf(low, LEAF_PLACES); key <= lastKey && table.seek(key, false); key = plus(key, 1)) {
      key = table.key;
      if (key <= lastKey) this.removeFromLeaf(placesBetween(key, low, high));
    }
  }

  /** Exchanges all content with another array. Both views go stale. */
  swap({ entry: other }: SparseArray): void {
    const { entry } = this;
    const own = entry.storage.hold(new Slice(entry.block, entry.valueStart, ARRAY_BYTES));
    copyBytes(other.block, other.valueStart, entry.block, entry.valueStart, ARRAY_BYTES);
    own.copyTo(other.block, other.valueStart);
    entry.flags |= OWNS_SLOTS;
    other.flags |= OWNS_SLOTS;
  }

  visitSlots(cursor: number, visit: SlotVisitor, share: SlotVisitor = visit): number {
    return this.table.visitSlots(cursor, visit, (block, at) => this.leaf.visitSlots(block, at, visit, share));
  }

  prefetchLeaf(index: Index, prefetcher: Prefetcher): void {
    const handle = this.table.find(groupOf(index, LEAF_PLACES));
    if (handle !== NULL)
      prefetcher.addRun(handle, offsetOf(handle), this.entry.storage.memory.capacity(handle));
  }

  /** The table stands where the key would be. */
  private addLeaf(key: Int64, place: number, element: Slice): void {
    const { entry, table, leaf } = this;
    // A leaf that goes on from a full one is likely to fill up too.
    const continues = place === 0 && table.step(true) && plus(table.key, 1) === key;
    const expectedBytes = continues && leaf.open(table.handle).places === ALL_PLACES ? leaf.usedBytes : 0;
    table.add(key, leaf.create(element, expectedBytes).handle);
    try {
      leaf.set(place, element);
    } catch (error) {
      table.remove();
      leaf.free();
      throw error;
    }
    const { census } = this;
    if (this.count === 0) census.sliceSize = limitsOf(entry.storage)['array-slice-size'];
    census.countLeaf(table, 1);
    entry.flags |= OWNS_SLOTS;
  }

  /** From the leaf that the table stands at. */
  private removeFromLeaf(wanted: Places): void {
    const { table, leaf } = this;
    const { places } = leaf.open(table.handle);
    const removed = places & wanted;
    if (removed === places) {
      this.census.countLeaf(table, -1);
      table.remove();
      leaf.free();
    } else if (removed !== 0) {
      leaf.remove(removed);
      table.handle = leaf.handle;
    }
    this.count -= countBitsInWord(removed);
  }
}
