import type { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { NameMap } from '../../memory/name-map';
import type { Storage } from '../../store/entries/storage';
import type { Account, ChunkList } from './chunk-list';
import { readUint64, StreamId, UINT64_BYTES, writeUint64 } from './id';
import { IdTable } from './id-table';

/** For `Group.entriesRead`, when deletions or an arbitrary ID keep it from being known. */
export const UNKNOWN_COUNT = -1;
/** For `Consumer.activeAt`, until it has been given an entry. */
export const NEVER = -1;

// What the group's table holds for each pending entry.
const CONSUMER_AT = 0;
const DELIVERED_AT = CONSUMER_AT + 4;
const DELIVERIES_AT = DELIVERED_AT + 8;
const PAYLOAD_BYTES = DELIVERIES_AT + UINT64_BYTES;

/** A copy of what a group knows of an entry that was delivered and not acknowledged. */
export interface Pending {
  readonly id: StreamId;
  readonly consumer: Consumer;
  readonly deliveredAt: number;
  readonly deliveries: Int64;
}

export function idleMs({ deliveredAt }: Pending, now: number): number {
  return Math.max(0, now - deliveredAt);
}

export class Consumer {
  /** When it last got or claimed an entry. */
  activeAt: number = NEVER;

  constructor(
    readonly name: Slice,
    /** Stands for it in the group's table. */
    readonly serial: number,
    /** The IDs of its pending entries. Only its group changes them. */
    readonly pendingIds: IdTable,
    /** When it last tried to. */
    public seenAt: number,
  ) {}

  get pendingCount(): number {
    return this.pendingIds.size;
  }
}

/** In the order of their names, as Redis lists them. */
export function sortedByName<Item extends { readonly name: Slice }>(items: Iterable<Item>): Item[] {
  return [...items].sort((a, b) => a.name.compare(b.name));
}

/** A consumer group. Each pending entry is in the group's table and in that of exactly one consumer. */
export class Group {
  private readonly table: IdTable;
  private readonly byName: NameMap<Consumer>;
  private readonly bySerial = new Map<number, Consumer>();
  private lastSerial = 0;

  constructor(
    storage: Storage,
    private readonly account: Account,
    readonly name: Slice,
    /** The last ID that was delivered. */
    public lastId: StreamId,
    /** How many entries had been added up to `lastId`, or UNKNOWN_COUNT. */
    public entriesRead: Int64,
  ) {
    this.table = new IdTable(account, PAYLOAD_BYTES);
    this.byName = new NameMap(storage.hasher);
  }

  get consumers(): Consumer[] {
    return sortedByName(this.bySerial.values());
  }

  get consumerCount(): number {
    return this.bySerial.size;
  }

  get pendingCount(): number {
    return this.table.size;
  }

  get lastPendingId(): StreamId | undefined {
    return this.table.lastId;
  }

  get chunkLists(): ChunkList[] {
    return [this.table.chunks, ...Array.from(this.bySerial.values(), (it) => it.pendingIds.chunks)];
  }

  consumer(name: Slice): Consumer | undefined {
    return this.byName.get(name);
  }

  /** The name must be new. */
  addConsumer(name: Slice, seenAt: number, serial: number = this.freeSerial()): Consumer {
    const consumer = new Consumer(name.copy(), serial, new IdTable(this.account, 0), seenAt);
    this.byName.set(name, consumer);
    this.bySerial.set(serial, consumer);
    this.account.countNamed(name, 1);
    return consumer;
  }

  /** Its pending entries go with it. */
  removeConsumer(consumer: Consumer): void {
    for (const id of consumer.pendingIds.from(StreamId.MIN)) this.table.delete(id);
    consumer.pendingIds.chunks.dismantle(Infinity);
    this.byName.delete(consumer.name);
    this.bySerial.delete(consumer.serial);
    this.account.countNamed(consumer.name, -1);
  }

  findPending(id: StreamId): Pending | undefined {
    return this.table.find(id) ? this.describe(id) : undefined;
  }

  /** In order from an ID, of the group or of one consumer. They may be changed on the way. */
  *pending(first: StreamId = StreamId.MIN, consumer?: Consumer): Generator<Pending> {
    for (const id of (consumer?.pendingIds ?? this.table).from(first)) {
      if (consumer) this.table.find(id);
      yield this.describe(id);
    }
  }

  /** Makes the entry pending for this consumer, whether or not it was for another. */
  assign(id: StreamId, consumer: Consumer, deliveredAt: number, deliveries: Int64): void {
    const { table } = this;
    const previous = table.add(id) ? undefined : this.owner();
    const { block, payloadStart } = table;
    block.setInt32(payloadStart + CONSUMER_AT, consumer.serial, true);
    block.setFloat64(payloadStart + DELIVERED_AT, deliveredAt, true);
    writeUint64(block, payloadStart + DELIVERIES_AT, deliveries);
    if (previous === consumer) return;
    previous?.pendingIds.delete(id);
    consumer.pendingIds.add(id);
  }

  /** Returns whether the entry was pending. */
  acknowledge(id: StreamId): boolean {
    if (!this.table.find(id)) return false;
    this.owner().pendingIds.delete(id);
    this.table.removeFound();
    return true;
  }

  /** This group must have no consumers yet. */
  copyFrom(source: Group): void {
    this.table.copyFrom(source.table);
    this.lastSerial = source.lastSerial;
    for (const { name, seenAt, serial, activeAt, pendingIds } of source.bySerial.values()) {
      const copy = this.addConsumer(name, seenAt, serial);
      copy.activeAt = activeAt;
      copy.pendingIds.copyFrom(pendingIds);
    }
  }

  private freeSerial(): number {
    do this.lastSerial = (this.lastSerial + 1) | 0;
    while (this.bySerial.has(this.lastSerial));
    return this.lastSerial;
  }

  private owner(): Consumer {
    const { block, payloadStart } = this.table;
    return this.bySerial.get(block.getInt32(payloadStart + CONSUMER_AT, true)) as Consumer;
  }

  private describe(id: StreamId): Pending {
    const { block, payloadStart } = this.table;
    return {
      id,
      consumer: this.owner(),
      deliveredAt: block.getFloat64(payloadStart + DELIVERED_AT, true),
      deliveries: readUint64(block, payloadStart + DELIVERIES_AT),
    };
  }
}
