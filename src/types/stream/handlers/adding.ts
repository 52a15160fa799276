import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, wrongArity } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { Event } from '../../../store/events';
import { MAX_ENTRY_BYTES } from '../entry-log';
import { StreamEvent } from '../events';
import { StreamId } from '../id';
import { contentIdOf } from '../idempotence/content-id';
import type { Sweeper } from '../idempotence/sweeper';
import { Pairs } from '../pairs';
import { Policy } from '../references';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { createStream } from './creating';
import { dashIn, isSign, readId, Sign } from './ids';
import { Message } from './message';
import { replyWithId } from './replies';
import { trimStream } from './trimming';
import { isReplayed, WriteOptions } from './write-options';

const NOT_AUTOMATIC = new ReplyError(
  'ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs',
);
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

function append({ db, reply }: Client, stream: Stream, requested: RequestedId, pairs: Pairs): StreamId {
  const id = chooseId(stream, requested, db.keyspace.now);
  stream.appendPairs(id, pairs);
  db.changed(stream.entry.key, StreamEvent.Xadd);
  replyWithId(reply, id);
  return id;
}

/** The ID that the message got before, if it did. In a replay that is for the original to say, whatever is known here. */
function earlierIdOf(client: Client, message: Message, requested: RequestedId): StreamId | undefined {
  const { known, stream } = message;
  if (!isReplayed(client)) return known;
  // Redis sends a new entry with its ID, and a duplicate as it came.
  if (!(requested instanceof StreamId)) return known ?? stream.lastId;
  return requested.compare(stream.lastId) <= 0 || known?.compare(requested) === 0 ? requested : undefined;
}

/** Returns whether the message was new. */
function appendOnce(
  client: Client,
  message: Message,
  requested: RequestedId,
  pairs: Pairs,
  words: Slice[],
): boolean {
  const { db, reply, effects } = client;
  const { stream, producerName, iid } = message;
  const { key } = stream.entry;
  const earlier = earlierIdOf(client, message, requested);
  if (earlier) {
    message.ledger.countDuplicate();
    db.changed(key, Event.Bookkeeping);
    replyWithId(reply, earlier);
    // With that ID, a copy that has forgotten the message still cannot add it again.
    effects.rewrite(db, 'XADD', key, 'IDMP', producerName, iid, earlier, words);
    return false;
  }
  message.makeRoom();
  const id = append(client, stream, requested, pairs);
  // Without IDMP, so that a copy that has yet to forget the message adds it all the same.
  effects.rewrite(db, 'XADD', key, id, words);
  message.record(id);
  return true;
}

function messageOf(
  client: Client,
  stream: Stream,
  args: Args,
  options: WriteOptions,
  sweeper: Sweeper,
): Message {
  const iid = options.iid ?? contentIdOf(stream.entry.storage, args.range(options.end + 1));
  return new Message(client, stream, options.producer as Slice, iid, sweeper);
}

export const xadd: Handler<Sweeper> = (client, args, sweeper) => {
  const { db, reply, effects } = client;
  const key = args.key(1);
  const options = new WriteOptions(args, true);
  const requested = options.end < args.count ? readRequestedId(args.bytes(options.end)) : undefined;
  if (options.producer && requested !== undefined && !isReplayed(client)) throw NOT_AUTOMATIC;
  const trims = options.check(client);
  const firstField = options.end + 1;
  if (firstField >= args.count || (args.count - firstField) % 2 !== 0) throw wrongArity('xadd');
  if (requested instanceof StreamId && requested.isZero) throw ZERO_ID;
  const pairs = new Pairs(args.items, firstField, args.count);
  if (pairs.plainBytes > MAX_ENTRY_BYTES) throw TOO_LARGE;
  const stream = db.write(key, STREAM) ?? (options.createsStream ? createStream(db, key) : undefined);
  if (!stream) return reply.nil();

  if (options.producer) {
    const message = messageOf(client, stream, args, options, sweeper);
    const isNew = appendOnce(client, message, requested, pairs, args.range(firstField));
    if (isNew && trims) trimStream(client, stream, options);
    return;
  }
  const id = append(client, stream, requested, pairs);
  // The usual trim is propagated as a part of this command.
  const isPlain = options.policy === Policy.KeepRef;
  const hasTrimmed = trims && isPlain && stream.trim(options) > 0;
  if (hasTrimmed) db.changed(key, StreamEvent.Xtrim, 0);
  if (effects.active) {
    const trim = hasTrimmed ? ['MAXLEN', '=', stream.size] : [];
    effects.rewrite(db, 'XADD', key, ...trim, id, args.range(firstField));
  }
  if (trims && !isPlain) trimStream(client, stream, options);
};
