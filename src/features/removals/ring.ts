// The latest removals, in slots of one cache line. Writing one allocates nothing once the ring has grown.
//
// A key is only ever compared, so a slot need not spell it: a long one is known by its length, its keyed hash and
// the bytes at both of its ends.

import { Block, copyBytes, EMPTY_BLOCK, equalBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Cause } from '../../store/removals';
import type { Actor } from './actors';

export const RING_SLOTS = 10_000;
export const NO_SLOT = -1;
/** Of a longer name, only this much is kept. */
export const MAX_MEMBER_BYTES = 64;
const FIRST_SLOTS = 16;
const GROWTH = 4;

const SLOT_BYTES = 64;
const KEY_BYTES = 32;
const END_BYTES = KEY_BYTES / 2;
const MEMBER_LENGTH_BYTES = 4;
const MEMBER_SLOT_BYTES = MEMBER_LENGTH_BYTES + MAX_MEMBER_BYTES;

enum At {
  Time = 0,
  Stamp = 8,
  Hash = 16,
  KeyLength = 20,
  Database = 24,
  Command = 28,
  Cause = 30,
  Extent = 31,
  Key = 32,
}

/** What went, as bits. */
export enum Extent {
  Members = 0,
  Key = 1 << 0,
  /** Every key of the database, too many to note one by one. */
  Database = 1 << 1,
  /** One of the members is named. */
  Named = 1 << 2,
}

export const NO_COMMAND = 0xffff;

/** What a slot says. */
export interface Removal {
  readonly cause: Cause;
  readonly extent: Extent;
  readonly time: number;
  /** An expiry's deadline. In the clients' ring, how many slots the server's had taken by then. */
  readonly stamp: number;
  readonly commandId: number;
  readonly actor: Actor | undefined;
  readonly member: { readonly start: Slice; readonly length: number } | undefined;
}

export class Ring {
  capacity = 0;
  /** How many removals it has ever had. */
  taken = 0;
  private next = 0;
  private slots = EMPTY_BLOCK;
  /** Apart, since many servers never remove a member. */
  private members = EMPTY_BLOCK;
  private readonly actors: (Actor | undefined)[] = [];

  /** How many slots are in use. */
  get size(): number {
    return Math.min(this.taken, RING_SLOTS);
  }

  /** Returns a free slot or the oldest, with its content still there. */
  take(): number {
    if (this.next === this.capacity) this.makeRoom();
    this.taken++;
    return this.next++;
  }

  /** 0 is the newest. */
  slotOfAge(age: number): number {
    return (this.next - 1 - age + this.size) % this.size;
  }

  setKey(slot: number, db: number, { block, start, length }: Slice, hash: number): void {
    const { slots } = this;
    const at = slot * SLOT_BYTES;
    slots.setInt32(at + At.Hash, hash, true);
    slots.setInt32(at + At.KeyLength, length, true);
    slots.setInt32(at + At.Database, db, true);
    copyBytes(block, start, slots, at + At.Key, length > KEY_BYTES ? END_BYTES : length);
    if (length > KEY_BYTES)
      copyBytes(block, start + length - END_BYTES, slots, at + At.Key + END_BYTES, END_BYTES);
  }

  isOfKey(slot: number, db: number, { block, start, length }: Slice, hash: number): boolean {
    const { slots } = this;
    const at = slot * SLOT_BYTES;
    if (this.hashAt(slot) !== hash || this.databaseAt(slot) !== db) return false;
    if (slots.getInt32(at + At.KeyLength, true) !== length) return false;
    if (length <= KEY_BYTES) return equalBytes(block, start, slots, at + At.Key, length);
    return (
      equalBytes(block, start, slots, at + At.Key, END_BYTES) &&
      equalBytes(block, start + length - END_BYTES, slots, at + At.Key + END_BYTES, END_BYTES)
    );
  }

  hashAt(slot: number): number {
    return this.slots.getInt32(slot * SLOT_BYTES + At.Hash, true);
  }

  databaseAt(slot: number): number {
    return this.slots.getInt32(slot * SLOT_BYTES + At.Database, true);
  }

  extentAt(slot: number): Extent {
    return this.slots.getUint8(slot * SLOT_BYTES + At.Extent);
  }

  setEvent(slot: number, cause: Cause, extent: Extent, time: number): void {
    const { slots } = this;
    const at = slot * SLOT_BYTES;
    slots.setFloat64(at + At.Time, time, true);
    slots.setUint8(at + At.Cause, cause);
    slots.setUint8(at + At.Extent, extent);
  }

  setAgent(slot: number, commandId: number, actor: Actor | undefined): void {
    this.slots.setUint16(slot * SLOT_BYTES + At.Command, commandId, true);
    if (this.actors[slot] !== actor) this.actors[slot] = actor;
  }

  setStamp(slot: number, stamp: number): void {
    this.slots.setFloat64(slot * SLOT_BYTES + At.Stamp, stamp, true);
  }

  /** `start` has as much of the name as is kept. */
  setMember(slot: number, start: Block, length: number): void {
    const at = slot * MEMBER_SLOT_BYTES;
    if (at >= this.members.size) this.members = enlarged(this.members, this.capacity * MEMBER_SLOT_BYTES);
    this.members.setInt32(at, length, true);
    copyBytes(start, 0, this.members, at + MEMBER_LENGTH_BYTES, Math.min(length, MAX_MEMBER_BYTES));
  }

  read(slot: number): Removal {
    const { slots } = this;
    const at = slot * SLOT_BYTES;
    const extent = this.extentAt(slot);
    return {
      cause: slots.getUint8(at + At.Cause),
      extent,
      time: slots.getFloat64(at + At.Time, true),
      stamp: slots.getFloat64(at + At.Stamp, true),
      commandId: slots.getUint16(at + At.Command, true),
      actor: this.actors[slot],
      member: extent & Extent.Named ? this.memberAt(slot) : undefined,
    };
  }

  private memberAt(slot: number): Removal['member'] {
    const at = slot * MEMBER_SLOT_BYTES;
    const length = this.members.getInt32(at, true);
    return {
      start: new Slice(this.members, at + MEMBER_LENGTH_BYTES, Math.min(length, MAX_MEMBER_BYTES)),
      length,
    };
  }

  private makeRoom(): void {
    if (this.capacity === RING_SLOTS) {
      this.next = 0;
      return;
    }
    this.capacity = Math.min(Math.max(FIRST_SLOTS, this.capacity * GROWTH), RING_SLOTS);
    this.slots = enlarged(this.slots, this.capacity * SLOT_BYTES);
    while (this.actors.length < this.capacity) this.actors.push(undefined);
  }
}

function enlarged(old: Block, bytes: number): Block {
  const block = new Block(Buffer.alloc(bytes));
  block.bytes.set(old.bytes);
  return block;
}
