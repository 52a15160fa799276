// Pending entries in the order in which CLAIM takes them: a table keyed by time and ticket, with their IDs.

import type { Block } from '../../base/bytes/block';
import type { Memory } from '../../memory/memory';
import { ID_BYTES, StreamId } from './id';
import { IdTable } from './id-table';
import type { Pending } from './pending';

/** Where the entry's ID is in a record. */
export const QUEUED_ID_AT: number = ID_BYTES;

export function openQueue(memory: Memory, home: Block, headerAt: number): IdTable {
  return new IdTable(memory, QUEUED_ID_AT + ID_BYTES, home, headerAt);
}

export function queueKeyOf({ deliveredAt, ticket }: Pending): StreamId {
  return StreamId.of(Math.max(0, deliveredAt), ticket);
}

export function enqueue(queue: IdTable, pending: Pending): void {
  queue.add(queueKeyOf(pending));
  pending.id.write(queue.block, queue.at + QUEUED_ID_AT);
}

/** The ID of the entry that follows one, whether or not that is still queued; or else of the first. */
export function queuedAfter(queue: IdTable, pending: Pending | undefined): StreamId | undefined {
  const from = pending ? (queueKeyOf(pending).next as StreamId) : StreamId.MIN;
  return queue.first(from) ? StreamId.read(queue.block, queue.at + QUEUED_ID_AT) : undefined;
}
