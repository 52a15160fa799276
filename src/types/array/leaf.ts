// The elements at 32 neighbouring indexes, in one slot:
//
//   4 bytes   a bit for each place that has an element
//   4 bytes   a bit for each of those whose element is long
//   2 bytes   the bytes in use, these included
//   a byte for each element: its size
//   the elements. A long one is a slot of its own, and only its handle and length are here.
//
// A leaf with no long element may be shared with a fork, and so may a long element, which never changes.

import { type Block, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { countBitsInWord } from '../../base/numbers/words';
import { type Handle, NULL, offsetOf } from '../../memory/memory';
import { type SlotVisitor, visitHandleAt } from '../../store/entries/slots';
import { SlotView } from '../../store/rows/slot-view';

const LONG_PLACES_AT = 4;
const USED_AT = 8;
const SIZES_AT = 10;
const MAX_SHORT_BYTES = 255;
const REFERENCE_BYTES = 8;
const LENGTH_AT = 4;

/** A set of places, with a bit for each. */
export type Places = number;
export const ALL_PLACES: Places = -1;

export const placesFrom = (place: number): Places => -1 << place;
export const placesThrough = (place: number): Places => ~(-2 << place);
export const highestOf = (places: Places): number => 31 - Math.clz32(places);
export const lowestOf = (places: Places): number => highestOf(places & -places);

function sizeOf(element: Slice): number {
  return element.length > MAX_SHORT_BYTES ? REFERENCE_BYTES : element.length;
}

export class Leaf extends SlotView {
  /** Turns to a new, empty leaf with room for the element, and for `expectedBytes` in all. */
  create(element: Slice, expectedBytes: number): this {
    this.open(this.memory.allocate(Math.max(expectedBytes, SIZES_AT + 1 + sizeOf(element))));
    this.places = 0;
    this.longPlaces = 0;
    this.usedBytes = SIZES_AT;
    return this;
  }

  get places(): Places {
    return this.block.getInt32(this.start, true);
  }

  private set places(places: Places) {
    this.block.setInt32(this.start, places, true);
  }

  get usedBytes(): number {
    return this.block.getUint16(this.start + USED_AT, true);
  }

  private set usedBytes(bytes: number) {
    this.block.setUint16(this.start + USED_AT, bytes, true);
  }

  has(place: number): boolean {
    return (this.places & (1 << place)) !== 0;
  }

  /** How many elements come before the place. */
  rankOf(place: number): number {
    return countBitsInWord(this.places & ~placesFrom(place));
  }

  sizeAt(rank: number): number {
    return this.block.getUint8(this.start + SIZES_AT + rank);
  }

  /** Where the element of this rank starts, from the start of the leaf. */
  offsetAt(rank: number): number {
    const count = countBitsInWord(this.places);
    return 2 * rank < count
      ? SIZES_AT + count + this.sumSizes(0, rank)
      : this.usedBytes - this.sumSizes(rank, count);
  }

  /** Points the slice at an element. */
  read(place: number, rank: number, offset: number, element: Slice): Slice {
    const { block } = this;
    const at = this.start + offset;
    if (!(this.longPlaces & (1 << place))) return element.point(block, at, this.sizeAt(rank));
    const slot = block.getInt32(at, true);
    return element.point(this.memory.block(slot), offsetOf(slot), block.getInt32(at + LENGTH_AT, true));
  }

  /** Returns whether the place was empty. If memory runs out, nothing has changed. */
  set(place: number, element: Slice): boolean {
    const isNew = !this.has(place);
    const rank = this.rankOf(place);
    const oldSize = isNew ? 0 : this.sizeAt(rank);
    const size = sizeOf(element);
    const slot = this.prepareFor(element, this.usedBytes + size - oldSize + (isNew ? 1 : 0));
    let offset = this.offsetAt(rank);
    if (isNew) {
      this.splice(SIZES_AT + rank, 0, 1);
      this.places |= 1 << place;
      offset++;
    } else {
      this.freeIfLong(place, offset);
    }
    this.splice(offset, oldSize, size);
    const { block, start } = this;
    block.setUint8(start + SIZES_AT + rank, size);
    if (slot === NULL) {
      element.copyTo(block, start + offset);
    } else {
      this.longPlaces |= 1 << place;
      block.setInt32(start + offset, slot, true);
      block.setInt32(start + offset + LENGTH_AT, element.length, true);
    }
    if (size < oldSize) this.trim();
    return isNew;
  }

  /** Takes some of the places that have elements, but not all. If memory runs out, nothing has changed. */
  remove(places: Places): void {
    this.makeWritable(this.usedBytes);
    for (let left = places; left !== 0; left &= left - 1) {
      const place = lowestOf(left);
      const rank = this.rankOf(place);
      const offset = this.offsetAt(rank);
      this.freeIfLong(place, offset);
      this.splice(offset, this.sizeAt(rank), 0);
      this.splice(SIZES_AT + rank, 1, 0);
      this.places &= ~(1 << place);
    }
    this.trim();
  }

  free(): void {
    for (let left = this.longPlaces; left !== 0; left &= left - 1)
      this.freeIfLong(lowestOf(left), this.offsetAt(this.rankOf(lowestOf(left))));
    this.memory.free(this.handle);
  }

  /** For the leaf whose handle is stored at this place; see `HandleVisitor`. */
  visitSlots(home: Block, at: number, visit: SlotVisitor, share: SlotVisitor): number {
    const { longPlaces } = this.open(home.getInt32(at, true));
    this.open(visitHandleAt(home, at, longPlaces === 0 ? share : visit));
    for (let left = longPlaces; left !== 0; left &= left - 1)
      visitHandleAt(this.block, this.start + this.offsetAt(this.rankOf(lowestOf(left))), share);
    return 1 + countBitsInWord(longPlaces);
  }

  private get longPlaces(): Places {
    return this.block.getInt32(this.start + LONG_PLACES_AT, true);
  }

  private set longPlaces(places: Places) {
    this.block.setInt32(this.start + LONG_PLACES_AT, places, true);
  }

  private sumSizes(from: number, to: number): number {
    const { block } = this;
    const sizes = this.start + SIZES_AT;
    let sum = 0;
    for (let rank = from; rank < to; rank++) sum += block.getUint8(sizes + rank);
    return sum;
  }

  /** Does all of `set` that can fail. Returns a slot with the element if that is long, and otherwise NULL. */
  private prepareFor(element: Slice, usedBytes: number): Handle {
    const { memory } = this;
    const slot = element.length > MAX_SHORT_BYTES ? memory.allocate(element.length) : NULL;
    if (slot !== NULL) element.copyTo(memory.block(slot), offsetOf(slot));
    try {
      this.makeWritable(usedBytes);
    } catch (error) {
      memory.freeIfAny(slot);
      throw error;
    }
    return slot;
  }

  /** Within the slot's capacity. */
  private splice(offset: number, removed: number, inserted: number): void {
    if (removed === inserted) return;
    const { usedBytes } = this;
    const at = this.start + offset;
    moveBytes(this.block, at + removed, at + inserted, usedBytes - offset - removed);
    this.usedBytes = usedBytes - removed + inserted;
  }

  private freeIfLong(place: number, offset: number): void {
    if (!(this.longPlaces & (1 << place))) return;
    this.memory.free(this.block.getInt32(this.start + offset, true));
    this.longPlaces &= ~(1 << place);
  }
}
