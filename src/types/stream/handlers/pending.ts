import type { Slice } from '../../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import { Event } from '../../../store/events';
import { NEVER } from '../consumer';
import type { Group } from '../group';
import { StreamId } from '../id';
import { idleMs, RELEASED } from '../pending';
import { STREAM } from '../type';
import { readEnd, readId, readIds, readStart } from './ids';
import { noSuchKeyOrGroup } from './membership';
import { replyWithId, replyWithOwner, replyWithPending } from './replies';

export const xack: Handler = ({ db, reply }, args) => {
  const group = db.write(args.key(1), STREAM)?.group(args.bytes(2));
  if (!group) return reply.integer(0);
  let acknowledged = 0;
  if (args.count === 4) acknowledged = Number(group.acknowledge(readId(args.bytes(3))));
  else for (const id of readIds(args, 3)) if (group.acknowledge(id)) acknowledged++;
  db.changed(args.key(1), Event.Bookkeeping, acknowledged);
  reply.integer(acknowledged);
};

interface Query {
  readonly minIdleMs: number;
  readonly limit: number;
  readonly low: StreamId;
  readonly high: StreamId;
  readonly consumerName: Slice | undefined;
}

function readQuery(args: Args): Query {
  if (args.count < 6 || args.count > 9) throw SYNTAX_ERROR;
  const hasIdle = args.is(3, 'IDLE');
  const first = hasIdle ? 5 : 3;
  return {
    minIdleMs: hasIdle ? args.integer(4) : 0,
    limit: args.integer(first + 2),
    low: readStart(args.bytes(first)),
    high: readEnd(args.bytes(first + 1)),
    consumerName: first + 3 < args.count ? args.bytes(first + 3) : undefined,
  };
}

function replyWithSummary(reply: ReplyWriter, group: Group): void {
  const first = group.firstPending(StreamId.MIN);
  reply.array(4);
  reply.integer(group.pendingCount);
  if (!first) {
    reply.nil();
    reply.nil();
    return reply.nilArray();
  }
  replyWithId(reply, first.id);
  replyWithId(reply, group.lastPendingId as StreamId);
  const owners = group.consumers.filter((consumer) => consumer.pendingCount > 0);
  reply.array(owners.length);
  for (const { name, pendingCount } of owners) {
    reply.array(2);
    reply.bulk(name);
    reply.bulkInteger(pendingCount);
  }
}

function replyWithMatches(reply: ReplyWriter, group: Group, query: Query, now: number): void {
  const { minIdleMs, low, high, limit, consumerName } = query;
  const consumer = consumerName && group.consumer(consumerName);
  if (consumerName && !consumer) return reply.array(0);
  replyWithPending(reply, { group, consumer, low, high, limit }, (pending) => {
    if (idleMs(pending, now) < minIdleMs) return false;
    reply.array(4);
    replyWithId(reply, pending.id);
    replyWithOwner(reply, group, pending);
    reply.integer(pending.owner === RELEASED ? NEVER : idleMs(pending, now));
    reply.integer(pending.deliveries);
    return true;
  });
}

export const xpending: Handler = ({ db, reply }, args) => {
  const query = args.count === 3 ? undefined : readQuery(args);
  const group = db.read(args.key(1), STREAM)?.group(args.bytes(2));
  if (!group) throw noSuchKeyOrGroup(args.key(1), args.bytes(2));
  if (query) replyWithMatches(reply, group, query, db.keyspace.now);
  else replyWithSummary(reply, group);
};
