import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { ignoreShortage } from '../../base/errors';
import type { Int64 } from '../../base/numbers/int64';
import type { Handle } from '../../memory/memory';
import type { Storage } from '../../store/entries/storage';
import { readInt64 } from '../../store/rdb/reader';
import { putInt64 } from '../../store/rdb/writer';
import type { SlotWalk } from '../../store/rows/slot-walk';
import { CONSUMER_BYTES, Consumer, NEVER } from './consumer';
import { ID_BYTES, StreamId } from './id';
import { ID_TABLE_BYTES, IdTable, peekFirst, removeFirst, tableSize } from './id-table';
import { describePending, ownerAt, PENDING_BYTES, type Pending, RELEASED, writePending } from './pending';
import { enqueue, openQueue, queuedAfter, queueKeyOf } from './pending-queue';
import { NOBODY, nameOf, ROSTER_BYTES, Roster, recordOf } from './roster';

/** For `Group.entriesRead`, when deletions or an arbitrary ID keep it from being known. */
export const UNKNOWN_COUNT = -1;

// A group's record, after its last ID.
const ENTRIES_READ_AT = ID_BYTES;
const NEXT_TICKET_AT = ENTRIES_READ_AT + 8;
const PENDING_AT = NEXT_TICKET_AT + 8;
const CONSUMERS_AT = PENDING_AT + ID_TABLE_BYTES;
const BY_TIME_AT = CONSUMERS_AT + ROSTER_BYTES;
const RELEASED_AT = BY_TIME_AT + ID_TABLE_BYTES;
export const GROUP_BYTES: number = RELEASED_AT + ID_TABLE_BYTES;

/**
 * A view of a consumer group, for one command. Each pending entry is in the group's table, and is listed either by
 * its consumer or in the queue of released entries. If memory runs out, an entry is as it was.
 *
 * A second queue has the entries that consumers hold, by time. Only CLAIM needs it, so it is empty until then, and
 * whenever it is not empty it has them all.
 */
export class Group {
  private readonly block: Block;
  private readonly at: number;

  constructor(
    private readonly storage: Storage,
    readonly handle: Handle,
    /** Stands for it in its stream. */
    readonly serial: number,
  ) {
    this.block = storage.memory.block(handle);
    this.at = recordOf(this.block, handle);
  }

  get name(): Slice {
    return nameOf(this.block, this.handle);
  }

  /** The last ID that was delivered. */
  get lastId(): StreamId {
    return StreamId.read(this.block, this.at);
  }

  set lastId(id: StreamId) {
    id.write(this.block, this.at);
  }

  /** How many entries had been added up to `lastId`, or UNKNOWN_COUNT. */
  get entriesRead(): Int64 {
    return readInt64(this.block, this.at + ENTRIES_READ_AT);
  }

  set entriesRead(count: Int64) {
    putInt64(this.block, this.at + ENTRIES_READ_AT, count);
  }

  get roster(): Roster {
    return new Roster(this.storage, this.block, this.at + CONSUMERS_AT);
  }

  /** In the order of their names. */
  get consumers(): Consumer[] {
    return this.roster.sortedSerials.map((serial) => this.consumerAt(serial));
  }

  get pendingCount(): number {
    return tableSize(this.block, this.at + PENDING_AT);
  }

  get releasedCount(): number {
    return tableSize(this.block, this.at + RELEASED_AT);
  }

  /** Every pending entry's ticket is below this. */
  get nextTicket(): number {
    return this.block.getFloat64(this.at + NEXT_TICKET_AT, true);
  }

  get lastPendingId(): StreamId | undefined {
    const table = this.openPending();
    return table.last() ? table.id : undefined;
  }

  consumer(name: Slice): Consumer | undefined {
    const serial = this.roster.find(name);
    return serial === NOBODY ? undefined : this.consumerAt(serial);
  }

  consumerAt(serial: number): Consumer {
    return new Consumer(this.storage.memory, this.roster.handleOf(serial), serial);
  }

  /** The name must be new. */
  addConsumer(name: Slice, seenAt: number): Consumer {
    const consumer = this.consumerAt(this.roster.add(name, CONSUMER_BYTES));
    consumer.seenAt = seenAt;
    consumer.activeAt = NEVER;
    return consumer;
  }

  /** Its pending entries go with it. */
  removeConsumer(consumer: Consumer): void {
    const table = this.openPending();
    for (const ids = consumer.openPendingIds(); ids.last(); ) {
      const { id } = ids;
      table.findToChange(id);
      ids.remove();
      if (this.keepsTimes) this.retime(describePending(table), undefined);
      table.remove();
    }
    this.roster.remove(consumer.serial);
    this.storage.memory.free(consumer.handle);
  }

  findPending(id: StreamId): Pending | undefined {
    const table = this.openPending();
    return table.find(id) ? describePending(table) : undefined;
  }

  /** The first pending entry that is not below an ID, of the group or of one consumer. */
  firstPending(from: StreamId | undefined, consumer?: Consumer): Pending | undefined {
    const ids = consumer?.openPendingIds() ?? this.openPending();
    if (!from || !ids.first(from)) return undefined;
    return consumer ? this.findPending(ids.id) : describePending(ids);
  }

  /** Goes on from there in order while `visit` returns true. It must change none of them. */
  walkPending(from: StreamId, consumer: Consumer | undefined, visit: (pending: Pending) => boolean): void {
    const table = this.openPending();
    const ids = consumer?.openPendingIds() ?? table;
    for (let isThere = ids.first(from); isThere; isThere = ids.next()) {
      if (consumer) table.find(ids.id);
      if (!visit(describePending(table))) return;
    }
  }

