import type { Slice } from '../../../base/bytes/slice';
import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR, wrongArity } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import { command, type Declared, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { MAX_ENTRY_BYTES } from '../entry-log';
import { StreamEvent } from '../events';
import { StreamId } from '../id';
import { Pairs } from '../pairs';
import { atMostAdded } from '../progress';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { dashIn, isSign, readEnd, readId, readIds, readStart, Sign } from './ids';
import { replyWithEntries, replyWithId } from './replies';
import { TRIM_SYNTAX, WriteOptions } from './write-options';

const ZERO_ID = new ReplyError('ERR The ID specified in XADD must be greater than 0-0');
const ID_TOO_SMALL = new ReplyError(
  'ERR The ID specified in XADD is equal or smaller than the target stream top item',
);
const EXHAUSTED = new ReplyError(
  'ERR The stream has exhausted the last possible ID, unable to add more items',
);
const OVERFLOW = new ReplyError('ERR increment or decrement would overflow');
const TOO_LARGE = new ReplyError('ERR Elements are too large to be stored');

/** A whole ID, the milliseconds of "ms-*", or undefined for "*". */
type RequestedId = StreamId | Int64 | undefined;

function readRequestedId(text: Slice): RequestedId {
  if (isSign(text, Sign.Star)) return undefined;
  const dash = dashIn(text);
  return dash === text.length - 2 && text.part(dash).is('-*') ? readId(text.part(0, dash)).ms : readId(text);
}

function chooseId(stream: Stream, requested: RequestedId, now: number): StreamId {
  const automatic = stream.nextId(now);
  if (!automatic) throw EXHAUSTED;
  if (stream.isCountFull) throw OVERFLOW;
  if (requested === undefined) return automatic;
  const { lastId } = stream;
  if (requested === lastId.ms && lastId.next?.ms === requested) return lastId.next;
  const id = requested instanceof StreamId ? requested : StreamId.of(requested, 0);
  if (id.compare(lastId) <= 0) throw ID_TOO_SMALL;
  return id;
}

export const xadd = command({
  syntax: `XADD key [NOMKSTREAM] [${TRIM_SYNTAX}] <* | id> field value [field value ...]`,
  summary: 'Appends an entry to a stream, and optionally trims the stream.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  tips: ['nondeterministic_output'],
  run(client, args) {
    const { db, reply, effects } = client;
    const key = args.key(1);
    const options = new WriteOptions(args, true);
    const requested = options.end < args.count ? readRequestedId(args.bytes(options.end)) : undefined;
    const trims = options.check(client);
    const firstField = options.end + 1;
    if (firstField >= args.count || (args.count - firstField) % 2 !== 0) throw wrongArity('xadd');
    if (requested instanceof StreamId && requested.isZero) throw ZERO_ID;
    const pairs = new Pairs(args.items, firstField, args.count);
    if (pairs.plainBytes > MAX_ENTRY_BYTES) throw TOO_LARGE;
    const stream = options.createsStream ? db.writeOrCreate(key, STREAM) : db.write(key, STREAM);
    if (!stream) return reply.nil();

    const id = chooseId(stream, requested, db.keyspace.now);
    stream.appendPairs(id, pairs);
    db.changed(key, StreamEvent.Xadd);
    const hasTrimmed = trims && stream.trim(options) > 0;
    if (hasTrimmed) db.changed(key, StreamEvent.Xtrim, 0);
    replyWithId(reply, id);
    if (!effects.active) return;
    const words = args.range(firstField);
    if (hasTrimmed) effects.rewrite(db, 'XADD', key, 'MAXLEN', '=', stream.size, id, words);
    else effects.rewrite(db, 'XADD', key, id, words);
  },
});

export const xtrim = command({
  syntax: `XTRIM key ${TRIM_SYNTAX}`,
  summary: 'Removes the oldest entries of a stream.',
  flags: Flag.Write | Flag.Quick,
  keys: 'RW delete',
  tips: ['nondeterministic_output'],
  run(client, args) {
    const { db, reply, effects } = client;
    const trim = new WriteOptions(args, false);
    trim.checkTrim(client);
    const stream = db.write(args.key(1), STREAM);
    const removed = stream?.trim(trim) ?? 0;
    reply.integer(removed);
    if (!stream || removed === 0) return;
    db.changed(args.key(1), StreamEvent.Xtrim, removed);
    effects.rewrite(db, 'XTRIM', args.key(1), 'MAXLEN', '=', stream.size);
  },
});

export const xdel = command({
  syntax: 'XDEL key id [id ...]',
  summary: 'Removes entries from a stream.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
  run({ db, reply }, args) {
    const stream = db.write(args.key(1), STREAM);
    if (!stream) return reply.integer(0);
    let removed = 0;
    for (const id of readIds(args, 2)) if (stream.delete(id)) removed++;
    if (removed > 0) db.changed(args.key(1), StreamEvent.Xdel, removed);
    reply.integer(removed);
  },
});

export const xlen = command({
  syntax: 'XLEN key',
  summary: 'Returns the number of entries in a stream.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.integer(db.read(args.key(1), STREAM)?.size ?? 0),
});

function ranger(syntax: string, summary: string, isReversed: boolean): Declared {
  return command({
    syntax: `${syntax} [COUNT count]`,
    summary,
    flags: Flag.ReadOnly | Flag.Quick,
    run({ db, reply }, args) {
      const low = readStart(args.bytes(isReversed ? 3 : 2));
      const high = readEnd(args.bytes(isReversed ? 2 : 3));
      let limit = Infinity;
      for (let i = 4; i < args.count; i += 2) {
        if (!args.is(i, 'COUNT')) throw SYNTAX_ERROR;
        limit = args.integer(i + 1);
      }
      const stream = db.read(args.key(1), STREAM);
      if (!stream) reply.array(0);
      else if (limit <= 0) reply.nilArray();
      else replyWithEntries(reply, stream.entries(low, high, isReversed), limit);
    },
  });
}

export const xrange = ranger('XRANGE key start end', 'Returns the entries between two IDs.', false);
export const xrevrange = ranger(
  'XREVRANGE key end start',
  'Returns the entries between two IDs, newest first.',
  true,
);

function smallerThan(subject: string, bound: string): ReplyError {
  return new ReplyError(`ERR The ${subject} specified in XSETID is smaller than ${bound}`);
}

function readHistory(args: Args, lastId: StreamId): { entriesAdded?: Int64; maxDeletedId: StreamId } {
  let entriesAdded: Int64 | undefined;
  let maxDeletedId = StreamId.MIN;
  for (let i = 3; i < args.count; i += 2) {
    if (args.is(i, 'ENTRIESADDED')) {
      entriesAdded = args.int64(i + 1);
      if (entriesAdded < 0) throw new ReplyError('ERR entries_added must be positive');
    } else if (args.is(i, 'MAXDELETEDID')) {
      maxDeletedId = readId(args.bytes(i + 1));
      if (lastId.compare(maxDeletedId) < 0) throw smallerThan('ID', 'the provided max_deleted_entry_id');
    } else throw SYNTAX_ERROR;
  }
  return { entriesAdded, maxDeletedId };
}

export const xsetid = command({
  syntax: 'XSETID key last-id [ENTRIESADDED entries-added] [MAXDELETEDID max-deleted-id]',
  summary: "Sets a stream's last ID and the counters behind its groups' lag.",
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run({ db, reply }, args) {
    const lastId = readId(args.bytes(2));
    const { entriesAdded, maxDeletedId } = readHistory(args, lastId);
    const stream = db.write(args.key(1), STREAM);
    if (!stream) throw NO_SUCH_KEY;
    if (lastId.compare(stream.maxDeletedId) < 0) throw smallerThan('ID', 'current max_deleted_entry_id');
    if (lastId.compare(stream.topId) < 0) throw smallerThan('ID', 'the target stream top item');
    if (entriesAdded !== undefined && entriesAdded < stream.size) {
      throw smallerThan('entries_added', 'the target stream length');
    }
    stream.lastId = lastId;
    stream.entriesAdded = entriesAdded ?? stream.entriesAdded;
    for (const serial of stream.roster.serials) {
      const group = stream.groupAt(serial);
      group.entriesRead = atMostAdded(stream, group.entriesRead);
    }
    if (!maxDeletedId.isZero) stream.maxDeletedId = maxDeletedId;
    db.changed(args.key(1), StreamEvent.Xsetid);
    reply.ok();
  },
});
