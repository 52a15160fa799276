import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { EntryCursor } from '../entry-cursor';
import { StreamId } from '../id';
import { advance, oneMoreDelivery } from '../progress';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { readId } from './ids';
import { Membership, noSuchKeyOrGroup } from './membership';
import { keysAfterStreams, ReadRequest } from './read-request';
import { replyWithEach, replyWithEntry, replyWithId } from './replies';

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

/** Writes the entry that the cursor stands at and those after it. */
function replyFrom(
  reply: ReplyWriter,
  cursor: EntryCursor,
  limit: number,
  visit?: (id: StreamId) => void,
): void {
  const opened = reply.open();
  let count = 0;
  do {
    replyWithEntry(reply, cursor);
    visit?.(cursor.id);
  } while (++count < limit && cursor.next());
  reply.close(opened, 'array', count);
}

function readPosition(word: Slice, stream: Stream | undefined): StreamId {
  if (word.is('$')) return stream?.lastId ?? StreamId.MIN;
  if (word.is('+')) return stream?.topId.previous ?? StreamId.MIN;
  if (word.is('>')) throw ONLY_FOR_GROUPS;
  return readId(word);
}

export const xread = command({
  syntax: `XREAD [COUNT count] [BLOCK milliseconds] ${STREAMS}`,
  summary: 'Returns the entries after given IDs, and can wait for some.',
  flags: Flag.ReadOnly | Flag.Blocking,
  ...keysAfterStreams(1),
  run(client, args) {
    const { db, reply } = client;
    const { keys, firstId, limit, until } = new ReadRequest(args, db.keyspace.now, false);
    const results = new Results(reply);
    const positions = keys.map((key, i) => {
      const stream = db.read(key, STREAM);
      const position = readPosition(args.bytes(firstId + i), stream);
      const cursor = firstAfter(stream, position);
      if (cursor) {
        results.add(key);
        replyFrom(reply, cursor, limit);
      }
      return position;
    });
    if (results.count > 0 || until === undefined || !client.mayBlock) return results.close();

    // When the command runs again, "$" must still mean what it does now.
    const ids = args.range(firstId).map((word, i) => (word.is('$') ? positions[i].toString() : word));
    const again = Args.of([...args.range(0, firstId), ...ids]);
    client.blocking.waitForKeys(client, again, { keys, type: STREAM, until });
  },
});

/** Undefined for ">", which asks for entries that nobody in the group has been given. */
function readHistoryPosition(word: Slice): StreamId | undefined {
  if (word.is('>')) return undefined;
  if (word.is('$') || word.is('+')) throw notForGroups(word);
  const id = readId(word);
  // Redis spells ">" as the highest ID, so that ID means the same.
  return id.next && id;
}

function deliverNew(client: Client, member: Membership, cursor: EntryCursor, request: ReadRequest): void {
  const { stream, group, consumer, now } = member;
  const { firstId } = stream;
  replyFrom(client.reply, cursor, request.limit, (id) => {
    advance(stream, group, id, firstId);
    if (request.needsAcknowledgement) member.take(id, now, 1);
  });
  if (request.needsAcknowledgement) consumer.activeAt = now;
  client.db.annotated(stream.entry.key);
  if (client.effects.active) member.propagatePosition();
}

function deliverAgain(reply: ReplyWriter, member: Membership, after: StreamId, limit: number): void {
  const { stream, group, consumer, now } = member;
  replyWithEach(reply, group.pending(after.next, consumer), limit, ({ id, deliveries }) => {
    const cursor = stream.find(id);
    if (cursor) {
      replyWithEntry(reply, cursor);
      member.take(id, now, oneMoreDelivery(deliveries));
    } else {
      reply.array(2);
      replyWithId(reply, id);
      reply.nilArray();
    }
  });
}

export const xreadgroup = command({
  syntax: `XREADGROUP GROUP group consumer [COUNT count] [BLOCK milliseconds] [NOACK] ${STREAMS}`,
  summary: "Gives a consumer its group's new entries, or its own pending ones, and can wait for some.",
  flags: Flag.Write | Flag.Blocking,
  ...keysAfterStreams(4),
  run(client, args) {
    const { db, reply } = client;
    const request = new ReadRequest(args, db.keyspace.now, true);
    const { keys, groupIndex, until } = request;
    const sources = keys.map((key, i) => {
      const stream = db.write(key, STREAM);
      const group = stream?.group(args.bytes(groupIndex));
      if (!stream || !group) {
        throw noSuchKeyOrGroup(key, args.bytes(groupIndex), ' in XREADGROUP with GROUP option');
      }
      return { key, stream, group, after: readHistoryPosition(args.bytes(request.firstId + i)) };
    });

    const results = new Results(reply);
    for (const { key, stream, group, after } of sources) {
      const cursor = after ? undefined : firstAfter(stream, group.lastId);
      const willClaim = cursor !== undefined && request.needsAcknowledgement;
      const member = new Membership(client, stream, group, args.bytes(groupIndex + 1), willClaim);
      if (after || cursor) results.add(key);
      if (after) deliverAgain(reply, member, after, request.limit);
      else if (cursor) deliverNew(client, member, cursor, request);
    }
    if (results.count > 0 || until === undefined || !client.mayBlock) return results.close();
    client.blocking.waitForKeys(client, args, { keys, type: STREAM, until, wakeOnLoss: true });
  },
});
