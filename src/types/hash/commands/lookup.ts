// Hash commands open their key through these, which first remove any of the named fields that are due.

import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { Hash } from '../hash';
import { HASH } from '../type';

/** The fields are every `step`th word from `from` up to `to`. */
export function readHash(db: Database, args: Args, from: number, to: number = args.count): Hash | undefined {
  if (db.hasDue) db.keyspace.expiry.checkMembers(db, args.key(1), args.range(from, to), false);
  return db.read(args.key(1), HASH);
}

export function writeHash(
  db: Database,
  args: Args,
  from: number,
  to: number = args.count,
  step = 1,
): Hash | undefined {
  if (db.hasDue) db.keyspace.expiry.checkMembers(db, args.key(1), args.range(from, to, step), true);
  return db.write(args.key(1), HASH);
}
