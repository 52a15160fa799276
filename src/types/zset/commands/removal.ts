import type { Client } from '../../../engine/client';
import type { KeyEvent } from '../../../store/events';
import type { SortedSet } from '../sorted-set';

/**
 * Removes a range of ranks that is not empty, and reports it. Where the same command would remove other members from
 * a log or a replica, which still count those that are hidden, it propagates the names in the command's place.
 */
export function removeRange(
  { db, effects }: Client,
  set: SortedSet,
  from: number,
  to: number,
  event: KeyEvent,
): void {
  const names = set.hidesMembers || db.wantsMembers ? set.namesBetween(from, to) : undefined;
  set.deleteRange(from, to);
  db.changed(set, event, to - from, names);
  if (names && set.hidesMembers) effects.rewrite(db, 'ZREM', set.entry.key, names);
}
