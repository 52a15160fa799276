import type { Slice } from '../../../base/bytes/slice';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import type { ScoreVisitor } from '../sorted-set';
import { Tally } from '../tally';
import { SORTED_SET } from '../type';

/** Puts a sorted set in the key's place, with the `count` distinct members that `list` gives in any order. */
export function storeMembers(
  db: Database,
  key: Slice,
  event: KeyEvent,
  count: number,
  list: (add: ScoreVisitor) => void,
): void {
  db.replace(key, SORTED_SET, event, (target) => {
    Tally.borrow(db.table.storage, (tally) => {
      tally.reserve(count);
      target.expect(count);
      list((name, score) => tally.add(name, target.admit(name, score)));
      tally.sort();
      target.fill(tally);
    });
  });
}
