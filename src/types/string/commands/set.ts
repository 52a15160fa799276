import { command, type Declared, Flag } from '../../../engine/command';
import { EX, PX, readPositiveTime, TIME_OPTIONS, type TimeForm } from '../../../engine/shared/deadlines';
import { openAs } from '../../../store/database';
import { STRING } from '../type';
import { COMPARISONS, hasComparison, holds } from './comparison';
import { Option, StringOptions } from './options';
import { store, storeTimed, storeUntil } from './store';

const SET_OPTIONS = Option.NX | Option.XX | Option.Compare | Option.Get | Option.KeepTtl | Option.Time;

export const set = command({
  syntax: `SET key value [NX | XX | ${COMPARISONS}] [GET] [${TIME_OPTIONS} | KEEPTTL]`,
  summary: 'Sets a key to a string, whatever it held.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  keys: 'RW access update variable_flags',
  findKeys: (args) => {
    if (args.range(3).some((word) => word.is('GET'))) return [{ index: 1, use: 'RW access update' }];
    return [{ index: 1, use: hasComparison(args, 3) ? 'RW update' : 'OW update' }];
  },
  run(client, args) {
    const { db, reply } = client;
    const key = args.key(1);
    if (args.count === 3) {
      store(db, key, db.writeAny(key), args.bytes(2));
      return reply.ok();
    }
    const options = new StringOptions(args, 3, SET_OPTIONS);
    const deadline = options.deadline(args, db.keyspace.now);
    if (options.has(Option.Get)) reply.bulkOrNil(db.read(key, STRING)?.bytes);
    const existing = db.writeAny(key);
    if (options.given === Option.Time && args.is(3, 'PXAT')) {
      // This form replays as it came.
      storeTimed(db, key, existing, args.bytes(2), deadline);
      return reply.ok();
    }
    const isRefused = options.comparison
      ? !holds(options.comparison, existing && openAs(existing, STRING).entry, args.bytes(options.operandAt))
      : options.has(existing ? Option.NX : Option.XX);
    if (!isRefused)
      storeUntil(client, key, existing, args.bytes(2), options.has(Option.KeepTtl) ? 'keep' : deadline);
    if (options.has(Option.Get)) return;
    if (isRefused) reply.nil();
    else reply.ok();
  },
});

export const setnx = command({
  syntax: 'SETNX key value',
  summary: 'Sets a key to a string, if it does not exist.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'OW insert',
  run({ db, reply }, args) {
    const exists = db.writeAny(args.key(1)) !== undefined;
    if (!exists) store(db, args.key(1), undefined, args.bytes(2));
    reply.flag(!exists);
  },
});

function setWithTime(name: string, form: TimeForm): Declared {
  return command({
    syntax: `${name} key ${form.parameter} value`,
    summary: `Sets a key to a string that expires after some ${form.parameter}.`,
    flags: Flag.Write | Flag.DenyOom | Flag.Quick,
    keys: 'OW update',
    run(client, args) {
      const { db, reply } = client;
      const deadline = readPositiveTime(args, 2, form, db.keyspace.now);
      storeUntil(client, args.key(1), db.writeAny(args.key(1)), args.bytes(3), deadline);
      reply.ok();
    },
  });
}

export const setex = setWithTime('SETEX', EX);
export const psetex = setWithTime('PSETEX', PX);

export const getset = command({
  syntax: 'GETSET key value',
  summary: 'Sets a key to a string, and returns the one that it held.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW access update',
  run({ db, reply, effects }, args) {
    const key = args.key(1);
    reply.bulkOrNil(db.read(key, STRING)?.bytes);
    store(db, key, db.writeAny(key), args.bytes(2));
    effects.rewrite(db, 'set', key, args.bytes(2));
  },
});
