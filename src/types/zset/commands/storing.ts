import type { Slice } from '../../../base/bytes/slice';
import type { Client } from '../../../engine/client';
import { expireSources } from '../../../engine/shared/members/lookup';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import type { ScoreVisitor, SortedSet } from '../sorted-set';
import { Tally } from '../tally';
import { SORTED_SET } from '../type';

/** A set or sorted set in which members have deadlines. */
export interface TimedSource {
  readonly size: number;
  forEach(visit: (name: Slice) => void): void;
  deadlineOf(name: Slice): number | undefined;
}

export function readSource(client: Client, key: Slice): SortedSet | undefined {
  expireSources(client, [key]);
  return client.db.read(key, SORTED_SET);
}

/** Gives the target's members their deadlines in the source, where those are earlier. `names` filled the target. */
export function carryDeadlines(target: SortedSet, names: Tally, source: TimedSource): void {
  const carry = (name: Slice): void => {
    const deadline = source.deadlineOf(name) ?? NO_DEADLINE;
    if (deadline === NO_DEADLINE || !target.find(name)) return;
    if (deadline < (target.deadlines?.of(name) ?? NO_DEADLINE)) target.setDeadline(name, deadline);
  };
  if (source.size < names.size) return source.forEach(carry);
  for (let rank = 0; rank < names.size; rank++) carry(names.nameAt(rank));
}

/**
 * Puts a sorted set in the key's place, with the `count` distinct members that `list` gives in any order, and with the
 * deadlines that they have in the source.
 */
export function storeMembers(
  db: Database,
  key: Slice,
  event: KeyEvent,
  source: SortedSet | undefined,
  count: number,
  list: (add: ScoreVisitor) => void,
): SortedSet | undefined {
  return db.replace(key, SORTED_SET, event, (target) => {
    Tally.borrow(db.table.storage, (tally) => {
      tally.reserve(count);
      target.expect(count);
      list((name, score) => tally.add(name, target.admit(name, score)));
      tally.sort();
      target.fill(tally);
      if (source?.deadlines) carryDeadlines(target, tally, source.deadlines.members);
    });
  });
}
