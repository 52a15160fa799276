import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { EntryCursor } from '../entry-cursor';
import type { Group } from '../group';
import { StreamId } from '../id';
import { idleMs } from '../pending';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { deliverAgain, deliverIdle, deliverNew, nextClaimable } from './delivering';
import { isSign, readId, Sign } from './ids';
import { Membership, noSuchKeyOrGroup } from './membership';
import { NO_CLAIM, ReadRequest } from './read-request';
import { replyWithEntry } from './replies';
import { Results } from './results';

const ONLY_FOR_GROUPS = new ReplyError(
  'ERR The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.',
);

function notForGroups(id: Slice): ReplyError {
  return new ReplyError(
    `ERR The ${id} ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer by specifying a proper ID, or use the > ID to get new messages. The ${id} ID would just return an empty result set.`,
  );
}

/** A cursor that stands at the first entry above the ID, if there is one. */
function firstAfter(stream: Stream | undefined, id: StreamId): EntryCursor | undefined {
  if (!stream || id.compare(stream.lastId) >= 0) return undefined;
  const cursor = stream.entries(id.next);
  return cursor.next() ? cursor : undefined;
}

function readPosition(word: Slice, stream: Stream | undefined): StreamId {
  if (isSign(word, Sign.Dollar)) return stream?.lastId ?? StreamId.MIN;
  if (isSign(word, Sign.Plus)) return stream?.topId.previous ?? StreamId.MIN;
  if (isSign(word, Sign.Greater)) throw ONLY_FOR_GROUPS;
  return readId(word);
}

export const xread: Handler = (client, args) => {
  const { db, reply } = client;
  const request = new ReadRequest(args, db.keyspace.now, false);
  const { firstKey, keyCount, until } = request;
  const results = new Results(reply, request);
  const positions = new Array<StreamId>(keyCount);
  let hasRoom = true;
  for (let i = 0; i < keyCount; i++) {
    const key = args.key(firstKey + i);
    const stream = db.read(key, STREAM);
    positions[i] = readPosition(args.bytes(firstKey + keyCount + i), stream);
    hasRoom &&= results.hasRoomFor(key);
    const cursor = hasRoom ? firstAfter(stream, positions[i]) : undefined;
    if (!cursor) continue;
    results.openStream(key);
    do replyWithEntry(reply, cursor);
    while (results.addEntry() && cursor.next());
    results.closeStream();
  }
  if (results.streams > 0 || until === undefined || !client.mayBlock) return results.close();

  // When the command runs again, "$" must still mean what it does now.
  const firstId = firstKey + keyCount;
  const ids = args
    .range(firstId)
    .map((word, i) => (isSign(word, Sign.Dollar) ? positions[i].toString() : word));
  const again = Args.of([...args.range(0, firstId), ...ids]);
  client.blocking.waitForKeys(client, again, { keys: args.range(firstKey, firstId), type: STREAM, until });
};

/** Undefined for ">", which asks for entries that nobody in the group has been given. */
function readHistoryPosition(word: Slice): StreamId | undefined {
  if (isSign(word, Sign.Greater)) return undefined;
  if (isSign(word, Sign.Dollar) || isSign(word, Sign.Plus)) throw notForGroups(word);
  const id = readId(word);
  // Redis spells ">" as the highest ID, so that ID means the same.
  return id.next && id;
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

/** Returns when the stream may have something to claim, if it has nothing now; or else Infinity. */
function serve(client: Client, results: Results, request: ReadRequest, source: Source, name: Slice): number {
  const { stream, group, after } = source;
  const { minIdleMs } = request;
  const { now } = client.db.keyspace;
  const oldest = after || minIdleMs === NO_CLAIM ? undefined : nextClaimable(stream, group);
  const idle = oldest && idleMs(oldest.pending, now) >= minIdleMs ? oldest : undefined;
  const cursor = after ? undefined : firstAfter(stream, group.lastId);
  const willClaim = idle !== undefined || (cursor !== undefined && request.needsAcknowledgement);
  const member = new Membership(client, stream, group, name, willClaim);
  if (!after && !idle && !cursor) return oldest ? oldest.pending.deliveredAt + minIdleMs : Infinity;
  results.openStream(stream.entry.key);
  if (after) deliverAgain(client, results, member, after);
  const hasRoom = !idle || deliverIdle(client, results, member, idle, minIdleMs);
  if (cursor && hasRoom) deliverNew(client, results, member, cursor, request);
  results.closeStream();
  return Infinity;
}

export const xreadgroup: Handler = (client, args) => {
  const { db, reply } = client;
  const request = new ReadRequest(args, db.keyspace.now, true);
  const { firstKey, keyCount, groupIndex, until } = request;
  const sources = openSources(db, args, request);
  const results = new Results(reply, request);
  let claimableAt = Infinity;
  for (let i = 0; i < keyCount && results.hasRoomFor(args.key(firstKey + i)); i++)
    claimableAt = Math.min(
      claimableAt,
      serve(client, results, request, sources[i], args.bytes(groupIndex + 1)),
    );
  if (results.streams > 0 || until === undefined || !client.mayBlock) return results.close();
  const keys = args.range(firstKey, firstKey + keyCount);
  const retryAt = request.minIdleMs === NO_CLAIM ? undefined : claimableAt;
  client.blocking.waitForKeys(client, args, { keys, type: STREAM, until, wakeOnLoss: true, retryAt });
};
