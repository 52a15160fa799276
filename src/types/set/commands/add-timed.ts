import type { Slice } from '../../../base/bytes/slice';
import { command, Flag } from '../../../engine/command';
import { abandon } from '../../../engine/shared/abandon';
import { TIME_OPTIONS } from '../../../engine/shared/deadlines';
import { lapseAdditions } from '../../../engine/shared/members/deadline-change';
import { writeMembers } from '../../../engine/shared/members/lookup';
import { type LifetimeForm, MEMBERS } from '../../../engine/shared/members/syntax';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { NO_VALUE } from '../../../store/members/members';
import { SetEvent } from '../events';
import { SET_MEMBERS } from '../members';
import { SET } from '../type';

const ADDING: LifetimeForm = { wordsPerMember: 1, instead: 'KEEPTTL' };

export const saddex = command({
  syntax: `SADDEX key [MNX | MXX] [${TIME_OPTIONS} | KEEPTTL] ${MEMBERS.list}`,
  summary: 'Adds members to a set, with a deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run(client, args) {
    const { db, reply, effects } = client;
    const key = args.key(1);
    const { first, end, deadline, keeps, mustExist } = MEMBERS.readLifetime(args, ADDING, db.keyspace);
    const members = args.range(first, end);
    const existing = writeMembers(db, SET, args, first, end);
    if (mustExist !== undefined && members.some((member) => (existing?.has(member) ?? false) !== mustExist))
      return reply.integer(0);
    if (db.keyspace.expiry.hasPassed(deadline)) {
      const additions = members.map((name) => ({ name, value: NO_VALUE, deadline }));
      return reply.flag(lapseAdditions(client, SET_MEMBERS, key, existing, additions));
    }

    const set = existing ?? db.create(key, SET);
    let changed: Slice[];
    try {
      if (!existing) set.expect(members.length, members[0]);
      changed = members.filter((member) =>
        keeps ? set.add(member) : set.put(member, deadline) !== deadline,
      );
    } catch (error) {
      throw abandon(db, set, error);
    }
    reply.flag(changed.length > 0);
    if (changed.length === 0) return;
    db.changed(key, SetEvent.Sadd, changed.length, changed);
    if (deadline === NO_DEADLINE) return;
    db.changed(key, SetEvent.Sexpire, 0, changed);
    if (effects.active) effects.rewrite(db, 'SADDEX', key, 'PXAT', deadline, args.range(first - 2, end));
  },
});
