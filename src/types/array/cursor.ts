import { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { countBitsInWord } from '../../base/numbers/words';
import type { SlotTable } from '../../store/rows/slot-table';
import { firstInGroup, groupOf, type Index, LEAF_PLACES, placeOf, plus } from './indexes';
import { ALL_PLACES, highestOf, type Leaf, lowestOf, type Places, placesFrom, placesThrough } from './leaf';

/** The places of the leaf with this key that lie from `low` through `high`. Some must. */
export function placesBetween(key: Int64, low: Index, high: Index): Places {
  const fromLow = key === groupOf(low, LEAF_PLACES) ? placesFrom(placeOf(low)) : ALL_PLACES;
  return key === groupOf(high, LEAF_PLACES) ? fromLow & placesThrough(placeOf(high)) : fromLow;
}

/** Goes through the elements from one index through another, in either direction, at no cost for gaps. */
export class Cursor {
  /** The same object for each element. */
  readonly element: Slice = Slice.empty();
  private readonly descends: boolean;
  private readonly lastKey: Int64;
  private hasStarted = false;
  private firstIndex: Index = 0;
  /** Those of the leaf that are still to come. */
  private pending: Places = 0;
  private place = 0;
  /** Of the element after the cursor. */
  private rank = 0;
  private offset = 0;

  constructor(
    private readonly table: SlotTable,
    private readonly leaf: Leaf,
    private readonly from: Index,
    private readonly to: Index,
  ) {
    this.descends = from > to;
    this.lastKey = groupOf(to, LEAF_PLACES);
  }

  get index(): Index {
    return plus(this.firstIndex, this.place);
  }

  /** Returns whether there is another element. Once there is none, the cursor is spent. */
  next(): boolean {
    if (this.pending === 0 && !this.enterLeaf()) return false;
    const { leaf, pending } = this;
    if (this.descends) {
      this.place = highestOf(pending);
      this.offset -= leaf.sizeAt(--this.rank);
      leaf.read(this.place, this.rank, this.offset, this.element);
    } else {
      this.place = lowestOf(pending);
      leaf.read(this.place, this.rank, this.offset, this.element);
      this.offset += leaf.sizeAt(this.rank++);
    }
    this.pending = pending ^ (1 << this.place);
    return true;
  }

  /** Spends the cursor on counting the elements that are left, a leaf at a time. */
  count(): number {
    let count = countBitsInWord(this.pending);
    while (this.enterLeaf()) count += countBitsInWord(this.pending);
    return count;
  }

  private enterLeaf(): boolean {
    const { table, leaf, descends, from, to } = this;
    let key: Int64;
    do {
      if (!(this.hasStarted ? table.step(descends) : table.seek(groupOf(from, LEAF_PLACES), descends)))
        return false;
      this.hasStarted = true;
      key = table.key;
      if (descends ? key < this.lastKey : key > this.lastKey) return false;
      const wanted = descends ? placesBetween(key, to, from) : placesBetween(key, from, to);
      this.pending = leaf.open(table.handle).places & wanted;
    } while (this.pending === 0);
    this.firstIndex = firstInGroup(key, LEAF_PLACES);
    this.rank = descends ? leaf.rankOf(highestOf(this.pending)) + 1 : leaf.rankOf(lowestOf(this.pending));
    this.offset = leaf.offsetAt(this.rank);
    return true;
  }
}
