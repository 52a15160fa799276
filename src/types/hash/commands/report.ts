import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';

/** Reports the write of a command of the form `key field value [field value ...]`. */
export function reportPairs(db: Database, args: Args, event: KeyEvent): void {
  const fields = db.wantsMembers ? args.range(2, args.count, 2) : undefined;
  db.changed(args.key(1), event, (args.count >>> 1) - 1, fields);
}
