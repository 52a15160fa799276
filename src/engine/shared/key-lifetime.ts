import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Entry } from '../../store/entries/entry';
import { Event } from '../../store/events';
import type { Client } from '../client';

/** Gives an entry that was opened for writing a deadline; one that has passed deletes the key. */
export function expireAt({ db, effects }: Client, entry: Entry, deadline: Int64): void {
  if (db.keyspace.expiry.hasPassed(deadline)) {
    db.keyspace.expiry.lapseKey(db, entry, deadline);
    effects.rewrite(db, effects.deletion('lazyfree-lazy-expire'), entry.key);
  } else {
    db.setDeadline(entry, deadline);
    db.changed(entry.key, Event.Expire);
    if (effects.active) effects.rewrite(db, 'PEXPIREAT', entry.key, deadline);
  }
}

/** Returns whether it had a deadline. */
export function removeDeadline({ db }: Client, entry: Entry): boolean {
  if (db.deadlineOf(entry) === NO_DEADLINE) return false;
  db.setDeadline(entry, NO_DEADLINE);
  db.changed(entry.key, Event.Persist);
  return true;
}
