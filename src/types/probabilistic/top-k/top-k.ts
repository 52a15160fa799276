// HeavyKeeper (Gong and others, 2018). A bucket counts for one item, known by its fingerprint, and other items wear
// that count down. Rare items lose their buckets, and an item's best count decides whether it is on the list.

import type { Slice } from '../../../base/bytes/slice';
import { offsetOf } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { visitHandleAt } from '../../../store/entries/slots';
import type { SlotWalk } from '../../../store/rows/slot-walk';
import { areSound, type Dimensions, GRID_HEADER_BYTES, Grid } from '../shared/grid';
import { murmur32 } from '../shared/murmur32';
import { Access, type Places } from '../shared/places';
import { contest, Dice } from './decay';
import { allocateItem, Leaders, NOT_LISTED, PLACE_BYTES } from './leaders';

/** An item is looked for in every place of the list. */
const MAX_K = 2 ** 20;
const MAX_COUNT = 0xffffffff;
const FINGERPRINT_SEED = 1919;

/** A bucket has a fingerprint, and then a count, which is 0 while nobody holds it. */
const BUCKET_BYTES = 8;
const COUNT_AT = 4;

const DECAY_AT = GRID_HEADER_BYTES;
const K_AT = DECAY_AT + 8;
const LEADERS_AT = K_AT + 4;
const DICE_AT = LEADERS_AT + 4;
export const TOP_K_HEADER_BYTES: number = DICE_AT + 4;

export interface Shape extends Dimensions {
  readonly k: number;
  readonly decay: number;
}

export function isSound(shape: Shape): boolean {
  return areSound(shape) && shape.k >= 1 && shape.k <= MAX_K && shape.decay > 0 && shape.decay <= 1;
}

export function bucketBytesFor({ width, depth }: Dimensions): number {
  return width * depth * BUCKET_BYTES;
}

export class TopK extends Grid implements Shape {
  constructor(entry: Entry) {
    super(entry, TOP_K_HEADER_BYTES);
  }

  get k(): number {
    return this.entry.block.getInt32(this.entry.valueStart + K_AT, true);
  }

  get decay(): number {
    return this.entry.block.getFloat64(this.entry.valueStart + DECAY_AT, true);
  }

  /** See `Dice`. */
  get diceState(): number {
    return this.entry.block.getInt32(this.entry.valueStart + DICE_AT, true);
  }

  set diceState(state: number) {
    this.entry.block.setInt32(this.entry.valueStart + DICE_AT, state, true);
  }

  get leaders(): Leaders {
    const { storage, block, valueStart } = this.entry;
    return new Leaders(storage.memory, block.getInt32(valueStart + LEADERS_AT, true), this.k);
  }

  /** Makes the list, vacant. The sheet is added besides. */
  setShape(shape: Shape): void {
    const { entry } = this;
    const { memory } = entry.storage;
    const handle = memory.allocate(shape.k * PLACE_BYTES);
    memory.block(handle).bytes.fill(0, offsetOf(handle), offsetOf(handle) + shape.k * PLACE_BYTES);
    entry.flags |= OWNS_SLOTS;
    entry.block.setInt32(entry.valueStart + LEADERS_AT, handle, true);
    entry.block.setInt32(entry.valueStart + K_AT, shape.k, true);
    entry.block.setFloat64(entry.valueStart + DECAY_AT, shape.decay, true);
    this.setDimensions(shape);
  }

  isListed(item: Slice): boolean {
    return this.leaders.find(item, murmur32(item, FINGERPRINT_SEED)) !== NOT_LISTED;
  }

  count(item: Slice): number {
    const fingerprint = murmur32(item, FINGERPRINT_SEED);
    const buckets = this.cellsOf(item, BUCKET_BYTES, Access.Read);
    let best = 0;
    for (let row = 0; row < buckets.count; row++) {
      const block = buckets.block(row);
      const at = buckets.start(row);
      if (block.getInt32(at, true) === fingerprint)
        best = Math.max(best, block.getUint32(at + COUNT_AT, true));
    }
    // As in Redis, an item of the list that has been worn down below all the list's counts has none.
    return best < this.leaders.countAt(0) && this.isListed(item) ? 0 : best;
  }

  /**
   * Returns the item that it drove from the list, if any, which is good until the next call. If memory runs out,
   * nothing has changed.
   */
  add(item: Slice, increment: number): Slice | undefined {
    const { memory } = this.entry.storage;
    const fingerprint = murmur32(item, FINGERPRINT_SEED);
    const buckets = this.cellsOf(item, BUCKET_BYTES, Access.Write);
    const slot = allocateItem(memory, item);

    const count = this.countIn(buckets, fingerprint, increment);
    const { leaders } = this;
    const qualifies = count >= leaders.countAt(0);
    const place = qualifies ? leaders.find(item, fingerprint) : NOT_LISTED;
    if (!qualifies || place !== NOT_LISTED) {
      memory.free(slot);
      if (qualifies) leaders.recount(place, count);
      return undefined;
    }
    const last = leaders.itemAt(0);
    const expelled = last && this.entry.storage.hold(last);
    leaders.put(0, { fingerprint, count, item }, slot);
    leaders.recount(0, count);
    return expelled;
  }

  override visitSlots(walk: SlotWalk, cursor: number): number {
    return walk.parts(2, cursor, (part, inner) => {
      if (part === 0) return super.visitSlots(walk, inner);
      if (inner === 0) visitHandleAt(this.entry.block, this.entry.valueStart + LEADERS_AT, walk.visit);
      return this.leaders.visitItems(inner, walk.visitShareable);
    });
  }

  /** Returns the highest count of the buckets that the item holds afterwards. */
  private countIn(buckets: Places, fingerprint: number, increment: number): number {
    const dice = new Dice(this.diceState);
    const steepness = -Math.log(this.decay);
    let best = 0;
    for (let row = 0; row < buckets.count; row++) {
      const block = buckets.block(row);
      const at = buckets.start(row);
      const held = block.getUint32(at + COUNT_AT, true);
      const isRivals = held !== 0 && block.getInt32(at, true) !== fingerprint;
      const outcome = isRivals
        ? contest(held, increment, steepness, dice)
        : -Math.min(MAX_COUNT, held + increment);
      block.setUint32(at + COUNT_AT, Math.abs(outcome), true);
      if (outcome > 0) continue;
      block.setInt32(at, fingerprint, true);
      best = Math.max(best, -outcome);
    }
    this.diceState = dice.state;
    return best;
  }
}
