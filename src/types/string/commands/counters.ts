import type { Slice } from '../../../base/bytes/slice';
import { NOT_A_FLOAT, NOT_AN_INTEGER, ReplyError } from '../../../base/errors';
import { INT64_MIN, type Int64, parseInt64 } from '../../../base/numbers/int64';
import { parseLongDouble, ZERO } from '../../../base/numbers/long-double';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { addFloats, addIntegers } from '../../../engine/shared/arithmetic';
import { StringEvent } from '../events';
import { STRING } from '../type';
import { putString } from './store';

const COUNTER = { flags: Flag.Write | Flag.DenyOom | Flag.Fast, keys: 'RW access update' } as const;
const NEGATION_OVERFLOW = new ReplyError('ERR decrement would overflow');

function increment({ db, reply }: Client, key: Slice, amount: Int64): void {
  const string = db.write(key, STRING);
  const current = string ? parseInt64(string.bytes) : 0;
  if (current === undefined) throw NOT_AN_INTEGER;
  const sum = addIntegers(current, amount);
  const digits = db.keyspace.storage.digits(sum);
  if (string) string.assign(digits);
  else putString(db, key, undefined, digits);
  db.changed(key, StringEvent.Incrby);
  reply.integer(sum);
}

export const incr = command({
  syntax: 'INCR key',
  summary: 'Adds one to an integer.',
  ...COUNTER,
  run: (client, args) => increment(client, args.key(1), 1),
});

export const decr = command({
  syntax: 'DECR key',
  summary: 'Takes one from an integer.',
  ...COUNTER,
  run: (client, args) => increment(client, args.key(1), -1),
});

export const incrby = command({
  syntax: 'INCRBY key increment',
  summary: 'Adds to an integer.',
  ...COUNTER,
  run: (client, args) => increment(client, args.key(1), args.int64(2)),
});

export const decrby = command({
  syntax: 'DECRBY key decrement',
  summary: 'Takes from an integer.',
  ...COUNTER,
  run(client, args) {
    const amount = args.int64(2);
    if (amount === INT64_MIN) throw NEGATION_OVERFLOW;
    increment(client, args.key(1), -amount);
  },
});

export const incrbyfloat = command({
  syntax: 'INCRBYFLOAT key increment',
  summary: 'Adds to a decimal number.',
  ...COUNTER,
  run({ db, reply, effects }, args) {
    const key = args.key(1);
    const string = db.write(key, STRING);
    const current = string ? parseLongDouble(string.bytes) : ZERO;
    const amount = parseLongDouble(args.bytes(2));
    if (!current || !amount) throw NOT_A_FLOAT;
    const sum = addFloats(db.keyspace.storage, current, amount);
    (string ?? db.create(key, STRING)).assign(sum);
    db.changed(key, StringEvent.Incrbyfloat);
    effects.rewrite(db, 'SET', key, sum, 'KEEPTTL');
    reply.bulk(sum);
  },
});
