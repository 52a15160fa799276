// The idempotent IDs that one producer has sent, oldest first, each with the ID of its entry.
//
// They lie in one slot, after a table of buckets. A bucket leads to its newest record, and each record to the one
// before it in that bucket. The oldest is forgotten just by moving the start past it, which also ends every chain that
// leads there. The slot may be shared with a fork.

import { type Block, copyBytes } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import {
  readSized,
  sizedBytes,
  sizedEquals,
  skipSized,
  writeSized,
} from '../../../store/entries/sized-bytes';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';
import type { Storage } from '../../../store/entries/storage';
import { ID_BYTES, StreamId } from '../id';
import { nameOf, recordOf } from '../roster';

/** Its record in the roster. Places count from the start of the slot. */
enum Field {
  Slot = 0,
  Start = 4,
  End = 8,
  Count = 12,
  Buckets = 16,
}
export const PRODUCER_BYTES = 20;

// A record in the slot, after the entry's ID.
const OLDER_AT = ID_BYTES;
const HASH_AT = OLDER_AT + 4;
const IID_AT = HASH_AT + 4;

const BUCKET_BYTES = 4;
const MAX_RECORDS_PER_BUCKET = 2;
/** No record is here, since the buckets are. */
const NOWHERE = 0;

/** A view, for one command. */
export class Producer {
  private readonly memory: Memory;
  private readonly home: Block;
  private readonly at: number;
  declare private block: Block;
  declare private base: number;

  constructor(
    private readonly storage: Storage,
    readonly handle: Handle,
  ) {
    this.memory = storage.memory;
    this.home = this.memory.block(handle);
    this.at = recordOf(this.home, handle);
    this.open(this.get(Field.Slot));
  }

  get name(): Slice {
    return nameOf(this.home, this.handle);
  }

  get count(): number {
    return this.get(Field.Count);
  }

  find(iid: Slice): StreamId | undefined {
    const place = this.placeOf(iid);
    return place === NOWHERE ? undefined : StreamId.read(this.block, this.base + place);
  }

  /** From the oldest on. */
  forEach(visit: (iid: Slice, id: StreamId) => void): void {
    const { block, base } = this;
    for (let place = this.get(Field.Start); place < this.get(Field.End); place = this.after(place))
      visit(readSized(block, base + place + IID_AT), StreamId.read(block, base + place));
  }

  /** How many of the oldest have entries from this time or before. */
  countThrough(timeMs: number): number {
    const end = this.get(Field.End);
    let count = 0;
    for (let place = this.get(Field.Start); place < end; place = this.after(place), count++)
      if (StreamId.read(this.block, this.base + place).roundedMs > timeMs) break;
    return count;
  }

  forgetOldest(count: number): void {
    for (let left = count; left > 0; left--) this.set(Field.Start, this.after(this.get(Field.Start)));
    this.set(Field.Count, this.count - count);
  }

  /** Forgets this one, if it is there, and all before it. */
  forgetThrough(iid: Slice): void {
    for (const place = this.placeOf(iid); place !== NOWHERE && this.get(Field.Start) <= place; )
      this.forgetOldest(1);
  }

  /** After this, `add` cannot fail. */
  makeRoomFor(iid: Slice): void {
    const { memory } = this;
    const slot = this.get(Field.Slot);
    const bytes = IID_AT + sizedBytes(iid.length);
    const isCrowded = this.count >= this.get(Field.Buckets) * MAX_RECORDS_PER_BUCKET;
    if (isCrowded || memory.isShared(slot) || this.get(Field.End) + bytes > memory.capacity(slot))
      this.rebuild(bytes);
  }

  /** It must be new. */
  add(iid: Slice, id: StreamId): void {
    const { block, base } = this;
    const place = this.get(Field.End);
    id.write(block, base + place);
    block.setInt32(base + place + HASH_AT, this.storage.hasher.of(iid), true);
    this.set(Field.End, writeSized(block, base + place + IID_AT, iid) - base);
    this.set(Field.Count, this.count + 1);
    this.link(place);
  }

  /** With its record, once that is in no roster. */
  free(): void {
    this.memory.freeIfAny(this.get(Field.Slot));
    this.memory.free(this.handle);
  }

  visitSlot(visit: SlotVisitor): void {
    this.open(visitHandleAt(this.home, this.at + Field.Slot, visit));
  }

  private placeOf(iid: Slice): number {
    if (this.count === 0) return NOWHERE;
    const { block, base } = this;
    const hash = this.storage.hasher.of(iid);
    const start = this.get(Field.Start);
    let place = block.getInt32(this.bucketFor(hash), true);
    for (; place >= start; place = block.getInt32(base + place + OLDER_AT, true)) {
      const at = base + place;
      if (block.getInt32(at + HASH_AT, true) === hash && sizedEquals(block, at + IID_AT, iid)) return place;
    }
    return NOWHERE;
  }

  private after(place: number): number {
    return skipSized(this.block, this.base + place + IID_AT) - this.base;
  }

  private bucketFor(hash: number): number {
    return this.base + (hash & (this.get(Field.Buckets) - 1)) * BUCKET_BYTES;
  }

  private link(place: number): void {
    const { block, base } = this;
    const bucket = this.bucketFor(block.getInt32(base + place + HASH_AT, true));
    block.setInt32(base + place + OLDER_AT, block.getInt32(bucket, true), true);
    block.setInt32(bucket, place, true);
  }

  /** Moves the records to a slot that has these bytes to spare, and half of theirs. */
  private rebuild(spareBytes: number): void {
    const { memory, block, base } = this;
    const liveBytes = this.get(Field.End) - this.get(Field.Start);
    const buckets = 1 << (32 - Math.clz32(this.count));
    const start = buckets * BUCKET_BYTES;
    const slot = memory.allocate(start + liveBytes + (liveBytes >>> 1) + spareBytes);
    this.open(slot);
    this.block.bytes.fill(NOWHERE, this.base, this.base + start);
    if (this.get(Field.Slot) !== NULL) {
      copyBytes(block, base + this.get(Field.Start), this.block, this.base + start, liveBytes);
      memory.free(this.get(Field.Slot));
    }
    this.set(Field.Slot, slot);
    this.set(Field.Start, start);
    this.set(Field.End, start + liveBytes);
    this.set(Field.Buckets, buckets);
    for (let place = start; place < start + liveBytes; place = this.after(place)) this.link(place);
  }

  private open(slot: Handle): void {
    this.block = this.memory.block(slot);
    this.base = offsetOf(slot);
  }

  private get(field: Field): number {
    return this.home.getInt32(this.at + field, true);
  }

  private set(field: Field, value: number): void {
    this.home.setInt32(this.at + field, value, true);
  }
}
