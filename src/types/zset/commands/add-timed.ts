import { Slice } from '../../../base/bytes/slice';
import { formatDouble } from '../../../base/numbers/double';
import { command, Flag } from '../../../engine/command';
import { TIME_OPTIONS } from '../../../engine/shared/deadlines';
import { lapseAdditions } from '../../../engine/shared/members/deadline-change';
import { writeMembers } from '../../../engine/shared/members/lookup';
import { type LifetimeForm, MEMBERS } from '../../../engine/shared/members/syntax';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import { SORTED_SET_MEMBERS } from '../members';
import { SORTED_SET } from '../type';
import { Addition, AddOption } from './addition';

const ADDING: LifetimeForm = { wordsPerMember: 2, instead: 'KEEPTTL' };

export const zaddex = command({
  syntax: `ZADDEX key [MNX | MXX] [${TIME_OPTIONS} | KEEPTTL] MEMBERS nummembers score member [score member ...]`,
  summary: 'Adds members to a sorted set, or changes their scores, with a deadline.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  // As in a heartbeat: ZADDEX key EX seconds MEMBERS 1 score member
  memberAt: 7,
  run(client, args) {
    const { db, reply, effects } = client;
    const key = args.key(1);
    const { first, end, deadline, keeps, mustExist } = MEMBERS.readLifetime(args, ADDING, db.keyspace);
    const scores: number[] = [];
    for (let i = first; i < end; i += 2) scores.push(args.double(i));
    const names = args.range(first + 1, end, 2);
    const existing = writeMembers(db, SORTED_SET, args, first + 1, end, 2);
    if (mustExist !== undefined && names.some((name) => (existing?.find(name) ?? false) !== mustExist))
      return reply.integer(0);
    if (db.keyspace.expiry.hasPassed(deadline)) {
      const additions = names.map((name, i) => ({
        name,
        value: Slice.of(formatDouble(scores[i])),
        deadline,
      }));
      return reply.flag(lapseAdditions(client, SORTED_SET_MEMBERS, key, existing, additions));
    }

    const addition = new Addition(
      db,
      key,
      existing,
      keeps ? AddOption.KeepTtl : AddOption.None,
      names.length,
    );
    for (let i = 0; i < names.length; i++) addition.add(names[i], scores[i], deadline);
    addition.finish();
    reply.flag(addition.changes > 0);
    if (deadline !== NO_DEADLINE && addition.changes > 0 && effects.active)
      effects.rewrite(db, 'ZADDEX', key, 'PXAT', deadline, args.range(first - 2, end));
  },
});
