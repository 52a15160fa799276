import type { Slice } from '../../base/bytes/slice';
import type { Entry } from '../entries/entry';
import { countDue, recordsStart } from './bucket';
import type { Members } from './members';
import { nameAt, recordEnd } from './record';

/** Visits the members that are due, in no order, at a cost that follows their number. */
export function forEachDueName({ directory, entry }: Members, visit: (name: Slice) => void): void {
  const { dueThrough, memory } = entry.storage;
  const visitBucket = (bucket: Entry): void => {
    let at = recordsStart(bucket);
    for (let left = countDue(bucket, dueThrough); left > 0; left--, at = recordEnd(bucket.block, at)) {
      visit(nameAt(memory, bucket.block, at));
    }
  };
  if (!directory) return visitBucket(entry);
  directory.tournament?.forEachDue(dueThrough, (index) => visitBucket(directory.open(index)));
}
