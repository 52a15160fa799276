// What a stream remembers in order to add each producer's message only once. An idempotent ID counts until the
// stream's duration has passed since the time in its entry's ID, or until its producer has sent too many others.

import type { Slice } from '../../../base/bytes/slice';
import { addInt64, type Int64 } from '../../../base/numbers/int64';
import { NULL } from '../../../memory/memory';
import { Entry, NO_OWNER } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { discard } from '../../../store/entries/slots';
import type { Storage } from '../../../store/entries/storage';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';
import { SlotWalk } from '../../../store/rows/slot-walk';
import type { StreamId } from '../id';
import { NOBODY, ROSTER_BYTES, Roster } from '../roster';
import { DEFAULT_IDMP_SECONDS, DEFAULT_IDMP_SIZE } from '../settings';
import { PRODUCER_BYTES, Producer } from './producer';

const SECONDS_AT = 0;
const MAX_SIZE_AT = 4;
const ADDED_AT = 8;
const DUPLICATES_AT = 16;
/** The serial that `sweep` has come to. */
const SWEPT_AT = 24;
const PRODUCERS_AT = 28;
const LEDGER_BYTES = PRODUCERS_AT + ROSTER_BYTES;

const MS_PER_SECOND = 1000;
const PRODUCERS_PER_SWEEP = 8;

/** What lasts when a ledger starts afresh. */
export interface LedgerTerms {
  readonly seconds: number;
  /** For each producer. */
  readonly maxSize: number;
  /** Over the stream's whole life, as is `duplicates`. */
  readonly added: Int64;
  readonly duplicates: Int64;
}

/** Those of a stream that has no ledger. */
export const DEFAULT_TERMS: LedgerTerms = {
  seconds: DEFAULT_IDMP_SECONDS,
  maxSize: DEFAULT_IDMP_SIZE,
  added: 0,
  duplicates: 0,
};

/** A view, for one command. */
export class Ledger implements LedgerTerms {
  constructor(readonly entry: Entry) {}

  /** With no producers. */
  static create(storage: Storage, { seconds, maxSize, added, duplicates }: LedgerTerms): Ledger {
    const entry = Entry.allocatePart(storage, NO_OWNER, LEDGER_BYTES);
    const { block, valueStart } = entry;
    entry.flags |= OWNS_SLOTS;
    block.bytes.fill(0, valueStart, valueStart + LEDGER_BYTES);
    block.setInt32(valueStart + SECONDS_AT, seconds, true);
    block.setInt32(valueStart + MAX_SIZE_AT, maxSize, true);
    const ledger = new Ledger(entry);
    ledger.setCounts(added, duplicates);
    return ledger;
  }

  get seconds(): number {
    return this.entry.block.getInt32(this.entry.valueStart + SECONDS_AT, true);
  }

  get durationMs(): number {
    return this.seconds * MS_PER_SECOND;
  }

  get maxSize(): number {
    return this.entry.block.getInt32(this.entry.valueStart + MAX_SIZE_AT, true);
  }

  get added(): Int64 {
    return readInt64(this.entry.block, this.entry.valueStart + ADDED_AT);
  }

  get duplicates(): Int64 {
    return readInt64(this.entry.block, this.entry.valueStart + DUPLICATES_AT);
  }

  get roster(): Roster {
    const { storage, block, valueStart } = this.entry;
    return new Roster(storage, block, valueStart + PRODUCERS_AT);
  }

  /** The producers and idempotent IDs that still count. */
  get tracked(): { producers: number; iids: number } {
    let [producers, iids] = [0, 0];
    for (const serial of this.roster.serials) {
      const producer = this.producerAt(serial);
      const live = producer.count - producer.countThrough(this.expiredThrough);
      producers += Math.sign(live);
      iids += live;
    }
    return { producers, iids };
  }

  setCounts(added: Int64, duplicates: Int64): void {
    putInt64(this.entry.block, this.entry.valueStart + ADDED_AT, added);
    putInt64(this.entry.block, this.entry.valueStart + DUPLICATES_AT, duplicates);
  }

  countDuplicate(): void {
    this.increment(DUPLICATES_AT);
  }

  producerAt(serial: number): Producer {
    return new Producer(this.entry.storage, this.roster.handleOf(serial));
  }

  /** Adds the producer if it is new. It has no ID that has expired. */
  openProducer(name: Slice): Producer {
    const { roster } = this;
    const serial = roster.find(name);
    const producer = this.producerAt(serial === NOBODY ? roster.add(name, PRODUCER_BYTES) : serial);
    this.expire(producer);
    return producer;
  }

  /** The producer must have made room. */
  record(producer: Producer, iid: Slice, id: StreamId): void {
    producer.add(iid, id);
    if (producer.count > this.maxSize) producer.forgetOldest(1);
    this.increment(ADDED_AT);
  }

  /** Removes a few of the producers that have nothing left, and returns whether there are more to look at. */
  sweep(): boolean {
    const { roster } = this;
    const { block, valueStart } = this.entry;
    let serial = block.getInt32(valueStart + SWEPT_AT, true);
    for (const stop = serial + PRODUCERS_PER_SWEEP; serial < Math.min(stop, roster.rowCount); serial++) {
      if (roster.handleOf(serial) === NULL) continue;
      const producer = this.producerAt(serial);
      this.expire(producer);
      if (producer.count > 0) continue;
      roster.remove(serial);
      producer.free();
    }
    const hasMore = serial < roster.rowCount;
    block.setInt32(valueStart + SWEPT_AT, hasMore ? serial : 0, true);
    return hasMore;
  }

  /** A large one is freed in the background. */
  discard(): void {
    discard(this.entry.storage, this.entry.handle, {
      visitSlots: (_entry, cursor, visit) => this.visitSlots(new SlotWalk(visit), cursor),
    });
  }

  visitSlots(walk: SlotWalk, cursor: number): number {
    return this.roster.visitSlots(walk, cursor, (handle) => {
      new Producer(this.entry.storage, handle).visitSlot(walk.visitShareable);
      return 0;
    });
  }

  /** Nothing expires in what a replica or the log replays. */
  private get expiredThrough(): number {
    return this.entry.storage.dueThrough - this.durationMs;
  }

  private expire(producer: Producer): void {
    producer.forgetOldest(producer.countThrough(this.expiredThrough));
  }

  private increment(field: number): void {
    const { block, valueStart } = this.entry;
    const count = readInt64(block, valueStart + field);
    putInt64(block, valueStart + field, addInt64(count, 1) ?? count);
  }
}
