import type { Slice } from '../../../base/bytes/slice';
import { wrongArity } from '../../../base/errors';
import { command, Flag } from '../../../engine/command';
import {
  countMembers,
  readMembers,
  writeMembers,
  writeToRemove,
} from '../../../engine/shared/members/lookup';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { HashEvent } from '../events';
import { HASH } from '../type';
import { reportPairs } from './report';

/** Returns how many of the fields are new. */
function setFields(db: Database, args: Args): number {
  if (args.count % 2 !== 0) throw wrongArity(args.text(0).toLowerCase());
  const hash = writeMembers(db, HASH, args, 2, args.count, 2) ?? db.create(args.key(1), HASH);
  let added = 0;
  for (let i = 2; i < args.count; i += 2) if (hash.set(args.bytes(i), args.bytes(i + 1))) added++;
  reportPairs(db, args, HashEvent.Hset);
  return added;
}

export const hset = command({
  syntax: 'HSET key field value [field value ...]',
  summary: 'Sets fields of a hash, removing their deadlines.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run: ({ db, reply }, args) => reply.integer(setFields(db, args)),
});

export const hmset = command({
  syntax: 'HMSET key field value [field value ...]',
  summary: 'An old form of HSET that replies OK.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run({ db, reply }, args) {
    setFields(db, args);
    reply.ok();
  },
});

export const hsetnx = command({
  syntax: 'HSETNX key field value',
  summary: 'Sets a field, if it does not exist.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW insert',
  run({ db, reply }, args) {
    const hash = writeMembers(db, HASH, args, 2, 3) ?? db.create(args.key(1), HASH);
    if (hash.has(args.bytes(2))) return reply.integer(0);
    hash.set(args.bytes(2), args.bytes(3));
    reportPairs(db, args, HashEvent.Hset);
    reply.integer(1);
  },
});

export const hget = command({
  syntax: 'HGET key field',
  summary: 'Returns the value of a field.',
  flags: Flag.ReadOnly | Flag.Fast,
  run: ({ db, reply }, args) => reply.bulkOrNil(readMembers(db, HASH, args, 2)?.get(args.bytes(2))),
});

export const hmget = command({
  syntax: 'HMGET key field [field ...]',
  summary: 'Returns the values of several fields.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args) {
    const hash = readMembers(db, HASH, args, 2);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.bulkOrNil(hash?.get(args.bytes(i)));
  },
});

export const hexists = command({
  syntax: 'HEXISTS key field',
  summary: 'Tells whether a field exists.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.flag(readMembers(db, HASH, args, 2)?.has(args.bytes(2)) ?? false),
});

export const hstrlen = command({
  syntax: 'HSTRLEN key field',
  summary: "Returns the length of a field's value.",
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) =>
    reply.integer(readMembers(db, HASH, args, 2)?.get(args.bytes(2))?.length ?? 0),
});

export const hlen = command({
  syntax: 'HLEN key',
  summary: 'Returns the number of fields.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.integer(countMembers(db, db.read(args.key(1), HASH))),
});

export const hdel = command({
  syntax: 'HDEL key field [field ...]',
  summary: 'Removes fields from a hash.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
  run({ db, reply }, args) {
    const hash = writeToRemove(db, HASH, args);
    if (!hash) return reply.integer(0);
    const removed: Slice[] = [];
    for (let i = 2; i < args.count; i++) if (hash.delete(args.bytes(i))) removed.push(args.bytes(i));
    if (removed.length > 0) db.changed(hash, HashEvent.Hdel, removed.length, removed);
    reply.integer(removed.length);
  },
});
