import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Database } from '../../../store/database';
import { Event } from '../../../store/events';
import type { EntryCursor } from '../entry-cursor';
import type { Group } from '../group';
import { StreamId } from '../id';
import { advance, oneMoreDelivery } from '../progress';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { isSign, readId, Sign } from './ids';
import { Membership, noSuchKeyOrGroup } from './membership';
import { keysAfterStreams, ReadRequest } from './read-request';
import { replyWithEntry, replyWithId } from './replies';

const STREAMS = 'STREAMS key [key ...] id [id ...]';

const ONLY_FOR_GROUPS = new ReplyError(
  'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);

function notForGroups(id: Slice): ReplyError {
  return new ReplyError(
    `ERR The ${id} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${id} ID would just return an empty result set.`,
  );
}

/** The reply: each stream that has something, with its entries. A map in RESP3, and pairs in RESP2. */
class Results {
  count = 0;
  private opened = 0;

  constructor(private readonly reply: ReplyWriter) {}

  /** The stream's entries are written next. */
  add(key: Slice): void {
    if (this.count++ === 0) this.opened = this.reply.open();
    if (this.reply.protocol === 2) this.reply.array(2);
    this.reply.bulk(key);
  }

  close(): void {
    if (this.count === 0) this.reply.nilArray();
    else this.reply.close(this.opened, this.reply.protocol === 2 ? 'array' : 'map', this.count);
  }
}

/** A cursor that stands at the first entry above the ID, if there is one. */
function firstAfter(stream: Stream | undefined, id: StreamId): EntryCursor | undefined {
  if (!stream || id.compare(stream.lastId) >= 0) return undefined;
  const cursor = stream.entries(id.next);
  return cursor.next() ? cursor : undefined;
}

/** Writes the entry that the cursor stands at and those after it. With a member, its group moves past each. */
function replyFrom(
  reply: ReplyWriter,
  cursor: EntryCursor,
  limit: number,
  member?: Membership,
  isPending = false,
): void {
  const opened = reply.open();
  let count = 0;
  do {
    replyWithEntry(reply, cursor);
    if (!member) continue;
    if (isPending) member.take(cursor.id, member.now, 1);
    advance(member.stream, member.group, cursor);
  } while (++count < limit && cursor.next());
  reply.close(opened, 'array', count);
}

function readPosition(word: Slice, stream: Stream | undefined): StreamId {
  if (isSign(word, Sign.Dollar)) return stream?.lastId ?? StreamId.MIN;
  if (isSign(word, Sign.Plus)) return stream?.topId.previous ?? StreamId.MIN;
  if (isSign(word, Sign.Greater)) throw ONLY_FOR_GROUPS;
  return readId(word);
}

export const xread = command({
  syntax: `XREAD [COUNT count] [BLOCK milliseconds] ${STREAMS}`,
  summary: 'Returns the entries after given IDs, and can wait for some.',
  flags: Flag.ReadOnly | Flag.Blocking | Flag.Quick,
  ...keysAfterStreams(1),
  run(client, args) {
    const { db, reply } = client;
    const request = new ReadRequest(args, db.keyspace.now, false);
    const { firstKey, keyCount, limit, until } = request;
    const results = new Results(reply);
    const positions = new Array<StreamId>(keyCount);
    for (let i = 0; i < keyCount; i++) {
      const stream = db.read(args.key(firstKey + i), STREAM);
      positions[i] = readPosition(args.bytes(firstKey + keyCount + i), stream);
      const cursor = firstAfter(stream, positions[i]);
      if (!cursor) continue;
      results.add(args.key(firstKey + i));
      replyFrom(reply, cursor, limit);
    }
    if (results.count > 0 || until === undefined || !client.mayBlock) return results.close();

    // When the command runs again, "$" must still mean what it does now.
    const firstId = firstKey + keyCount;
    const ids = args
      .range(firstId)
      .map((word, i) => (isSign(word, Sign.Dollar) ? positions[i].toString() : word));
    const again = Args.of([...args.range(0, firstId), ...ids]);
    client.blocking.waitForKeys(client, again, { keys: args.range(firstKey, firstId), type: STREAM, until });
  },
});

/** Undefined for ">", which asks for entries that nobody in the group has been given. */
function readHistoryPosition(word: Slice): StreamId | undefined {
  if (isSign(word, Sign.Greater)) return undefined;
  if (isSign(word, Sign.Dollar) || isSign(word, Sign.Plus)) throw notForGroups(word);
  const id = readId(word);
  // Redis spells ">" as the highest ID, so that ID means the same.
  return id.next && id;
}

function deliverNew(client: Client, member: Membership, cursor: EntryCursor, request: ReadRequest): void {
  replyFrom(client.reply, cursor, request.limit, member, request.needsAcknowledgement);
  if (request.needsAcknowledgement) member.consumer.activeAt = member.now;
  client.db.changed(member.stream.entry.key, Event.Bookkeeping);
  if (client.effects.active) member.propagatePosition();
}

function deliverAgain(reply: ReplyWriter, member: Membership, after: StreamId, limit: number): void {
  const { stream, group, consumer, now } = member;
  const opened = reply.open();
  let count = 0;
  for (let pending = group.firstPending(after.next, consumer); pending && count < limit; count++) {
    const { id, deliveries } = pending;
    const cursor = stream.find(id);
    if (cursor) {
      replyWithEntry(reply, cursor);
      member.take(id, now, oneMoreDelivery(deliveries));
    } else {
      reply.array(2);
      replyWithId(reply, id);
      reply.nilArray();
    }
    pending = group.firstPending(id.next, consumer);
  }
  reply.close(opened, 'array', count);
}

interface Source {
  readonly stream: Stream;
  readonly group: Group;
  readonly after: StreamId | undefined;
}

/** All are checked before any is read. */
function openSources(db: Database, args: Args, { firstKey, keyCount, groupIndex }: ReadRequest): Source[] {
  const name = args.bytes(groupIndex);
  const sources = new Array<Source>(keyCount);
  for (let i = 0; i < keyCount; i++) {
    const key = args.key(firstKey + i);
    const stream = db.write(key, STREAM);
    const group = stream?.group(name);
    if (!stream || !group) throw noSuchKeyOrGroup(key, name, ' in XREADGROUP with GROUP option');
    sources[i] = { stream, group, after: readHistoryPosition(args.bytes(firstKey + keyCount + i)) };
  }
  return sources;
}

export const xreadgroup = command({
  syntax: `XREADGROUP GROUP group consumer [COUNT count] [BLOCK milliseconds] [NOACK] ${STREAMS}`,
  summary: "Gives a consumer its group's new entries, or its own pending ones, and can wait for some.",
  flags: Flag.Write | Flag.Blocking | Flag.Quick,
  ...keysAfterStreams(4),
  run(client, args) {
    const { db, reply } = client;
    const request = new ReadRequest(args, db.keyspace.now, true);
    const { firstKey, keyCount, groupIndex, until } = request;
    const sources = openSources(db, args, request);
    const results = new Results(reply);
    for (let i = 0; i < keyCount; i++) {
      const { stream, group, after } = sources[i];
      const cursor = after ? undefined : firstAfter(stream, group.lastId);
      const willClaim = cursor !== undefined && request.needsAcknowledgement;
      const member = new Membership(client, stream, group, args.bytes(groupIndex + 1), willClaim);
      if (after || cursor) results.add(args.key(firstKey + i));
      if (after) deliverAgain(reply, member, after, request.limit);
      else if (cursor) deliverNew(client, member, cursor, request);
    }
    if (results.count > 0 || until === undefined || !client.mayBlock) return results.close();
    const keys = args.range(firstKey, firstKey + keyCount);
    client.blocking.waitForKeys(client, args, { keys, type: STREAM, until, wakeOnLoss: true });
  },
});
