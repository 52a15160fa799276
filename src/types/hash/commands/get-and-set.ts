import { ReplyError, wrongArity } from '../../../base/errors';
import { INT32_MAX } from '../../../base/numbers/int64';
import { command, Flag } from '../../../engine/command';
import { TIME_OPTIONS, timeFormAt } from '../../../engine/shared/deadlines';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { HashEvent } from '../events';
import { HASH } from '../type';
import { DeadlineChange } from './field-lifetime';
import { FIELD_LIST, readFieldDeadline, readFieldList } from './field-list';
import { writeHash } from './lookup';

const TWO_LIFETIMES = new ReplyError(
  'ERR Only one of EX, PX, EXAT, PXAT or KEEPTTL arguments can be specified',
);
const TWO_CONDITIONS = new ReplyError('ERR Only one of FXX or FNX arguments can be specified');
const BAD_COUNT = new ReplyError('ERR invalid number of fields');
const NO_TIME = new ReplyError('ERR missing expire time');
const NO_FIELDS = new ReplyError('ERR missing FIELDS argument');

export const hgetdel = command({
  syntax: `HGETDEL key ${FIELD_LIST}`,
  summary: 'Returns the values of fields, and removes the fields.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access delete',
  run({ db, reply, effects }, args) {
    let hash = db.write(args.key(1), HASH);
    const first = readFieldList(args, 2);
    if (db.hasDue) hash = writeHash(db, args, first);

    reply.array(args.count - first);
    const removed = args.range(first).filter((field) => {
      reply.bulkOrNil(hash?.get(field));
      return hash?.delete(field);
    });
    if (!hash || removed.length === 0) return;
    db.changed(hash, HashEvent.Hdel, removed.length, removed);
    effects.rewrite(db, 'HDEL', args.key(1), args.range(first));
  },
});

export const hgetex = command({
  syntax: `HGETEX key [${TIME_OPTIONS} | PERSIST] ${FIELD_LIST}`,
  summary: 'Returns the values of fields, and sets or removes their deadlines.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access update',
  run(client, args) {
    const { db, reply } = client;
    let hash = db.write(args.key(1), HASH);
    const form = timeFormAt(args, 2);
    const persists = args.is(2, 'PERSIST');
    const deadline = form ? readFieldDeadline(args, 3, form, db.keyspace.now) : NO_DEADLINE;
    const first = readFieldList(args, form ? 4 : persists ? 3 : 2);
    if (db.hasDue) hash = writeHash(db, args, first);

    const change = hash && new DeadlineChange(client, hash, deadline);
    reply.array(args.count - first);
    for (const field of args.range(first)) {
      const value = hash?.get(field);
      reply.bulkOrNil(value);
      if (value && (form || (persists && hash?.deadlineOf(field) !== NO_DEADLINE))) change?.apply(field);
    }
    change?.finish();
  },
});

interface SetOptions {
  condition: 'none exist' | 'all exist' | undefined;
  deadline: number | 'keep';
  firstField: number;
}

function readSetOptions(args: Args, { now, replaying }: Database['keyspace']): SetOptions {
  const options: SetOptions = { condition: undefined, deadline: NO_DEADLINE, firstField: 0 };
  for (let i = 2; i < args.count; i++) {
    const form = timeFormAt(args, i);
    if (args.is(i, 'FIELDS')) {
      options.firstField = i + 2;
      if (options.firstField + 2 > args.count) throw wrongArity('hsetex');
      if (args.integerBetween(i + 1, 1, INT32_MAX, BAD_COUNT) * 2 !== args.count - i - 2)
        throw wrongArity('hsetex');
      return options;
    }
    if (form || args.is(i, 'KEEPTTL')) {
      // Valkey lets an option be repeated, and passes that on.
      if (options.deadline !== NO_DEADLINE && !replaying) throw TWO_LIFETIMES;
      if (form && ++i === args.count) throw NO_TIME;
      options.deadline = form ? readFieldDeadline(args, i, form, now) : 'keep';
    } else if (args.is(i, 'FNX') || args.is(i, 'FXX')) {
      if (options.condition && !replaying) throw TWO_CONDITIONS;
      options.condition = args.is(i, 'FNX') ? 'none exist' : 'all exist';
    } else throw new ReplyError(`ERR unknown argument: ${args.text(i)}`);
  }
  throw NO_FIELDS;
}

export const hsetex = command({
  syntax: `HSETEX key [FNX | FXX] [${TIME_OPTIONS} | KEEPTTL] FIELDS numfields field value [field value ...]`,
  summary: 'Sets fields of a hash, with a deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run({ db, reply, effects }, args) {
    const key = args.key(1);
    const { condition, deadline, firstField } = readSetOptions(args, db.keyspace);
    const fields = args.range(firstField, args.count, 2);
    const existing = writeHash(db, args, firstField, args.count, 2);
    const mustExist = condition === 'all exist';
    if (condition && fields.some((field) => (existing?.has(field) ?? false) !== mustExist))
      return reply.integer(0);

    const hash = existing ?? db.create(key, HASH);
    for (let i = firstField; i < args.count; i += 2) {
      if (deadline === 'keep') hash.update(hash.find(args.bytes(i)), args.bytes(i), args.bytes(i + 1));
      else hash.set(args.bytes(i), args.bytes(i + 1), deadline);
    }
    db.changed(hash, HashEvent.Hset, fields.length, fields);
    reply.integer(1);
    if (deadline === 'keep' || deadline === NO_DEADLINE) return;
    if (db.keyspace.expiry.hasPassed(deadline)) {
      const removed = fields.filter((field) => hash.delete(field));
      db.changed(hash, HashEvent.Hdel, removed.length, removed);
      effects.rewrite(db, 'HDEL', key, fields);
    } else {
      db.changed(key, HashEvent.Hexpire, 0, fields);
      effects.rewrite(db, 'HSETEX', key, 'PXAT', deadline, args.range(firstField - 2));
    }
  },
});
