import { Slice } from '../../../base/bytes/slice';
import { NO_SUCH_KEY } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Database } from '../../../store/database';
import { type Consumer, NEVER } from '../consumer';
import { type Group, UNKNOWN_COUNT } from '../group';
import { StreamId } from '../id';
import { DEFAULT_TERMS } from '../idempotence/ledger';
import { lagOf } from '../progress';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { requireGroup } from './membership';
import { replyWithEntries, replyWithEntry, replyWithId, replyWithOwner, replyWithPending } from './replies';

const DEFAULT_FULL_COUNT = 10;

/** Named facts. A function writes its own reply, and undefined is nil. */
type Facts = Record<string, Int64 | Slice | StreamId | (() => void) | undefined>;

function replyWithFacts(reply: ReplyWriter, facts: Facts): void {
  reply.map(Object.keys(facts).length);
  for (const [name, value] of Object.entries(facts)) {
    reply.text(name);
    if (value === undefined) reply.nil();
    else if (value instanceof Slice) reply.bulk(value);
    else if (value instanceof StreamId) replyWithId(reply, value);
    else if (typeof value === 'function') value();
    else reply.integer(value);
  }
}

function replyWithFactsOfEach<Item>(reply: ReplyWriter, items: Item[], factsOf: (item: Item) => Facts): void {
  reply.array(items.length);
  for (const item of items) replyWithFacts(reply, factsOf(item));
}

function requireStream(db: Database, args: Args): Stream {
  const stream = db.read(args.key(2), STREAM);
  if (!stream) throw NO_SUCH_KEY;
  return stream;
}

function progressOf(stream: Stream, group: Group): Facts {
  return {
    'last-delivered-id': group.lastId,
    'entries-read': group.entriesRead === UNKNOWN_COUNT ? undefined : group.entriesRead,
    lag: lagOf(stream, group),
  };
}

export const xinfoConsumers: Handler = ({ db, reply }, args) => {
  const { consumers } = requireGroup(requireStream(db, args), args.bytes(3));
  const { now } = db.keyspace;
  replyWithFactsOfEach(reply, consumers, ({ name, pendingCount, seenAt, activeAt }) => ({
    name,
    pending: pendingCount,
    idle: Math.max(0, now - seenAt),
    inactive: activeAt === NEVER ? NEVER : now - activeAt,
  }));
};

export const xinfoGroups: Handler = ({ db, reply }, args) => {
  const stream = requireStream(db, args);
  replyWithFactsOfEach(reply, stream.groups, (group) => ({
    name: group.name,
    consumers: group.roster.size,
    pending: group.pendingCount,
    ...progressOf(stream, group),
  }));
};

function idempotenceFacts({ ledger }: Stream): Facts {
  const { seconds, maxSize, added, duplicates } = ledger ?? DEFAULT_TERMS;
  const tracked = ledger?.tracked;
  return {
    'idmp-duration': seconds,
    'idmp-maxsize': maxSize,
    'pids-tracked': tracked?.producers ?? 0,
    'iids-tracked': tracked?.iids ?? 0,
    'iids-added': added,
    'iids-duplicates': duplicates,
  };
}

function briefFacts(reply: ReplyWriter, stream: Stream): Facts {
  const edge = (isLast: boolean): void => {
    const cursor = stream.entries(StreamId.MIN, StreamId.MAX, isLast);
    if (cursor.next()) replyWithEntry(reply, cursor);
    else reply.nil();
  };
  return { groups: stream.roster.size, 'first-entry': () => edge(false), 'last-entry': () => edge(true) };
}

function pendingFacts(reply: ReplyWriter, group: Group, limit: number, consumer?: Consumer): Facts {
  return {
    'pel-count': (consumer ?? group).pendingCount,
    ...(consumer ? {} : { 'nacked-count': group.releasedCount }),
    pending: () =>
      replyWithPending(
        reply,
        { group, consumer, low: StreamId.MIN, high: StreamId.MAX, limit },
        (pending) => {
          reply.array(consumer ? 3 : 4);
          replyWithId(reply, pending.id);
          if (!consumer) replyWithOwner(reply, group, pending);
          reply.integer(pending.deliveredAt);
          reply.integer(pending.deliveries);
          return true;
        },
      ),
  };
}

function fullFacts(reply: ReplyWriter, stream: Stream, limit: number): Facts {
  const groupFacts = (group: Group): Facts => ({
    name: group.name,
    ...progressOf(stream, group),
    ...pendingFacts(reply, group, limit),
    consumers: () =>
      replyWithFactsOfEach(reply, group.consumers, (consumer) => ({
        name: consumer.name,
        'seen-time': consumer.seenAt,
        'active-time': consumer.activeAt,
        ...pendingFacts(reply, group, limit, consumer),
      })),
  });
  return {
    entries: () => replyWithEntries(reply, stream.entries(), limit),
    groups: () => replyWithFactsOfEach(reply, stream.groups, groupFacts),
  };
}

/** How many of each thing FULL lists. */
function readFullLimit(args: Args): number {
  const hasCount = args.count === 6 && args.is(4, 'COUNT');
  if (!args.is(3, 'FULL') || (args.count > 4 && !hasCount)) throw subcommandSyntaxError(args);
  const count = hasCount ? args.integer(5) : DEFAULT_FULL_COUNT;
  return count < 0 ? DEFAULT_FULL_COUNT : count || Infinity;
}

export const xinfoStream: Handler = ({ db, reply }, args) => {
  const stream = requireStream(db, args);
  replyWithFacts(reply, {
    length: stream.size,
    // The nodes are listed in an array, which has nothing besides them to count.
    'radix-tree-keys': stream.nodeCount,
    'radix-tree-nodes': stream.nodeCount,
    'last-generated-id': stream.lastId,
    'max-deleted-entry-id': stream.maxDeletedId,
    'entries-added': stream.entriesAdded,
    'recorded-first-entry-id': stream.firstId,
    ...idempotenceFacts(stream),
    ...(args.count === 3 ? briefFacts(reply, stream) : fullFacts(reply, stream, readFullLimit(args))),
  });
};
