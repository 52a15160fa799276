import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import { StreamEvent } from '../events';
import type { Group } from '../group';
import type { StreamId } from '../id';
import { Policy } from '../references';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { readIds } from './ids';
import { referencesOf, reportAcknowledged, trimStream } from './trimming';
import { policyOf, WriteOptions } from './write-options';

const BAD_NUMIDS = new ReplyError('ERR Number of IDs must be a positive integer');
const TOO_FEW_IDS = new ReplyError('ERR The `numids` parameter must match the number of arguments');
const NO_IDS = new ReplyError('ERR IDS option is required');

/** What XDELEX and XACKDEL reply for each ID. */
enum Outcome {
  Missing = -1,
  Deleted = 1,
  StillReferenced = 2,
}

export const xtrim: Handler = (client, args) => {
  const options = new WriteOptions(args, false);
  options.checkTrim(client);
  const stream = client.db.write(args.key(1), STREAM);
  client.reply.integer(stream ? trimStream(client, stream, options) : 0);
};

export const xdel: Handler = ({ db, reply }, args) => {
  const stream = db.write(args.key(1), STREAM);
  if (!stream) return reply.integer(0);
  let removed = 0;
  for (const id of readIds(args, 2)) if (stream.delete(id)) removed++;
  if (removed > 0) db.changed(args.key(1), StreamEvent.Xdel, removed);
  reply.integer(removed);
};

interface Deletion {
  readonly policy: Policy;
  /** The index of the first ID. */
  readonly first: number;
  readonly count: number;
}

function readDeletion(args: Args, from: number): Deletion {
  let policy: Policy | undefined;
  let first = 0;
  let count = 0;
  for (let i = from; i < args.count; i++) {
    if (args.is(i, 'IDS') && i + 1 < args.count) {
      count = args.integerBetween(i + 1, 1, INT64_MAX, BAD_NUMIDS);
      first = i + 2;
      if (first + count > args.count) throw TOO_FEW_IDS;
      i += 1 + count;
    } else {
      policy = policy ? undefined : policyOf(args.bytes(i));
      if (!policy) throw SYNTAX_ERROR;
    }
  }
  if (count === 0) throw NO_IDS;
  return { policy: policy ?? Policy.KeepRef, first, count };
}

function replyAllMissing(reply: ReplyWriter, { count }: Deletion): void {
  reply.array(count);
  for (let i = 0; i < count; i++) reply.integer(Outcome.Missing);
}

/**
 * With a group, it takes only the entries that are pending there, and those count as deleted even if they had gone.
 * It is propagated as XACK and XDEL, which any server knows.
 */
function deleteEach(client: Client, args: Args, deletion: Deletion, stream: Stream, group?: Group): void {
  const { db, reply, effects } = client;
  const { policy, first, count } = deletion;
  const ids = readIds(args, first, first + count);
  const references = referencesOf(client, stream, policy);
  const { size, entry } = stream;
  const outcomeFor = (id: StreamId): Outcome => {
    if (group) {
      if (!group.acknowledge(id)) return Outcome.Missing;
      reportAcknowledged(client, stream, group, id);
    }
    if (!references.letGo(id)) return Outcome.StillReferenced;
    if (!stream.delete(id)) return group ? Outcome.Deleted : Outcome.Missing;
    if (effects.active) effects.rewrite(db, 'XDEL', entry.key, id);
    return Outcome.Deleted;
  };
  reply.array(count);
  for (const id of ids) reply.integer(outcomeFor(id));
  if (stream.size < size) db.changed(entry.key, StreamEvent.Xdel, size - stream.size);
}

export const xdelex: Handler = (client, args) => {
  const stream = client.db.write(args.key(1), STREAM);
  const deletion = readDeletion(args, 2);
  if (stream) deleteEach(client, args, deletion, stream);
  else replyAllMissing(client.reply, deletion);
};

export const xackdel: Handler = (client, args) => {
  const stream = client.db.write(args.key(1), STREAM);
  const deletion = readDeletion(args, 3);
  const group = stream?.group(args.bytes(2));
  if (stream && group) deleteEach(client, args, deletion, stream, group);
  else replyAllMissing(client.reply, deletion);
};
