// A command that names members opens its key through these, which first remove any of those members that are due.
// The key is the first argument, and the members are every `step`th word from `from` up to `to`.

import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { Value, ValueType } from '../../../store/entries/value-type';

export function readMembers<View extends Value>(
  db: Database,
  type: ValueType<View>,
  args: Args,
  from: number,
  to: number = args.count,
): View | undefined {
  if (db.hasDue) db.keyspace.expiry.checkMembers(db, args.key(1), args.range(from, to), false);
  return db.read(args.key(1), type);
}

export function writeMembers<View extends Value>(
  db: Database,
  type: ValueType<View>,
  args: Args,
  from: number,
  to: number = args.count,
  step = 1,
): View | undefined {
  if (db.hasDue) db.keyspace.expiry.checkMembers(db, args.key(1), args.range(from, to, step), true);
  return db.write(args.key(1), type);
}
