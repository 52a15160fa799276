import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, wrongArity } from '../../../base/errors';
import { INT32_MAX, type Int64 } from '../../../base/numbers/int64';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { TIME_OPTIONS } from '../../../engine/shared/deadlines';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { Event } from '../../../store/events';
import { StringEvent } from '../events';
import { contentOf } from '../string';
import { STRING } from '../type';
import { Option, StringOptions } from './options';
import { putString, store, storeUntil } from './store';

const BAD_NUMKEYS = new ReplyError('ERR invalid numkeys value');
const TOO_FEW_PAIRS = new ReplyError('ERR wrong number of key-value pairs');

export const mget = command({
  syntax: 'MGET key [key ...]',
  summary: 'Returns the strings at several keys.',
  flags: Flag.ReadOnly | Flag.Fast,
  tips: ['request_policy:multi_shard'],
  run({ db, reply }, args) {
    reply.array(args.count - 1);
    for (let i = 1; i < args.count; i++) {
      const entry = db.readAny(args.key(i));
      if (entry?.typeCode === STRING.code) reply.bulk(contentOf(entry));
      else reply.nil();
    }
  },
});

function storePairs(db: Database, args: Args): void {
  for (let i = 1; i < args.count; i += 2) store(db, args.key(i), db.writeAny(args.key(i)), args.bytes(i + 1));
}

export const mset = command({
  syntax: 'MSET key value [key value ...]',
  summary: 'Sets several keys to strings.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'OW update',
  tips: ['request_policy:multi_shard', 'response_policy:all_succeeded'],
  run({ db, reply }, args) {
    if (args.count % 2 === 0) throw wrongArity('mset');
    storePairs(db, args);
    reply.ok();
  },
});

export const msetnx = command({
  syntax: 'MSETNX key value [key value ...]',
  summary: 'Sets several keys to strings, if none of them exists.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'OW insert',
  run({ db, reply }, args) {
    if (args.count % 2 === 0) throw wrongArity('msetnx');
    const anyExists = args.range(1, args.count, 2).some((key) => db.writeAny(key));
    if (!anyExists) storePairs(db, args);
    reply.flag(!anyExists);
  },
});

/** Unlike SET, it reports the deadline first. */
function storeOneOfMany({ db, effects }: Client, key: Slice, value: Slice, deadline: Int64): void {
  putString(db, key, db.writeAny(key), value, deadline);
  db.changed(key, Event.Expire, 0);
  db.changed(key, StringEvent.Set);
  if (effects.active) effects.rewrite(db, 'SET', key, value, 'PXAT', deadline);
}

export const msetex = command({
  syntax: `MSETEX numkeys key value [key value ...] [NX | XX] [${TIME_OPTIONS} | KEEPTTL]`,
  summary: 'Sets several keys to strings with one deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'OW update',
  tips: ['request_policy:multi_shard', 'response_policy:all_succeeded'],
  run(client, args) {
    const { db, reply } = client;
    const end = 2 + 2 * args.integerBetween(1, 1, INT32_MAX, BAD_NUMKEYS);
    if (end > args.count) throw TOO_FEW_PAIRS;
    const options = new StringOptions(args, end, Option.NX | Option.XX | Option.KeepTtl | Option.Time);
    const deadline = options.has(Option.KeepTtl) ? 'keep' : options.deadline(args, db.keyspace.now);
    const isConditional = options.has(Option.NX | Option.XX);
    if (
      isConditional &&
      args.range(2, end, 2).some((key) => options.has(db.writeAny(key) ? Option.NX : Option.XX))
    ) {
      return reply.integer(0);
    }
    for (let i = 2; i < end; i += 2) {
      const [key, value] = [args.key(i), args.bytes(i + 1)];
      if (deadline === 'keep' || deadline === NO_DEADLINE)
        storeUntil(client, key, db.writeAny(key), value, deadline);
      else storeOneOfMany(client, key, value, deadline);
    }
    reply.integer(1);
  },
});
