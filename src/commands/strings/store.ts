import type { Int64 } from '../../base/int64';
import type { Slice } from '../../base/slice';
import type { Client } from '../../engine/client';
import type { Database } from '../../keyspace/database';
import { Event } from '../../keyspace/events';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Entry } from '../../values/entry';

/** Sets a key that was opened for writing, with no deadline. */
export function store(db: Database, key: Slice, existing: Entry | undefined, value: Slice): void {
  db.setString(key, existing, value);
  db.changed(key, Event.Set);
}

export function storeTimed(
  db: Database,
  key: Slice,
  existing: Entry | undefined,
  value: Slice,
  deadline: Int64,
): void {
  db.setString(key, existing, value, deadline);
  db.changed(key, Event.Set);
  db.notify(key, Event.Expire);
}

/** Sets a key with this deadline, or keeps its old one, and propagates that in a form that needs no context. */
export function storeUntil(
  { db, effects }: Client,
  key: Slice,
  existing: Entry | undefined,
  value: Slice,
  deadline: Int64 | 'keep',
): void {
  if (deadline === 'keep') {
    db.setString(key, existing, value, existing && db.deadlineOf(existing));
    db.changed(key, Event.Set);
    effects.rewrite(db, 'SET', key, value, 'KEEPTTL');
  } else if (deadline === NO_DEADLINE) {
    store(db, key, existing, value);
    effects.rewrite(db, 'SET', key, value);
  } else {
    storeTimed(db, key, existing, value, deadline);
    if (effects.active) effects.rewrite(db, 'SET', key, value, 'PXAT', deadline);
  }
}
