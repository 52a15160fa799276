// The list of a top-k: a binary min-heap by count, whose places all exist from the start, vacant and with a count of 0.
// A place has the item's fingerprint, its count, and the handle and length of its bytes.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';

const FINGERPRINT_AT = 0;
const COUNT_AT = 4;
const ITEM_AT = 8;
const LENGTH_AT = 12;
export const PLACE_BYTES = 16;

export const NOT_LISTED = -1;
const ITEMS_PER_STEP = 256;

export interface Leader {
  readonly fingerprint: number;
  readonly count: number;
  /** Undefined for a vacant place. */
  readonly item: Slice | undefined;
}

/** For `Leaders.put`. Even an empty item has a slot, which tells it from none. */
export function allocateItem(memory: Memory, { length }: Slice): Handle {
  return memory.allocate(Math.max(1, length));
}

export class Leaders {
  private readonly block: Block;
  private readonly start: number;

  constructor(
    private readonly memory: Memory,
    handle: Handle,
    readonly size: number,
  ) {
    this.block = memory.block(handle);
    this.start = offsetOf(handle);
  }

  countAt(place: number): number {
    return this.block.getUint32(this.at(place) + COUNT_AT, true);
  }

  leaderAt(place: number): Leader {
    const fingerprint = this.block.getInt32(this.at(place) + FINGERPRINT_AT, true);
    return { fingerprint, count: this.countAt(place), item: this.itemAt(place) };
  }

  itemAt(place: number): Slice | undefined {
    const handle = this.block.getInt32(this.at(place) + ITEM_AT, true);
    if (handle === NULL) return undefined;
    return new Slice(
      this.memory.block(handle),
      offsetOf(handle),
      this.block.getInt32(this.at(place) + LENGTH_AT, true),
    );
  }

  /** The item's place, or NOT_LISTED. */
  find(item: Slice, fingerprint: number): number {
    this.memory.spend(this.size);
    for (let place = this.size - 1; place >= 0; place--) {
      const isLike = this.block.getInt32(this.at(place) + FINGERPRINT_AT, true) === fingerprint;
      if (isLike && this.itemAt(place)?.equals(item)) return place;
    }
    return NOT_LISTED;
  }

  /** Frees the place's item, and gives it this one, for which `slot` was allocated. */
  put(place: number, { fingerprint, count, item }: Leader, slot: Handle): void {
    const { block, memory } = this;
    const at = this.at(place);
    memory.freeIfAny(block.getInt32(at + ITEM_AT, true));
    item?.copyTo(memory.block(slot), offsetOf(slot));
    block.setInt32(at + FINGERPRINT_AT, fingerprint, true);
    block.setUint32(at + COUNT_AT, count, true);
    block.setInt32(at + ITEM_AT, slot, true);
    block.setInt32(at + LENGTH_AT, item?.length ?? 0, true);
  }

  /**
   * Gives a place a count, and moves it down. Ties decide who is driven out, so they go as in Redis: the first step
   * passes an equal count, and later ones do not.
   */
  recount(from: number, count: number): void {
    this.block.setUint32(this.at(from) + COUNT_AT, count, true);
    for (let place = from; 2 * place + 1 < this.size; ) {
      const left = 2 * place + 1;
      const child = left + 1 < this.size && this.countAt(left + 1) < this.countAt(left) ? left + 1 : left;
      if (this.countAt(child) > count || (this.countAt(child) === count && place !== from)) return;
      this.swap(place, child);
      place = child;
    }
  }

  /** Visits some items' slots, and returns the place to go on from, or 0 at the end. */
  visitItems(from: number, visit: SlotVisitor): number {
    const end = Math.min(this.size, from + ITEMS_PER_STEP);
    for (let place = from; place < end; place++) visitHandleAt(this.block, this.at(place) + ITEM_AT, visit);
    return end < this.size ? end : 0;
  }

  private swap(a: number, b: number): void {
    const { block } = this;
    for (let field = 0; field < PLACE_BYTES; field += 4) {
      const word = block.getInt32(this.at(a) + field, true);
      block.setInt32(this.at(a) + field, block.getInt32(this.at(b) + field, true), true);
      block.setInt32(this.at(b) + field, word, true);
    }
  }

  private at(place: number): number {
    return this.start + place * PLACE_BYTES;
  }
}
