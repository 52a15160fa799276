import { ReplyError } from '../base/errors';
import type { Clock } from '../base/time/clock';
import { NO_DEADLINE } from '../memory/deadline-heap';
import { AccessTracker } from './access-tracker';
import { type KeyspaceContext, KeyspaceStats } from './context';
import { Database } from './database';
import type { Entry } from './entries/entry';
import type { Storage } from './entries/storage';
import type { Roster, ValueTypes } from './entries/value-type';
import { Expiry } from './expiry/expiry';
import { KeyspaceHooks } from './hooks';
import { KeyTable } from './key-table';
import { PinnedData } from './pinned-data';

const NO_SUCH_DATABASE = new ReplyError('ERR DB index is out of range');

/** All the databases, and the time that they are seen at. */
export class Keyspace implements KeyspaceContext<Database> {
  readonly hooks: KeyspaceHooks<Database> = new KeyspaceHooks();
  readonly access: AccessTracker = new AccessTracker();
  readonly pinned: PinnedData = new PinnedData();
  readonly expiry: Expiry;
  /** The databases that have been used, in order. */
  readonly databases: Database[] = [];
  stats: KeyspaceStats = new KeyspaceStats();
  /** Unix milliseconds. It stands still inside a command, a transaction and a script. */
  now = 0;
  /** Makes it stand still between commands too, while one is suspended. */
  isTimeHeld = false;
  /** Counts writes, but not expiry. A command that raised it is propagated. */
  changes = 0;
  /** Picks out the few keys that eviction must leave alone. */
  isSpared: ((entry: Entry) => boolean) | undefined = undefined;
  /** Set during a snapshot. Returns whether changing the entry now would take long, and if so has it saved next. */
  expedite: ((entry: Entry) => boolean) | undefined = undefined;
  private readonly byId = new Map<number, Database>();
  private createListing: ((table: KeyTable) => Roster) | undefined = undefined;
  private isReplaying = false;
  private isShowingDue = false;

  constructor(
    readonly storage: Storage,
    readonly types: ValueTypes,
    private readonly clock: Clock,
    readonly databaseCount: number,
  ) {
    this.expiry = new Expiry(this);
    this.tick();
  }

  /** While a log or a primary's stream is applied, nothing is due: that stream says when things expire. */
  get replaying(): boolean {
    return this.isReplaying;
  }

  set replaying(on: boolean) {
    this.isReplaying = on;
    this.setTime(this.now);
  }

  /** For debugging: meanwhile nothing is due, so what is past its deadline can be looked at. */
  showDue(on: boolean): void {
    this.isShowingDue = on;
    this.setTime(this.now);
  }

  /** The earliest deadline of any key or member. */
  get nextDeadline(): number {
    if (this.isShowingDue) return NO_DEADLINE;
    return this.soonestDatabase()?.table.earliestDeadline ?? NO_DEADLINE;
  }

  /** Reads the clock. Only between commands. */
  tick(): void {
    if (!this.isTimeHeld) this.setTime(this.clock.now());
  }

  database(id: number): Database {
    let db = this.byId.get(id);
    if (db) return db;
    if (id < 0 || id >= this.databaseCount) throw NO_SUCH_DATABASE;
    db = new Database(id, this, this.createTable());
    this.byId.set(id, db);
    this.databases.push(db);
    this.databases.sort((a, b) => a.id - b.id);
    return db;
  }

  /** An empty one, in no database yet. */
  createTable(): KeyTable {
    const table = new KeyTable(this.storage, this.types);
    table.listing = this.createListing?.(table);
    return table;
  }

  /** Gives every table a listing. There must be no keys yet. */
  listKeys(create: (table: KeyTable) => Roster): void {
    this.createListing = create;
    for (const { table } of this.databases) table.listing = create(table);
  }

  soonestDatabase(): Database | undefined {
    const { databases } = this;
    let soonest: Database | undefined = databases[0];
    for (let i = 1; i < databases.length; i++) {
      if (databases[i].table.earliestDeadline < soonest.table.earliestDeadline) soonest = databases[i];
    }
    return soonest;
  }

  /** Empties the database, or gives it a table that was filled elsewhere. The old data is freed in slices. */
  flush(db: Database, table: KeyTable = this.createTable()): void {
    const previous = db.table;
    db.table = table;
    this.changes += previous.size + 1;
    this.hooks.replaced.emit(db, previous, 'flush');
    this.pinned.noteFlushed(previous);
    previous.release();
  }

  flushAll(): void {
    this.changes++;
    for (const db of this.databases) this.flush(db);
  }

  swap(a: Database, b: Database): void {
    [a.table, b.table] = [b.table, a.table];
    this.changes++;
    if (a === b) return;
    this.hooks.replaced.emit(a, b.table, 'swap');
    this.hooks.replaced.emit(b, a.table, 'swap');
  }

  private setTime(now: number): void {
    this.now = now;
    this.storage.dueThrough = this.isReplaying || this.isShowingDue ? -Infinity : now - this.clock.graceMs;
    this.access.setTime(now);
  }
}
