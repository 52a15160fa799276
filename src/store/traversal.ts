// Ways to go over a database's keys. They leave out the keys that are hidden, and those that are due unless their
// comment says otherwise.

import type { Slice } from '../base/bytes/slice';
import { matchesFilter } from '../base/glob';
import type { Database } from './database';
import type { Entry } from './entries/entry';

/** Where due keys are left in place, a database may hold nothing else. */
const MAX_RANDOM_TRIES = 100;

/** The visitor must not change the database, nor keep the entry. Returns the next cursor, or 0. */
export function scanKeys(
  db: Database,
  cursor: number,
  count: number,
  visit: (entry: Entry) => void,
  pattern?: Slice,
): number {
  const { table } = db;
  const gone: Slice[] = [];
  const next = table.index.scan(cursor, count, (handle) => {
    const entry = table.open(handle);
    if (!matchesFilter(pattern, entry.key) || isHidden(db, entry)) return;
    if (!db.keyspace.expiry.isGone(db, entry)) visit(entry);
    else if (count !== Infinity) gone.push(entry.key.copy());
  });
  for (const key of gone) sweep(db, key);
  return next;
}

export function forEachKey(db: Database, visit: (entry: Entry) => void): void {
  scanKeys(db, 0, Infinity, visit);
}

/** Where due keys stay in place and there are no others, it gives one of them, as Redis does. */
export function randomKey(db: Database): Slice | undefined {
  const { expiry, storage } = db.keyspace;
  for (let tries = 0; db.table.size > 0; tries++) {
    const entry = db.table.open(db.table.index.random(storage.random));
    const isShown = !isHidden(db, entry);
    if (isShown && !expiry.isGone(db, entry)) return entry.key;
    if (tries === MAX_RANDOM_TRIES)
      return firstLiveKey(db) ?? (isShown && expiry.isHeld ? entry.key : undefined);
    sweep(db, entry.key.copy());
  }
  return undefined;
}

/** DBSIZE. Where due keys stay in place, they count, as they do in Redis. */
export function countKeys(db: Database): number {
  const { table } = db;
  const { expiry, storage } = db.keyspace;
  const shown = table.size - (expiry.hidden?.countIn(table) ?? 0);
  if (!db.hasDue || !expiry.isActive || expiry.isHeld) return shown;
  let gone = 0;
  table.deadlines.forEachDue(storage.dueThrough, (handle) => {
    if (!expiry.hidden?.has(table.open(handle).key)) gone++;
  });
  table.memberDeadlines.forEachDue(storage.dueThrough, (handle) => {
    // A value may be due twice over, as a key and by its members.
    if (table.deadlines.deadlineOf(handle) <= storage.dueThrough) return;
    const entry = table.open(handle);
    if (expiry.isGone(db, entry) && !isHidden(db, entry)) gone++;
  });
  return shown - gone;
}

export function isHidden({ keyspace }: Database, entry: Entry): boolean {
  return keyspace.expiry.hidden?.has(entry.key) ?? false;
}

function firstLiveKey(db: Database): Slice | undefined {
  let key: Slice | undefined;
  forEachKey(db, (entry) => {
    key ??= entry.key;
  });
  return key;
}

function sweep(db: Database, key: Slice): void {
  db.peek(key);
  db.keyspace.hooks.swept.emit();
}
