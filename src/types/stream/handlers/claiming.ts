import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX, type Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import { echo } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import { Event } from '../../../store/events';
import type { EntryCursor } from '../entry-cursor';
import { StreamId } from '../id';
import { idleMs } from '../pending';
import { oneMoreDelivery } from '../progress';
import { parseId, readId, readStart } from './ids';
import { Membership, openGroup } from './membership';
import { replyWithEntry, replyWithId } from './replies';

const DEFAULT_COUNT = 100;
/** XAUTOCLAIM looks at up to this many pending entries for each that it may claim. */
const ATTEMPTS_PER_CLAIM = 10;
const MAX_COUNT = INT64_MAX / 16n;

const BAD_COUNT = new ReplyError('ERR COUNT must be > 0');
const BAD_CLAIM_IDLE = invalid('min-idle-time', 'XCLAIM');
const BAD_AUTOCLAIM_IDLE = invalid('min-idle-time', 'XAUTOCLAIM');

function invalid(argument: string, commandName: string): ReplyError {
  return new ReplyError(`ERR Invalid ${argument} argument for ${commandName}`);
}

/** What becomes of a claimed entry. */
class Terms {
  /** Replies with IDs only, and does not count as a delivery. */
  isJustId = false;
  /** The number of deliveries to record, unless negative. */
  deliveries: Int64 = -1;
  isForced = false;
  lastId = StreamId.MIN;

  constructor(public deliveredAt: number) {}
}

function readTerms(args: Args, from: number, now: number): Terms {
  const terms = new Terms(now);
  const readValue = (index: number, option: string): Int64 =>
    args.int64(index, invalid(`${option} option`, 'XCLAIM'));
  for (let i = from; i < args.count; i++) {
    const hasValue = i + 1 < args.count;
    if (args.is(i, 'FORCE')) terms.isForced = true;
    else if (args.is(i, 'JUSTID')) terms.isJustId = true;
    else if (hasValue && args.is(i, 'IDLE')) terms.deliveredAt = now - Number(readValue(++i, 'IDLE'));
    else if (hasValue && args.is(i, 'TIME')) terms.deliveredAt = Number(readValue(++i, 'TIME'));
    else if (hasValue && args.is(i, 'RETRYCOUNT')) terms.deliveries = readValue(++i, 'RETRYCOUNT');
    else if (hasValue && args.is(i, 'LASTID')) terms.lastId = readId(args.bytes(++i));
    else throw new ReplyError(`ERR Unrecognized XCLAIM option '${echo(args.bytes(i), Infinity)}'`);
  }
  if (terms.deliveredAt < 0 || terms.deliveredAt > now) terms.deliveredAt = now;
  return terms;
}

function claim(member: Membership, id: StreamId, deliveriesSoFar: Int64, terms: Terms): void {
  const counted = terms.isJustId ? deliveriesSoFar : oneMoreDelivery(deliveriesSoFar);
  member.take(id, terms.deliveredAt, terms.deliveries >= 0 ? terms.deliveries : counted);
  member.consumer.activeAt = member.now;
}

function replyWithClaimed({ reply }: Client, claimed: readonly EntryCursor[], { isJustId }: Terms): void {
  reply.array(claimed.length);
  for (const cursor of claimed) {
    if (isJustId) replyWithId(reply, cursor.id);
    else replyWithEntry(reply, cursor);
  }
}

export const xclaim: Handler = (client, args) => {
  const { db } = client;
  const [stream, group] = openGroup(db, args);
  const minIdleMs = args.integer(4, BAD_CLAIM_IDLE);
  const ids: StreamId[] = [];
  for (const word of args.range(5)) {
    const id = parseId(word);
    if (!id) break;
    ids.push(id);
  }
  const terms = readTerms(args, 5 + ids.length, db.keyspace.now);

  const member = new Membership(client, stream, group, args.bytes(3));
  const claimed: EntryCursor[] = [];
  let dropped = 0;
  for (const id of ids) {
    const pending = group.findPending(id);
    const cursor = stream.find(id);
    if (pending && !cursor) {
      member.drop(id);
      dropped++;
    } else if (cursor && (pending ? idleMs(pending, member.now) >= minIdleMs : terms.isForced)) {
      claim(member, id, pending?.deliveries ?? 1, terms);
      claimed.push(cursor);
    }
  }
  const movesGroup = terms.lastId.compare(group.lastId) > 0;
  if (movesGroup) {
    group.lastId = terms.lastId;
    member.propagatePosition();
  }
  db.changed(args.key(1), Event.Bookkeeping, claimed.length + dropped || Number(movesGroup));
  if (claimed.length > 0) client.blocking.signalRetries(db, args.key(1));
  replyWithClaimed(client, claimed, terms);
};

export const xautoclaim: Handler = (client, args) => {
  const { db, reply } = client;
  const minIdleMs = args.integer(4, BAD_AUTOCLAIM_IDLE);
  const start = readStart(args.bytes(5));
  const terms = new Terms(db.keyspace.now);
  let count = DEFAULT_COUNT;
  for (let i = 6; i < args.count; i++) {
    if (args.is(i, 'COUNT')) count = args.integerBetween(++i, 1, MAX_COUNT, BAD_COUNT);
    else if (args.is(i, 'JUSTID')) terms.isJustId = true;
    else throw SYNTAX_ERROR;
  }
  const [stream, group] = openGroup(db, args);

  const member = new Membership(client, stream, group, args.bytes(3));
  const claimed: EntryCursor[] = [];
  const dropped: StreamId[] = [];
  let attempts = count * ATTEMPTS_PER_CLAIM;
  let pending = group.firstPending(start);
  while (pending && attempts-- > 0 && claimed.length + dropped.length < count) {
    const cursor = stream.find(pending.id);
    if (!cursor) {
      member.drop(pending.id);
      dropped.push(pending.id);
    } else if (idleMs(pending, member.now) >= minIdleMs) {
      claim(member, pending.id, pending.deliveries, terms);
      claimed.push(cursor);
    }
    pending = group.firstPending(pending.id.next);
  }
  db.changed(args.key(1), Event.Bookkeeping, claimed.length + dropped.length);
  reply.array(3);
  replyWithId(reply, pending?.id ?? StreamId.MIN);
  replyWithClaimed(client, claimed, terms);
  reply.array(dropped.length);
  for (const id of dropped) replyWithId(reply, id);
};
