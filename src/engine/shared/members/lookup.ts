// A command that names members opens its key through these, which first remove any of those members that are due.
// The key is the first argument, and the members are every `step`th word from `from` up to `to`.

import type { Slice } from '../../../base/bytes/slice';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { Value, ValueType } from '../../../store/entries/value-type';
import type { Client } from '../../client';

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

/** For HDEL and its like. With active expiry off, a due member that is still in place is theirs to remove and count. */
export function writeToRemove<View extends Value>(
  db: Database,
  type: ValueType<View>,
  args: Args,
): View | undefined {
  const { isActive, isExhaustive } = db.keyspace.expiry;
  return isActive || isExhaustive ? writeMembers(db, type, args, 2) : db.write(args.key(1), type);
}

/** For HLEN and its like, which with active expiry off count the due members that are still in place. */
export function countMembers(
  db: Database,
  collection: { size: number; liveSize: number } | undefined,
): number {
  if (!collection) return 0;
  return db.hasDue && db.keyspace.expiry.isActive ? collection.liveSize : collection.size;
}

/**
 * Before a write whose result depends on all members of these keys. Nothing is due while a command is replayed, so
 * what it does not see must be removed, and that propagated, first.
 */
export function expireSources({ db, effects }: Client, keys: readonly Slice[]): void {
  if (!effects.active || !db.hasDue) return;
  for (const key of keys) db.keyspace.expiry.checkMembers(db, key, undefined, true);
}
