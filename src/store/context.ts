// What a database, and a command through it, can reach of the keyspace that it is in.

import type { Slice } from '../base/bytes/slice';
import type { Int64 } from '../base/numbers/int64';
import type { AccessTracker } from './access-tracker';
import type { Entry } from './entries/entry';
import type { Storage } from './entries/storage';
import type { Value, ValueTypes } from './entries/value-type';
import type { KeyspaceHooks } from './hooks';
import type { KeyTable } from './key-table';

export class KeyspaceStats {
  hits = 0;
  misses = 0;
  expiredKeys = 0;
  expiredMembers = 0;
  /** Those of them that no command came upon first. */
  sweptKeys = 0;
  sweptMembers = 0;
  /** Of the expiry cycle's slices: their time, and how many of them ended with more to do. */
  sweepMs = 0;
  unfinishedSweeps = 0;
}

/** What `lapseMember` needs of a collection. */
export interface NamedMembers extends Value {
  /** A field's value, a sorted-set member's score as text, or no bytes for a set's member. Undefined for no member. */
  get(name: Slice): Slice | undefined;
  delete(name: Slice): boolean;
}

/** Keys that are stored here and served elsewhere. Walks leave them out, and they neither expire nor are evicted. */
export interface HiddenKeys<Database> {
  has(key: Slice): boolean;
  countIn(table: KeyTable): number;
  /** The expiry cycle has come to one, which must stand in its way no longer. See `KeyTable.shelve`. */
  shelve(db: Database, entry: Entry): void;
}

/** See `Expiry`. */
export interface LazyExpiry<Database> {
  readonly isActive: boolean;
  readonly isExhaustive: boolean;
  readonly isHeld: boolean;
  readonly hidden: HiddenKeys<Database> | undefined;
  hasPassed(deadline: Int64): boolean;
  lapseKey(db: Database, entry: Entry, deadline: Int64): void;
  lapseMember(db: Database, collection: NamedMembers, name: Slice, deadline: number): boolean;
  mustWait(db: Database, entry: Entry): boolean;
  check(db: Database, entry: Entry, forWrite: boolean): Entry | undefined;
  checkMembers(db: Database, key: Slice, names: readonly Slice[] | undefined, forWrite: boolean): void;
  makeWayFor(db: Database, key: Slice, names: readonly Slice[]): void;
  removeDueMembers(db: Database, key: Slice): void;
  isGone(db: Database, entry: Entry): boolean;
}

/** See `Keyspace`. */
export interface KeyspaceContext<Database> {
  readonly storage: Storage;
  readonly types: ValueTypes;
  readonly hooks: KeyspaceHooks<Database>;
  readonly access: AccessTracker;
  readonly expiry: LazyExpiry<Database>;
  readonly stats: KeyspaceStats;
  readonly now: number;
  readonly replaying: boolean;
  changes: number;
  database(id: number): Database;
  flush(db: Database): void;
  flushAll(): void;
  swap(a: Database, b: Database): void;
}
