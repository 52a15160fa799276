import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import type { Handle } from '../../memory/memory';
import type { Storage } from '../../store/entries/storage';
import { readInt64 } from '../../store/rdb/reader';
import { putInt64 } from '../../store/rdb/writer';
import type { SlotWalk } from '../../store/rows/slot-walk';
import { CONSUMER_BYTES, Consumer, NEVER } from './consumer';
import { ID_BYTES, readUint64, StreamId, UINT64_BYTES, writeUint64 } from './id';
import { ID_TABLE_BYTES, IdTable, tableSize } from './id-table';
import { NOBODY, nameOf, ROSTER_BYTES, Roster, recordOf } from './roster';

/** For `Group.entriesRead`, when deletions or an arbitrary ID keep it from being known. */
export const UNKNOWN_COUNT = -1;

// A group's record, after its last ID.
const ENTRIES_READ_AT = ID_BYTES;
const PENDING_AT = ENTRIES_READ_AT + 8;
const CONSUMERS_AT = PENDING_AT + ID_TABLE_BYTES;
export const GROUP_BYTES: number = CONSUMERS_AT + ROSTER_BYTES;

// A pending entry's, after its ID.
const OWNER_AT = ID_BYTES;
const DELIVERED_AT = OWNER_AT + 4;
const DELIVERIES_AT = DELIVERED_AT + 8;
const PENDING_BYTES = DELIVERIES_AT + UINT64_BYTES;

/** A copy of what a group knows of an entry that was delivered and not acknowledged. */
export interface Pending {
  readonly id: StreamId;
  /** The serial of its consumer, or NOBODY. */
  readonly owner: number;
  readonly deliveredAt: number;
  readonly deliveries: Int64;
}

export function idleMs({ deliveredAt }: Pending, now: number): number {
  return Math.max(0, now - deliveredAt);
}

/**
 * A view of a consumer group, for one command. Each pending entry is in the group's table and in that of its owner.
 * If memory runs out, an entry is as it was.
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

  /** Makes the entry pending for this consumer or for none, whether or not it was for another. */
  assign(id: StreamId, consumer: Consumer | undefined, deliveredAt: number, deliveries: Int64): void {
    const table = this.openPending();
    const isNew = table.add(id);
    const { block, at } = table;
    const owner = consumer?.serial ?? NOBODY;
    const previous = isNew ? NOBODY : block.getInt32(at + OWNER_AT, true);
    if (previous !== owner) {
      const previousIds = this.findOwned(previous, id);
      try {
        consumer?.openPendingIds().add(id);
      } catch (error) {
        if (isNew) table.remove();
        throw error;
      }
      previousIds?.remove();
    }
    block.setInt32(at + OWNER_AT, owner, true);
    block.setFloat64(at + DELIVERED_AT, deliveredAt, true);
    writeUint64(block, at + DELIVERIES_AT, deliveries);
  }

  /** Returns whether the entry was pending. */
  acknowledge(id: StreamId): boolean {
    const table = this.openPending();
    if (!table.findToChange(id)) return false;
    this.findOwned(table.block.getInt32(table.at + OWNER_AT, true), id)?.remove();
    table.remove();
    return true;
  }

  visitSlots(walk: SlotWalk, cursor: number): number {
    const { memory } = this.storage;
    return walk.parts(2, cursor, (part, inner) => {
      if (part === 0) return this.openPending().visitSlots(walk, inner);
      return this.roster.visitSlots(walk, inner, (handle, serial, next) =>
        new Consumer(memory, handle, serial).openPendingIds().visitSlots(walk, next),
      );
    });
  }

  /** For reading; see `describePending`. */
  openPending(): IdTable {
    return new IdTable(this.storage.memory, PENDING_BYTES, this.block, this.at + PENDING_AT);
  }

  /** The owner's table, ready to remove the entry from. */
  private findOwned(owner: number, id: StreamId): IdTable | undefined {
    if (owner === NOBODY) return undefined;
    const ids = this.consumerAt(owner).openPendingIds();
    ids.findToChange(id);
    return ids;
  }
}

/** The one that a view of a group's table stands at. */
export function describePending({ id, block, at }: IdTable): Pending {
  return {
    id,
    owner: block.getInt32(at + OWNER_AT, true),
    deliveredAt: block.getFloat64(at + DELIVERED_AT, true),
    deliveries: readUint64(block, at + DELIVERIES_AT),
  };
}
