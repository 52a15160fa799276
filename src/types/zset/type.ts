import { formatDouble } from '../../base/numbers/double';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { Digest } from '../../store/entries/digest';
import type { Entry } from '../../store/entries/entry';
import type { ValueType } from '../../store/entries/value-type';
import { tableOf } from '../../store/key-table';
import { SORTED_SET_CODEC } from './codec';
import { ExpiringMembers } from './deadlines/expiring-members';
import { PartlyDueSet } from './deadlines/partly-due-set';
import { SortedSetEvent } from './events';
import { DEADLINES } from './flags';
import { LEAF_HEADER_BYTES } from './leaf/leaf';
import { prefetch } from './prefetching';
import { visitSlots } from './slots';
import { SortedSet } from './sorted-set';

function holdsDue(entry: Entry): boolean {
  const table = tableOf(entry);
  const { dueThrough } = entry.storage;
  return table.memberDeadlines.earliest <= dueThrough && table.memberDeadlineOf(entry) <= dueThrough;
}

export const SORTED_SET: ValueType<SortedSet> = {
  code: 3,
  name: 'zset',
  emptyBytes: LEAF_HEADER_BYTES,
  open: (entry) =>
    entry.flags & DEADLINES && holdsDue(entry) ? new PartlyDueSet(entry) : new SortedSet(entry),
  codec: SORTED_SET_CODEC,
  visitSlots,
  prefetch,
  members: {
    open: (entry) => new ExpiringMembers(entry),
    event: SortedSetEvent.Zexpired,
    scheduled: SortedSetEvent.Zexpire,
    command: 'ZREM',
  },
  digest({ entry, deadlines }, digest) {
    new SortedSet(entry).forEach((name, score) => {
      const member = new Digest().mix(name).mix(formatDouble(score));
      const deadline = deadlines?.of(name) ?? NO_DEADLINE;
      digest.add(deadline === NO_DEADLINE ? member : member.mix(String(deadline)));
    });
  },
};