  /**
   * The order for CLAIM: the released entries as they came, and then the others, the longest idle first. This gives
   * the first, or the one after another, which may have been claimed since.
   */
  nextToClaim(after?: Pending): Pending | undefined {
    const isHeld = after !== undefined && after.owner !== RELEASED;
    let id = isHeld || this.releasedCount === 0 ? undefined : queuedAfter(this.openReleased(), after);
    if (!id && this.pendingCount > this.releasedCount) {
      if (!this.keepsTimes) this.orderByTime();
      id = queuedAfter(this.openByTime(), isHeld ? after : undefined);
    }
    return id && this.findPending(id);
  }

  /** Makes the entry pending for this consumer, whether or not it was for another. A loader may name none at first. */
  assign(id: StreamId, consumer: Consumer | undefined, deliveredAt: number, deliveries: Int64): void {
    const owner = consumer?.serial ?? NOBODY;
    this.place({ id, owner, deliveredAt, ticket: this.takeTicket(), deliveries }, consumer);
  }

  /** Makes the entry pending for no consumer, and the last of those that wait for one. */
  release(id: StreamId, deliveries: Int64): void {
    this.place({ id, owner: RELEASED, deliveredAt: 0, ticket: this.takeTicket(), deliveries }, undefined);
  }

  /** Returns whether the entry was pending. */
  acknowledge(id: StreamId): boolean {
    const { memory } = this.storage;
    const owner = peekFirst(memory, this.block, this.at + PENDING_AT, id) ?? NOBODY;
    if (owner < 0 || this.keepsTimes) return this.removePending(id);
    // The group's first is its owner's first too.
    this.consumerAt(owner).removeFirstId();
    removeFirst(memory, PENDING_BYTES, this.block, this.at + PENDING_AT);
    return true;
  }

  visitSlots(walk: SlotWalk, cursor: number): number {
    const { memory } = this.storage;
    return walk.parts(4, cursor, (part, inner) => {
      if (part === 0) return this.openPending().visitSlots(walk, inner);
      if (part === 1) return this.openReleased().visitSlots(walk, inner);
      if (part === 2) return this.openByTime().visitSlots(walk, inner);
      return this.roster.visitSlots(walk, inner, (handle, serial, next) =>
        new Consumer(memory, handle, serial).openPendingIds().visitSlots(walk, next),
      );
    });
  }

  /** For reading; see `describePending`. */
  openPending(): IdTable {
    return new IdTable(this.storage.memory, PENDING_BYTES, this.block, this.at + PENDING_AT);
  }

  /** For reading; see `openQueue`. */
  openReleased(): IdTable {
    return openQueue(this.storage.memory, this.block, this.at + RELEASED_AT);
  }

  private openByTime(): IdTable {
    return openQueue(this.storage.memory, this.block, this.at + BY_TIME_AT);
  }

  private get keepsTimes(): boolean {
    return tableSize(this.block, this.at + BY_TIME_AT) > 0;
  }

  private takeTicket(): number {
    const ticket = this.nextTicket;
    this.block.setFloat64(this.at + NEXT_TICKET_AT, ticket + 1, true);
    return ticket;
  }

  private place(pending: Pending, consumer: Consumer | undefined): void {
    const table = this.openPending();
    const previous = table.add(pending.id) ? undefined : describePending(table);
    const staysListed = consumer !== undefined && previous?.owner === pending.owner;
    try {
      // Once it has been found, taking it off its old list cannot fail.
      if (previous && !staysListed) this.findListed(previous);
      if (consumer) consumer.openPendingIds().add(pending.id);
      else if (pending.owner === RELEASED) enqueue(this.openReleased(), pending);
    } catch (error) {
      if (!previous) table.remove();
      throw error;
    }
    if (previous && !staysListed) this.findListed(previous)?.remove();
    if (this.keepsTimes) this.retime(previous, pending);
    // An entry keeps the place that its loader gave it.
    const keepsTicket = consumer !== undefined && previous?.owner === NOBODY;
    writePending(table, keepsTicket ? { ...pending, ticket: previous.ticket } : pending);
  }

  private removePending(id: StreamId): boolean {
    const table = this.openPending();
    if (!table.findToChange(id)) return false;
    const owner = ownerAt(table);
    const list = owner >= 0 ? this.findOwned(owner, id) : this.findListed(describePending(table));
    list?.remove();
    if (this.keepsTimes) this.retime(describePending(table), undefined);
    table.remove();
    return true;
  }

  /** The table that lists the entry, ready to remove it from. */
  private findListed(pending: Pending): IdTable | undefined {
    if (pending.owner === NOBODY) return undefined;
    if (pending.owner !== RELEASED) return this.findOwned(pending.owner, pending.id);
    const queue = this.openReleased();
    queue.findToChange(queueKeyOf(pending));
    return queue;
  }

  private findOwned(owner: number, id: StreamId): IdTable {
    const ids = this.consumerAt(owner).openPendingIds();
    ids.findToChange(id);
    return ids;
  }

  /** It never fails: without memory, the queue is given up until it is needed again. */
  private retime(from: Pending | undefined, to: Pending | undefined): void {
    const queue = this.openByTime();
    try {
      if (to && to.owner !== RELEASED) enqueue(queue, to);
      if (from && queue.findToChange(queueKeyOf(from))) queue.remove();
    } catch (error) {
      this.openByTime().clear();
      ignoreShortage(error);
    }
  }

  private orderByTime(): void {
    const queue = this.openByTime();
    try {
      this.walkPending(StreamId.MIN, undefined, (pending) => {
        if (pending.owner !== RELEASED) enqueue(queue, pending);
        return true;
      });
    } catch (error) {
      this.openByTime().clear();
      throw error;
    }
  }
}
