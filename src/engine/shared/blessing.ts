import type { Slice } from '../../base/bytes/slice';
import type { Client } from '../client';

export const NO_EVICT = 'NO-EVICT';

/** For a new value that was propagated as a deletion and a rebuilding, which would cost the key its blessing. */
export function propagateBlessing({ db, effects }: Client, key: Slice): void {
  const entry = db.table.blessed && db.table.find(key);
  if (entry && db.table.isBlessed(entry)) effects.rewrite(db, 'BLESS', 'SET', key, NO_EVICT);
}
