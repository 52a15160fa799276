import { command, Flag } from '../../../engine/command';
import { TIME_OPTIONS } from '../../../engine/shared/deadlines';
import { DeadlineChange } from '../../../engine/shared/members/deadline-change';
import { writeMembers } from '../../../engine/shared/members/lookup';
import { FIELDS, type LifetimeForm } from '../../../engine/shared/members/syntax';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { HashEvent } from '../events';
import { HASH_FIELDS } from '../fields';
import { HASH } from '../type';

const GETTING: LifetimeForm = { wordsPerMember: 1, instead: 'PERSIST' };
const SETTING: LifetimeForm = { wordsPerMember: 2, instead: 'KEEPTTL' };

export const hgetdel = command({
  syntax: `HGETDEL key ${FIELDS.list}`,
  summary: 'Returns the values of fields, and removes the fields.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access delete',
  run({ db, reply, effects }, args) {
    let hash = db.write(args.key(1), HASH);
    const first = FIELDS.readList(args);
    if (db.hasDue) hash = writeMembers(db, HASH, args, first);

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
  syntax: `HGETEX key [${TIME_OPTIONS} | PERSIST] ${FIELDS.list}`,
  summary: 'Returns the values of fields, and sets or removes their deadlines.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access update',
  run(client, args) {
    const { db, reply } = client;
    let hash = db.write(args.key(1), HASH);
    const { first, end, deadline, persists } = FIELDS.readLifetime(args, GETTING, db.keyspace);
    if (db.hasDue) hash = writeMembers(db, HASH, args, first, end);

    const change = hash && new DeadlineChange(client, HASH_FIELDS, hash, deadline);
    reply.array(end - first);
    for (const field of args.range(first, end)) {
      const value = hash?.get(field);
      reply.bulkOrNil(value);
      if (value && (persists ? hash?.deadlineOf(field) : deadline) !== NO_DEADLINE) change?.apply(field);
    }
    change?.finish();
  },
});

export const hsetex = command({
  syntax: `HSETEX key [FNX | FXX] [${TIME_OPTIONS} | KEEPTTL] FIELDS numfields field value [field value ...]`,
  summary: 'Sets fields of a hash, with a deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run(client, args) {
    const { db, reply, effects } = client;
    const key = args.key(1);
    const { first, end, deadline, keeps, mustExist } = FIELDS.readLifetime(args, SETTING, db.keyspace);
    const fields = args.range(first, end, 2);
    if (mustExist === false && db.hasDue && db.peek(key)?.typeCode === HASH.code)
      db.keyspace.expiry.makeWayFor(db, key, fields);
    const existing = writeMembers(db, HASH, args, first, end, 2);
    if (mustExist !== undefined && fields.some((field) => (existing?.has(field) ?? false) !== mustExist))
      return reply.integer(0);

    const hash = existing ?? db.create(key, HASH);
    const lapses = db.keyspace.expiry.hasPassed(deadline);
    for (let i = first; i < end; i += 2) {
      if (keeps) hash.update(hash.find(args.bytes(i)), args.bytes(i), args.bytes(i + 1));
      else hash.set(args.bytes(i), args.bytes(i + 1), lapses ? NO_DEADLINE : deadline);
    }
    db.changed(hash, HashEvent.Hset, fields.length, fields);
    reply.integer(1);
    if (deadline === NO_DEADLINE) return;
    if (lapses) {
      const change = new DeadlineChange(client, HASH_FIELDS, hash, deadline);
      for (const field of fields) if (hash.has(field)) change.apply(field);
      change.finish();
    } else {
      db.changed(key, HashEvent.Hexpire, 0, fields);
      if (effects.active) effects.rewrite(db, 'HSETEX', key, 'PXAT', deadline, args.range(first - 2, end));
    }
  },
});
