import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import type { Int64 } from '../../base/numbers/int64';
import type { Client } from '../../engine/client';
import type { Args } from '../../resp/args';
import type { Database } from '../../store/database';
import { Event } from '../../store/events';
import { STRING } from '../string/type';
import { HyperLogLogEvent } from './events';
import { REGISTERS } from './format';
import { HyperLogLog, toCount } from './hyperloglog';
import { limitsOf } from './settings';
import { Union } from './union';

const NO_SUCH_KEY = new ReplyError('ERR The specified key does not exist');
const NOT_SPARSE = new ReplyError('ERR HLL encoding is not sparse');

function read(db: Database, key: Slice): HyperLogLog | undefined {
  const string = db.read(key, STRING);
  return string && new HyperLogLog(string);
}

function write(db: Database, key: Slice): HyperLogLog | undefined {
  const string = db.write(key, STRING);
  return string && new HyperLogLog(string);
}

function create(db: Database, key: Slice): HyperLogLog {
  return HyperLogLog.create(db.create(key, STRING));
}

function unionOf(db: Database, keys: readonly Slice[]): Union {
  const union = new Union();
  for (const key of keys) read(db, key)?.mergeInto(union);
  return union;
}

export function pfadd({ db, reply }: Client, args: Args): void {
  const existing = write(db, args.key(1));
  const sketch = existing ?? create(db, args.key(1));
  const maxSparseBytes = limitsOf(db.keyspace.storage)['hll-sparse-max-bytes'];
  let changes = existing ? 0 : 1;
  try {
    for (let i = 2; i < args.count; i++) if (sketch.add(args.bytes(i), maxSparseBytes)) changes++;
  } finally {
    // A corrupt value can fail after some of its registers have changed.
    if (changes > 0) sketch.forgetCount();
  }
  if (changes > 0) db.changed(args.key(1), HyperLogLogEvent.Pfadd, changes);
  reply.flag(changes > 0);
}

/** The cached count is part of the string, so renewing it is a write, though one with no event. */
function countOne(db: Database, key: Slice): Int64 {
  const sketch = read(db, key);
  const cached = sketch ? sketch.cachedCount : 0;
  if (cached !== undefined) return cached;
  const count = (write(db, key) as HyperLogLog).recount();
  db.changed(key, Event.Unnamed);
  return count;
}

export function pfcount({ db, reply }: Client, args: Args): void {
  if (args.count === 2) reply.integer(countOne(db, args.key(1)));
  else reply.integer(toCount(unionOf(db, args.range(1)).estimate()));
}

export function pfmerge({ db, reply }: Client, args: Args): void {
  const union = unionOf(db, args.range(1));
  const sketch = write(db, args.key(1)) ?? create(db, args.key(1));
  sketch.adopt(union, limitsOf(db.keyspace.storage)['hll-sparse-max-bytes']);
  db.changed(args.key(1), HyperLogLogEvent.Pfadd);
  reply.ok();
}

export function pfdebug({ db, reply }: Client, args: Args): void {
  const key = args.key(2);
  const sketch = write(db, key);
  if (!sketch) throw NO_SUCH_KEY;
  if (args.is(1, 'ENCODING')) return reply.simple(sketch.isDense ? 'dense' : 'sparse');
  if (args.is(1, 'DECODE')) {
    if (sketch.isDense) throw NOT_SPARSE;
    return reply.text(sketch.describeRuns());
  }
  if (!args.is(1, 'TODENSE') && !args.is(1, 'GETREG')) {
    throw new ReplyError(`ERR Unknown PFDEBUG subcommand '${args.text(1)}'`);
  }
  const wasSparse = sketch.makeDense();
  if (wasSparse) db.changed(key, Event.Bookkeeping);
  if (args.is(1, 'TODENSE')) return reply.flag(wasSparse);
  const union = new Union();
  sketch.mergeInto(union);
  reply.array(REGISTERS);
  for (let i = 0; i < REGISTERS; i++) reply.integer(union.at(i));
}
