// What a group knows of an entry that was delivered and not acknowledged: a record in its table of those.

import type { Int64 } from '../../base/numbers/int64';
import { ID_BYTES, readUint64, type StreamId, UINT64_BYTES, writeUint64 } from './id';
import type { IdTable } from './id-table';

/** The owner of an entry that XNACK has given back to its group. */
export const RELEASED = -2;

// The record, after its ID. The owner is first, for `peekFirst`.
const OWNER_AT = ID_BYTES;
const DELIVERED_AT = OWNER_AT + 4;
const TICKET_AT = DELIVERED_AT + 8;
const DELIVERIES_AT = TICKET_AT + 8;
export const PENDING_BYTES: number = DELIVERIES_AT + UINT64_BYTES;

/** A copy of a record. */
export interface Pending {
  readonly id: StreamId;
  /** The serial of its consumer, or RELEASED; or NOBODY while the group is being loaded. */
  readonly owner: number;
  readonly deliveredAt: number;
  /** Rises with each delivery and release in its group, and so orders those of one millisecond. */
  readonly ticket: number;
  readonly deliveries: Int64;
}

/** A released entry has been idle long enough for anyone. */
export function idleMs({ owner, deliveredAt }: Pending, now: number): number {
  return owner === RELEASED ? Infinity : Math.max(0, now - deliveredAt);
}

// These take a view of a group's table that stands at a record.

export function ownerAt({ block, at }: IdTable): number {
  return block.getInt32(at + OWNER_AT, true);
}

export function describePending({ id, block, at }: IdTable): Pending {
  return {
    id,
    owner: block.getInt32(at + OWNER_AT, true),
    deliveredAt: block.getFloat64(at + DELIVERED_AT, true),
    ticket: block.getFloat64(at + TICKET_AT, true),
    deliveries: readUint64(block, at + DELIVERIES_AT),
  };
}

export function writePending({ block, at }: IdTable, pending: Pending): void {
  block.setInt32(at + OWNER_AT, pending.owner, true);
  block.setFloat64(at + DELIVERED_AT, pending.deliveredAt, true);
  block.setFloat64(at + TICKET_AT, pending.ticket, true);
  writeUint64(block, at + DELIVERIES_AT, pending.deliveries);
}
