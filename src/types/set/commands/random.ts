import type { Slice } from '../../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import { readSampleCount, sampleSize } from '../../../engine/shared/sampling';
import { SetEvent } from '../events';
import type { SetValue } from '../set';
import { SET } from '../type';

/** Popped members are propagated in SREMs of at most this many. */
const SREM_MEMBERS = 1024;

export const srandmember = command({
  syntax: 'SRANDMEMBER key [count]',
  summary: 'Returns members at random.',
  flags: Flag.ReadOnly | Flag.Quick,
  tips: ['nondeterministic_output'],
  run({ db, reply }, args) {
    if (args.count > 3) throw SYNTAX_ERROR;
    const count = args.count === 3 ? readSampleCount(args) : 1;
    if (db.hasDue) db.keyspace.expiry.checkMembers(db, args.key(1), undefined, false);
    const set = db.read(args.key(1), SET);
    const size = sampleSize(count, set?.liveSize ?? 0);
    if (args.count === 3) reply.array(size);
    else if (size === 0) reply.nil();
    if (size > 0) set?.sample(count, (member) => reply.bulk(member));
  },
});

function popSome({ db, reply, effects }: Client, set: SetValue, count: number): void {
  const popped: Slice[] = [];
  const show = (member: Slice): void => {
    reply.bulk(member);
    if (effects.active) popped.push(member.copy());
  };
  for (let left = count; left > 0; left--) {
    set.pop(show);
    if (popped.length === SREM_MEMBERS || (left === 1 && popped.length > 0)) {
      effects.rewrite(db, 'SREM', set.entry.key, popped.splice(0));
    }
  }
  db.changed(set, SetEvent.Spop, count);
}

function popAll({ db, reply, effects }: Client, set: SetValue): void {
  const { entry, size } = set;
  set.forEach((member) => void reply.bulk(member));
  db.changed(entry.key, SetEvent.Spop, size - 1);
  db.remove(entry);
  effects.rewrite(db, effects.deletion('lazyfree-lazy-server-del'), entry.key);
}

export const spop = command({
  syntax: 'SPOP key [count]',
  summary: 'Removes and returns members at random.',
  flags: Flag.Write | Flag.Fast,
  keys: 'RW access delete',
  tips: ['nondeterministic_output'],
  run(client, args) {
    const { db, reply } = client;
    if (args.count > 3) throw SYNTAX_ERROR;
    const count = args.count === 3 ? args.nonNegative(2) : undefined;
    if (db.hasDue && count !== 0) db.keyspace.expiry.checkMembers(db, args.key(1), undefined, true);
    const set = db.write(args.key(1), SET);
    if (count === undefined) return set ? popSome(client, set, 1) : reply.nil();
    reply.set(Math.min(count, set?.size ?? 0));
    if (!set || count === 0) return;
    if (count < set.size) popSome(client, set, count);
    else popAll(client, set);
  },
});
