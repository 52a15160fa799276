// A stream is its nodes, its counters, and its groups. Format 2 (Redis 7.0) added the counters that lag is
// reckoned from, and format 3 (Redis 7.2) the time when each consumer was last active.

import { type Int64, narrow } from '../../base/numbers/int64';
import type { Codec } from '../../store/rdb/codec';
import { ensure, repeat, STEP_ELEMENTS, type Steps } from '../../store/rdb/format';
import type { RdbReader } from '../../store/rdb/reader';
import type { RdbWriter } from '../../store/rdb/writer';
import { idBytes, idOf, readNodes, writeNodes } from './codec-nodes';
import type { Group } from './group';
import { ID_BYTES, StreamId } from './id';
import { countThrough } from './progress';
import type { Stream } from './stream';

/** Redis's numbers for the forms that this type has been stored in. */
enum ObjectType {
  Stream1 = 15,
  Stream2 = 19,
  Stream3 = 21,
}

type Format = 1 | 2 | 3;

const DAMAGED_GROUP = "a stream's consumer group is damaged";

function writeId(out: RdbWriter, { ms, sequence }: StreamId): void {
  out.length(ms);
  out.length(sequence);
}

function readId(input: RdbReader): StreamId {
  return new StreamId(input.unsigned(), input.unsigned());
}

function readSigned(input: RdbReader): Int64 {
  return narrow(BigInt.asIntN(64, BigInt(input.unsigned())));
}

/** A walk starts afresh after each yield, since compaction may have moved what it stood on. */
function* walkPending<Item extends { readonly id: StreamId }>(
  walkFrom: (first: StreamId) => Iterable<Item>,
  visit: (item: Item) => void,
): Steps {
  for (let from: StreamId | undefined = StreamId.MIN; from; ) {
    const items: Iterable<Item> = walkFrom(from);
    let count = 0;
    from = undefined;
    for (const item of items) {
      if (count++ === STEP_ELEMENTS) {
        from = item.id;
        break;
      }
      visit(item);
    }
    if (from) yield;
  }
}

function* writeGroup(out: RdbWriter, group: Group): Steps {
  out.string(group.name);
  writeId(out, group.lastId);
  out.length(group.entriesRead);
  out.length(group.pendingCount);
  yield* walkPending(
    (first) => group.pending(first),
    ({ id, deliveredAt, deliveries }) => {
      out.raw(idBytes(id));
      out.int64(deliveredAt);
      out.length(deliveries);
    },
  );
  out.length(group.consumerCount);
  for (const consumer of group.consumers) {
    out.string(consumer.name);
    out.int64(consumer.seenAt);
    out.int64(consumer.activeAt);
    out.length(consumer.pendingCount);
    yield* walkPending(
      (first) => group.pending(first, consumer),
      ({ id }) => out.raw(idBytes(id)),
    );
  }
}

/** The group lists its pending entries, and then each consumer says which of them are its own. */
function* readGroup(input: RdbReader, stream: Stream, format: Format): Steps {
  const name = input.string();
  const lastId = readId(input);
  ensure(!stream.group(name), DAMAGED_GROUP);
  const group = stream.addGroup(name, lastId, format >= 2 ? readSigned(input) : countThrough(stream, lastId));
  const unowned = new Map<string, [deliveredAt: number, deliveries: Int64]>();
  yield* repeat(input.count(), () => {
    const id = input.raw(ID_BYTES).toString();
    ensure(!unowned.has(id), DAMAGED_GROUP);
    unowned.set(id, [Number(input.int64()), input.unsigned()]);
  });
  for (let left = input.count(); left > 0; left--) {
    const consumerName = input.string();
    ensure(!group.consumer(consumerName), DAMAGED_GROUP);
    const consumer = group.addConsumer(consumerName, Number(input.int64()));
    consumer.activeAt = format >= 3 ? Number(input.int64()) : consumer.seenAt;
    yield* repeat(input.count(), () => {
      const id = input.raw(ID_BYTES);
      const delivery = unowned.get(id.toString());
      ensure(delivery && unowned.delete(id.toString()), DAMAGED_GROUP);
      group.assign(idOf(id), consumer, ...delivery);
    });
  }
  ensure(unowned.size === 0, DAMAGED_GROUP);
}

function* readStream(input: RdbReader, stream: Stream, format: Format): Steps {
  yield* readNodes(input, stream);
  ensure(input.length() === stream.size, "a stream's length is not that of its entries");
  const lastId = readId(input);
  ensure(lastId.compare(stream.lastId) >= 0, "a stream's last ID is below its entries");
  stream.lastId = lastId;
  if (format >= 2) {
    readId(input); // That of the first entry.
    stream.maxDeletedId = readId(input);
    stream.entriesAdded = readSigned(input);
  }
  for (let left = input.count(); left > 0; left--) yield* readGroup(input, stream, format);
}

export const STREAM_CODEC: Codec<Stream> = {
  objectType: () => ObjectType.Stream3,

  *write(out, stream) {
    yield* writeNodes(out, stream);
    out.length(stream.size);
    for (const id of [stream.lastId, stream.firstId, stream.maxDeletedId]) writeId(out, id);
    out.length(stream.entriesAdded);
    const { groups } = stream;
    out.length(groups.length);
    for (const group of groups) yield* writeGroup(out, group);
  },

  readers: {
    [ObjectType.Stream1]: (input, stream) => readStream(input, stream, 1),
    [ObjectType.Stream2]: (input, stream) => readStream(input, stream, 2),
    [ObjectType.Stream3]: (input, stream) => readStream(input, stream, 3),
  },
};
