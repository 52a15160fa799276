import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import { StreamEvent } from '../events';
import { StreamId } from '../id';
import { atMostAdded } from '../progress';
import { STREAM } from '../type';
import { readEnd, readId, readStart } from './ids';
import { replyWithEntries } from './replies';

export const xlen: Handler = ({ db, reply }, args) => reply.integer(db.read(args.key(1), STREAM)?.size ?? 0);

function ranger(isReversed: boolean): Handler {
  return ({ db, reply }, args) => {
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
  };
}

export const xrange = ranger(false);
export const xrevrange = ranger(true);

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

export const xsetid: Handler = ({ db, reply }, args) => {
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
};
