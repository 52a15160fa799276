import type { Slice } from '../../../base/bytes/slice';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import type { Hash } from '../hash';

/** Reports a write to these fields, and deletes the key if that emptied it. */
export function reportFields(db: Database, hash: Hash, event: KeyEvent, fields: readonly Slice[]): void {
  db.changed(hash.entry.key, event, fields.length);
  db.notifyMembers(hash.entry.key, event, fields);
  db.removeIfSpent(hash);
}

/** The same for a command of the form `key field value [field value ...]`, with no list made unless it is needed. */
export function reportPairs(db: Database, args: Args, event: KeyEvent): void {
  db.changed(args.key(1), event, args.count / 2 - 1);
  if (db.keyspace.hooks.memberEvent.active)
    db.notifyMembers(args.key(1), event, args.range(2, args.count, 2));
}
