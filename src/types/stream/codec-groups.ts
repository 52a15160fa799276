// A group is its position, its pending entries, and its consumers, each with the IDs of those that are its own.
// From format 5, the IDs of the released entries follow in their order.

import { Slice } from '../../base/bytes/slice';
import { ensure, repeat, STEP_ELEMENTS, type Steps } from '../../store/rdb/format';
import type { RdbReader } from '../../store/rdb/reader';
import type { RdbWriter } from '../../store/rdb/writer';
import { type Format, idOf, readId, readSigned, writeId } from './codec-numbers';
import type { Consumer } from './consumer';
import type { Group } from './group';
import { ID_BYTES, StreamId } from './id';
import type { IdTable } from './id-table';
import { describePending, type Pending } from './pending';
import { QUEUED_ID_AT } from './pending-queue';
import { countThrough } from './progress';
import { NOBODY, type Roster } from './roster';
import type { Stream } from './stream';

const DAMAGED = "a stream's consumer group is damaged";

/** Compaction may move anything between steps, so the writers take ways to open their subjects afresh. */
export function* writeGroups(out: RdbWriter, stream: Stream, format: Format): Steps {
  for (const serial of writeCount(out, stream.roster)) {
    const open = (): Group => stream.groupAt(serial);
    yield* writeGroup(out, open);
    if (format < 5) continue;
    out.length(open().releasedCount);
    yield* writeRecords(out, () => open().openReleased(), QUEUED_ID_AT);
  }
}

/** Returns the serials to write after it. */
function writeCount(out: RdbWriter, roster: Roster): number[] {
  out.length(roster.size);
  return roster.serialsToSave;
}

function* writeGroup(out: RdbWriter, open: () => Group): Steps {
  const { name, lastId, entriesRead, pendingCount } = open();
  out.string(name);
  writeId(out, lastId);
  out.length(entriesRead);
  out.length(pendingCount);
  yield* writeRecords(
    out,
    () => open().openPending(),
    0,
    (table) => {
      const { deliveredAt, deliveries } = describePending(table);
      out.int64(deliveredAt);
      out.length(deliveries);
    },
  );
  for (const serial of writeCount(out, open().roster))
    yield* writeConsumer(out, () => open().consumerAt(serial));
}

function writeConsumer(out: RdbWriter, open: () => Consumer): Steps {
  const { name, seenAt, activeAt, pendingCount } = open();
  out.string(name);
  out.int64(seenAt);
  out.int64(activeAt);
  out.length(pendingCount);
  return writeRecords(out, () => open().openPendingIds(), 0);
}

/** Writes each record's ID, and whatever follows it. It yields at least once. */
function* writeRecords(
  out: RdbWriter,
  open: () => IdTable,
  idAt: number,
  writeRest?: (table: IdTable) => void,
): Steps {
  for (let from: StreamId | undefined = StreamId.MIN; from; yield) {
    const table = open();
    let isThere = table.first(from);
    for (let count = 0; isThere && count < STEP_ELEMENTS; count++, isThere = table.next()) {
      out.raw(new Slice(table.block, table.at + idAt, ID_BYTES));
      writeRest?.(table);
    }
    from = isThere ? table.id : undefined;
  }
}

export function* readGroups(input: RdbReader, stream: Stream, format: Format): Steps {
  for (let left = input.count(); left > 0; left--) yield* readGroup(input, stream, format);
}

/** Nothing moves a value that is being read. It yields at least once. */
function* readGroup(input: RdbReader, stream: Stream, format: Format): Steps {
  const name = input.string();
  const lastId = readId(input);
  ensure(!stream.group(name), DAMAGED);
  const group = stream.addGroup(name, lastId, format >= 2 ? readSigned(input) : countThrough(stream, lastId));
  let unowned = input.count();
  yield* repeat(unowned, () => {
    group.assign(idOf(input.raw(ID_BYTES)), undefined, Number(input.int64()), input.unsigned());
  });
  ensure(group.pendingCount === unowned, DAMAGED);
  const readUnowned = (): Pending => {
    const pending = group.findPending(idOf(input.raw(ID_BYTES)));
    ensure(pending?.owner === NOBODY, DAMAGED);
    unowned--;
    return pending;
  };
  yield;
  for (let left = input.count(); left > 0; left--) {
    const consumerName = input.string();
    ensure(!group.consumer(consumerName), DAMAGED);
    const consumer = group.addConsumer(consumerName, Number(input.int64()));
    consumer.activeAt = format >= 3 ? Number(input.int64()) : consumer.seenAt;
    yield* repeat(input.count(), () => {
      const { id, deliveredAt, deliveries } = readUnowned();
      group.assign(id, consumer, deliveredAt, deliveries);
    });
    yield;
  }
  yield* repeat(format >= 5 ? input.count() : 0, () => {
    const { id, deliveries } = readUnowned();
    group.release(id, deliveries);
  });
  ensure(unowned === 0, DAMAGED);
}
