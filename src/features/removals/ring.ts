// The latest removals, in slots of 16 bytes. Writing one allocates nothing once the ring has grown. What a run of them
// has in common, such as the time and the client, is kept once, as an occasion.
//
// A key is only ever compared, so a slot does not spell it. It has the key's hash, which is keyed with the server's
// secret, and a second one of the key and its database: 64 bits in all.

import { Block, copyBytes, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Database } from '../../store/database';
import type { Cause } from '../../store/removals';
import type { Actor } from './actors';
import { type Occasion, Occasions } from './occasions';

export const RING_SLOTS = 10_000;
export const NO_SLOT = -1;
/** Of a longer name, only this much is kept. */
export const MAX_MEMBER_BYTES = 64;
const FIRST_SLOTS = 16;
const GROWTH = 4;

/** The words of a slot. */
export enum Word {
  Hash,
  Check,
  /** The cause, the extent and the command, from the low bits up. */
  Event,
  Occasion,
  Count,
}

export const EXTENT_SHIFT = 8;
export const COMMAND_SHIFT = 16;
const BYTE = 0xff;

const MEMBER_LENGTH_BYTES = 4;
const MEMBER_SLOT_BYTES = MEMBER_LENGTH_BYTES + MAX_MEMBER_BYTES;

/** What went, as bits. */
export enum Extent {
  Members = 0,
  Key = 1 << 0,
  /** Every key of the database, too many to note one by one. */
  Database = 1 << 1,
  /** One of the members is named. */
  Named = 1 << 2,
}

export const NO_COMMAND = -1;

export function eventOf(cause: Cause, extent: Extent, commandId: number): number {
  return cause | (extent << EXTENT_SHIFT) | (commandId << COMMAND_SHIFT);
}

/** What a slot says. */
export interface Removal extends Occasion {
  readonly cause: Cause;
  readonly extent: Extent;
  readonly commandId: number;
  readonly member: { readonly start: Slice; readonly length: number } | undefined;
}

export class Ring {
  /** There is room for as many as there are slots. */
  protected readonly occasions: Occasions = new Occasions();
  private laps = 0;
  protected capacity = 0;
  protected next = 0;
  protected words = new Int32Array(0);
  /** Apart, since many servers never remove a member. */
  private members = EMPTY_BLOCK;

  /** How many removals it has ever had. */
  get count(): number {
    return this.laps * RING_SLOTS + this.next;
  }

  /** How many slots are in use. */
  get size(): number {
    return Math.min(this.count, RING_SLOTS);
  }

  /** Grows, or starts another lap. */
  protected makeRoom(): void {
    if (this.capacity === RING_SLOTS) {
      this.laps++;
      this.next = 0;
      return;
    }
    const { words } = this;
    this.capacity = Math.min(Math.max(FIRST_SLOTS, this.capacity * GROWTH), RING_SLOTS);
    this.words = new Int32Array(this.capacity * Word.Count);
    this.words.set(words);
    this.occasions.grow(this.capacity);
  }

  /** Takes a removal with an occasion of its own, and returns its slot. */
  add(
    hash: number,
    check: number,
    event: number,
    db: Database,
    stamp: number,
    actor: Actor | undefined,
  ): number {
    if (this.next === this.capacity) this.makeRoom();
    const { words, next: slot } = this;
    const at = this.next++ * Word.Count;
    words[at + Word.Hash] = hash;
    words[at + Word.Check] = check;
    words[at + Word.Event] = event;
    words[at + Word.Occasion] = slot;
    this.occasions.set(slot, db.id, db.keyspace.now, stamp, actor);
    return slot;
  }

  /** `start` has at least as much of the name as is kept. */
  setMember(slot: number, { block, start }: Slice, length: number): void {
    const at = slot * MEMBER_SLOT_BYTES;
    if (at >= this.members.size) this.growMembers();
    this.members.setInt32(at, length, true);
    copyBytes(block, start, this.members, at + MEMBER_LENGTH_BYTES, Math.min(length, MAX_MEMBER_BYTES));
  }

  /** How many removals came before the one in this slot. */
  numberAt(slot: number): number {
    return this.count - 1 - ((this.next - 1 - slot + RING_SLOTS) % RING_SLOTS);
  }

  hashAt(slot: number): number {
    return this.words[slot * Word.Count + Word.Hash];
  }

  checkAt(slot: number): number {
    return this.words[slot * Word.Count + Word.Check];
  }

  databaseAt(slot: number): number {
    return this.occasions.databaseAt(this.words[slot * Word.Count + Word.Occasion]);
  }

  causeAt(slot: number): Cause {
    return this.words[slot * Word.Count + Word.Event] & BYTE;
  }

  extentAt(slot: number): Extent {
    return (this.words[slot * Word.Count + Word.Event] >> EXTENT_SHIFT) & BYTE;
  }

  stampAt(slot: number): number {
    return this.occasions.stampAt(this.words[slot * Word.Count + Word.Occasion]);
  }

  isOfKey(slot: number, hash: number, check: number): boolean {
    return this.hashAt(slot) === hash && this.checkAt(slot) === check;
  }

  findNewest(hash: number, check: number): number {
    const { words, next, size } = this;
    for (let age = 0, slot = next - 1; age < size; age++, slot--) {
      if (slot < 0) slot = size - 1;
      if (words[slot * Word.Count + Word.Hash] === hash && this.checkAt(slot) === check) return slot;
    }
    return NO_SLOT;
  }

  /** Either may be NO_SLOT. */
  newerOf(a: number, b: number): number {
    return a === NO_SLOT || (b !== NO_SLOT && this.numberAt(b) > this.numberAt(a)) ? b : a;
  }

  /** For a slot that has its occasion to itself. */
  overwrite(slot: number, { cause, extent, commandId, member, db, time, stamp, actor }: Removal): void {
    this.words[slot * Word.Count + Word.Event] = eventOf(cause, extent, commandId);
    this.occasions.set(this.words[slot * Word.Count + Word.Occasion], db, time, stamp, actor);
    if (member) this.setMember(slot, member.start, member.length);
  }

  read(slot: number): Removal {
    return {
      cause: this.causeAt(slot),
      extent: this.extentAt(slot),
      commandId: this.words[slot * Word.Count + Word.Event] >> COMMAND_SHIFT,
      member: this.memberAt(slot),
      ...this.occasions.read(this.words[slot * Word.Count + Word.Occasion]),
    };
  }

  private memberAt(slot: number): Removal['member'] {
    if (!(this.extentAt(slot) & Extent.Named)) return undefined;
    const at = slot * MEMBER_SLOT_BYTES;
    const length = this.members.getInt32(at, true);
    return {
      start: new Slice(this.members, at + MEMBER_LENGTH_BYTES, Math.min(length, MAX_MEMBER_BYTES)),
      length,
    };
  }

  private growMembers(): void {
    const { bytes } = this.members;
    this.members = new Block(Buffer.alloc(this.capacity * MEMBER_SLOT_BYTES));
    this.members.bytes.set(bytes);
  }
}
