import { ReplyError } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import { subcommandSyntaxError } from '../../../engine/commands/registry';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { StreamEvent } from '../events';
import { UNKNOWN_COUNT } from '../group';
import { StreamId } from '../id';
import { atMostAdded } from '../progress';
import type { Stream } from '../stream';
import { STREAM } from '../type';
import { createStream } from './creating';
import { readBound, readId } from './ids';
import { requireGroup } from './membership';

const FIRST_OPTION = 5;

const NO_STREAM = new ReplyError(
  'ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.',
);
const GROUP_EXISTS = new ReplyError('BUSYGROUP Consumer Group name already exists');
const BAD_ENTRIES_READ = new ReplyError('ERR value for ENTRIESREAD must be positive or -1');

function requireStream(db: Database, args: Args): Stream {
  const stream = db.write(args.key(2), STREAM);
  if (!stream) throw NO_STREAM;
  return stream;
}

function readOptions(args: Args, mayCreate: boolean): { entriesRead: Int64; createsStream: boolean } {
  let entriesRead: Int64 = UNKNOWN_COUNT;
  let createsStream = false;
  for (let i = FIRST_OPTION; i < args.count; i++) {
    if (mayCreate && args.is(i, 'MKSTREAM')) createsStream = true;
    else if (args.is(i, 'ENTRIESREAD') && i + 1 < args.count) entriesRead = args.int64(++i);
    else throw subcommandSyntaxError(args);
    if (entriesRead < UNKNOWN_COUNT) throw BAD_ENTRIES_READ;
  }
  return { entriesRead, createsStream };
}

export const xgroupCreate: Handler = ({ db, reply }, args) => {
  const key = args.key(2);
  const { entriesRead, createsStream } = readOptions(args, true);
  const existing = createsStream ? db.write(key, STREAM) : requireStream(db, args);
  if (args.count > FIRST_OPTION + 3) throw subcommandSyntaxError(args);
  const lastId = args.is(4, '$') ? (existing?.lastId ?? StreamId.MIN) : readId(args.bytes(4));
  if (existing?.group(args.bytes(3))) throw GROUP_EXISTS;

  const stream = existing ?? createStream(db, key);
  stream.addGroup(args.bytes(3), lastId, atMostAdded(stream, entriesRead));
  db.changed(key, existing ? StreamEvent.XgroupCreate : StreamEvent.XgroupMkstream);
  reply.ok();
};

export const xgroupSetid: Handler = ({ db, reply, blocking }, args) => {
  const { entriesRead } = readOptions(args, false);
  const stream = requireStream(db, args);
  const group = requireGroup(stream, args.bytes(3));
  if (args.count > FIRST_OPTION + 2) throw subcommandSyntaxError(args);
  group.lastId = args.is(4, '$') ? stream.lastId : readBound(args.bytes(4));
  group.entriesRead = atMostAdded(stream, entriesRead);
  db.changed(args.key(2), StreamEvent.XgroupSetid);
  blocking.signalRetries(db, args.key(2));
  reply.ok();
};

export const xgroupDestroy: Handler = ({ db, reply, blocking }, args) => {
  const stream = requireStream(db, args);
  const group = stream.group(args.bytes(3));
  reply.flag(group !== undefined);
  if (!group) return;
  stream.removeGroup(group);
  db.changed(args.key(2), StreamEvent.XgroupDestroy);
  blocking.signal(db, args.key(2));
};

export const xgroupCreateconsumer: Handler = ({ db, reply }, args) => {
  const group = requireGroup(requireStream(db, args), args.bytes(3));
  if (group.consumer(args.bytes(4))) return reply.integer(0);
  group.addConsumer(args.bytes(4), db.keyspace.now);
  db.changed(args.key(2), StreamEvent.XgroupCreateconsumer);
  reply.integer(1);
};

export const xgroupDelconsumer: Handler = ({ db, reply }, args) => {
  const group = requireGroup(requireStream(db, args), args.bytes(3));
  const consumer = group.consumer(args.bytes(4));
  reply.integer(consumer?.pendingCount ?? 0);
  if (!consumer) return;
  group.removeConsumer(consumer);
  db.changed(args.key(2), StreamEvent.XgroupDelconsumer);
};
