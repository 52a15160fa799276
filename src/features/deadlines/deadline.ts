import { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { MemberDeadlines, MemberExpiry } from '../../store/entries/value-type';
import { isHidden } from '../../store/traversal';

/** A key's deadline, or a member's. The names are byte strings, so it outlasts the data. */
export interface Deadline {
  readonly time: number;
  readonly key: string;
  readonly member: string | undefined;
}

/** By time, and then by name, so that a listing can go on from any of them. Members come before their key. */
export function compareDeadlines(a: Deadline, b: Deadline): number {
  if (a.time !== b.time) return a.time - b.time;
  if (a.key !== b.key) return a.key < b.key ? -1 : 1;
  if (a.member === b.member) return 0;
  return b.member === undefined || (a.member !== undefined && a.member < b.member) ? -1 : 1;
}

/** Undefined unless a member has a deadline. */
export function memberDeadlinesOf({ table }: Database, entry: Entry): MemberDeadlines | undefined {
  if (!Number.isFinite(table.memberDeadlineOf(entry))) return undefined;
  return (table.types.of(entry).members as MemberExpiry).open(entry).timed;
}

/** Its entry and its exact time, unless it has come due or changed since it was seen. */
export function confirm(
  db: Database,
  { time, key, member }: Deadline,
): { entry: Entry; time: Int64 } | undefined {
  const { table } = db;
  const entry = table.find(Slice.of(key));
  if (!entry || isHidden(db, entry) || table.deadlineOf(entry) <= table.storage.dueThrough) return undefined;
  if (member !== undefined) {
    return memberDeadlinesOf(db, entry)?.deadlineOf(Slice.of(member)) === time ? { entry, time } : undefined;
  }
  return table.deadlineOf(entry) === time ? { entry, time: db.deadlineOf(entry) } : undefined;
}
