import type { Slice } from '../../../base/bytes/slice';
import { matchesFilter } from '../../../base/glob';
import { command, Flag } from '../../../engine/command';
import { abandon } from '../../../engine/shared/abandon';
import {
  countMembers,
  readMembers,
  writeMembers,
  writeToRemove,
} from '../../../engine/shared/members/lookup';
import { readCursor, readScanOptions, replyWithPage } from '../../../engine/shared/scan';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { SetEvent } from '../events';
import { SET } from '../type';

export const sadd = command({
  syntax: 'SADD key member [member ...]',
  summary: 'Adds members to a set. Those that it has keep their deadlines.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW insert',
  run({ db, reply }, args) {
    const set = writeMembers(db, SET, args, 2) ?? db.create(args.key(1), SET);
    let added = 0;
    try {
      set.expect(args.count - 2, args.bytes(2));
      for (let i = 2; i < args.count; i++) if (set.add(args.bytes(i))) added++;
    } catch (error) {
      throw abandon(db, set, error);
    }
    if (added > 0) db.changed(args.key(1), SetEvent.Sadd, added);
    reply.integer(added);
  },
});

export const srem = command({
  syntax: 'SREM key member [member ...]',
  summary: 'Removes members from a set.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW delete',
  run({ db, reply }, args) {
    const set = writeToRemove(db, SET, args);
    if (!set) return reply.integer(0);
    let removed = 0;
    for (let i = 2; i < args.count; i++) {
      if (!set.delete(args.bytes(i))) continue;
      db.noteRemoved(args.bytes(i));
      removed++;
    }
    if (removed > 0) db.changed(set, SetEvent.Srem, removed);
    reply.integer(removed);
  },
});

export const smove = command({
  syntax: 'SMOVE source destination member',
  summary: 'Moves a member from one set to another, with its deadline.',
  flags: Flag.Write | Flag.Fast,
  keys: ['RW access delete', 'RW insert'],
  run({ db, reply }, args) {
    const [sourceKey, destinationKey, member] = [args.key(1), args.key(2), args.bytes(3)];
    const source = writeMembers(db, SET, args, 3);
    if (!source) return reply.integer(0);
    if (sourceKey.equals(destinationKey)) return reply.flag(source.has(member));
    if (db.hasDue) db.keyspace.expiry.checkMembers(db, destinationKey, [member], true);
    const existing = db.write(destinationKey, SET);
    const deadline = source.hasDeadlines ? source.deadlineOf(member) : NO_DEADLINE;
    if (deadline === undefined || !source.delete(member)) return reply.integer(0);
    db.noteRemoved(member);
    db.changed(source, SetEvent.Srem);

    const previous = (existing ?? db.create(destinationKey, SET)).put(member, deadline);
    const isNew = previous === undefined;
    if (isNew) db.changed(destinationKey, SetEvent.Sadd);
    if (deadline !== NO_DEADLINE) db.changed(destinationKey, SetEvent.Sexpire, isNew ? 0 : 1, [member]);
    else if (!isNew && previous !== NO_DEADLINE) db.changed(destinationKey, SetEvent.Spersist, 1, [member]);
    reply.integer(1);
  },
});

export const scard = command({
  syntax: 'SCARD key',
  summary: 'Returns the number of members.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.integer(countMembers(db, db.read(args.key(1), SET))),
});

export const sismember = command({
  syntax: 'SISMEMBER key member',
  summary: 'Tells whether something is a member.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.flag(readMembers(db, SET, args, 2)?.has(args.bytes(2)) ?? false),
});

export const smismember = command({
  syntax: 'SMISMEMBER key member [member ...]',
  summary: 'Tells for each of several whether it is a member.',
  flags: Flag.ReadOnly | Flag.Fast,
  run({ db, reply }, args) {
    const set = readMembers(db, SET, args, 2);
    reply.array(args.count - 2);
    for (let i = 2; i < args.count; i++) reply.flag(set?.has(args.bytes(i)) ?? false);
  },
});

export const smembers = command({
  syntax: 'SMEMBERS key',
  summary: 'Returns all members.',
  flags: Flag.ReadOnly | Flag.Quick,
  tips: ['nondeterministic_output_order'],
  run({ db, reply }, args) {
    const set = db.read(args.key(1), SET);
    reply.set(set?.liveSize ?? 0);
    set?.forEach(
      (member) => void reply.bulk(member),
      (integer) => reply.bulkInteger(integer),
    );
  },
});

export const sscan = command({
  syntax: 'SSCAN key cursor [MATCH pattern] [COUNT count]',
  summary: 'Returns the next few members of a walk over a set.',
  flags: Flag.ReadOnly,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    const cursor = readCursor(args, 2);
    const set = db.read(args.key(1), SET);
    if (!set) return replyWithPage(reply, 0, []);
    const { pattern, count } = readScanOptions(args, 3);
    const found: Slice[] = [];
    const next = set.scan(cursor, count, (member) => {
      if (matchesFilter(pattern, member)) found.push(member);
    });
    replyWithPage(reply, next, found);
  },
});
