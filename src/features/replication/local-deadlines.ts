// The deadlines that a writable replica's own clients have set. Its primary knows nothing of them and will send no
// deletion, so the replica removes those keys and members itself.
//
// Each table of data has a mirror, in which a key with such deadlines is a hash that has them and no others. That
// keeps them off the JavaScript heap and in order. A deadline leaves the mirror when anyone changes it.

import { Slice } from '../../base/bytes/slice';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { MemberExpiry, TimedCollection } from '../../store/entries/value-type';
import { Event, type KeyEvent } from '../../store/events';
import type { OwnDeadlines } from '../../store/expiry/expiry';
import type { KeyTable } from '../../store/key-table';
import type { Keyspace } from '../../store/keyspace';
import { HASH } from '../../types/hash/type';

/** After these, all of a key's deadlines come from whoever ran the command. */
const ARRIVALS: readonly KeyEvent[] = [Event.RenameTo, Event.MoveTo, Event.CopyTo, Event.Restore];
/** So they do after these, if members have deadlines already: the value is a STORE command's result. */
const STORES: readonly KeyEvent[] = [Event.New, Event.Overwritten];
const NO_VALUE = Slice.empty();

function memberDeadline(collection: TimedCollection, name: Slice): number {
  return collection.deadlineOf(name) ?? collection.dueMember(name)?.deadline ?? NO_DEADLINE;
}

function expiryOf(db: Database, entry: Entry): MemberExpiry | undefined {
  return db.table.types.of(entry).members;
}

export class LocalDeadlines implements OwnDeadlines {
  private readonly mirrors = new Map<KeyTable, KeyTable>();

  constructor(private readonly keyspace: Keyspace) {}

  get earliest(): number {
    let earliest = NO_DEADLINE;
    for (const mirror of this.mirrors.values()) earliest = Math.min(earliest, mirror.earliestDeadline);
    return earliest;
  }

  /** Switched off, it forgets them all. */
  track(on: boolean): void {
    const { hooks, expiry } = this.keyspace;
    hooks.changed.toggle(this.changed, on);
    hooks.event.toggle(this.keyEvent, on);
    hooks.memberEvent.toggle(this.memberEvent, on);
    hooks.replaced.toggle(this.replaced, on);
    expiry.own = on ? this : undefined;
    if (!on) for (const table of this.mirrors.keys()) this.dropMirror(table);
  }

  firstKey(): { db: Database; key: Slice } {
    const { earliest } = this;
    const db = this.keyspace.databases.find(
      ({ table }) => this.mirrors.get(table)?.earliestDeadline === earliest,
    ) as Database;
    const mirror = this.mirrorOf(db);
    const heap = mirror.deadlines.earliest === earliest ? mirror.deadlines : mirror.memberDeadlines;
    return { db, key: mirror.open(heap.first).key.copy() };
  }

  takeDue(db: Database, key: Slice, limit: number): Slice[] | 'key' {
    const mirror = this.mirrorOf(db);
    const image = mirror.find(key) as Entry;
    if (mirror.deadlineOf(image) <= this.keyspace.storage.dueThrough) {
      mirror.remove(image);
      return 'key';
    }
    const fields = HASH.open(image);
    const names: Slice[] = [];
    for (let field = fields.dueMember(); field && names.length < limit; field = fields.dueMember()) {
      names.push(field.name.copy());
      fields.removeDue(field);
    }
    this.tidy(db, image);
    return names;
  }

  private readonly changed = (db: Database, key: Slice): void => {
    const mirror = this.mirrors.get(db.table);
    const image = mirror?.find(key);
    if (!mirror || !image) return;
    const entry = db.table.find(key);
    const deadline = mirror.deadlineOf(image);
    const keepsDeadline = entry !== undefined && db.table.deadlineOf(entry) === deadline;
    if (!entry || db.table.memberDeadlineOf(entry) === NO_DEADLINE) mirror.remove(image);
    this.setKeyDeadline(db, key, keepsDeadline ? deadline : NO_DEADLINE);
  };

  private readonly keyEvent = (db: Database, key: Slice, event: KeyEvent): void => {
    const isStore = STORES.includes(event);
    const isArrival = isStore || ARRIVALS.includes(event);
    const entry = (isArrival || event === Event.Expire) && db.table.find(key);
    if (!entry || (isStore && db.table.memberDeadlineOf(entry) === NO_DEADLINE)) return;
    const isLocal = !this.keyspace.replaying;
    const stale = isArrival && this.mirrors.get(db.table)?.find(key);
    if (stale) this.mirrorOf(db).remove(stale);
    this.setKeyDeadline(db, key, isLocal ? db.table.deadlineOf(entry) : NO_DEADLINE);
    if (!isArrival || !isLocal || db.table.memberDeadlineOf(entry) === NO_DEADLINE) return;
    const fields = HASH.open(this.imageOf(db, key));
    expiryOf(db, entry)
      ?.open(entry)
      .forEachTimed((name, deadline) => fields.set(name, NO_VALUE, deadline));
  };

  private readonly memberEvent = (
    db: Database,
    key: Slice,
    event: KeyEvent,
    names: readonly Slice[],
  ): void => {
    const entry = db.table.find(key);
    const expiry = entry && expiryOf(db, entry);
    if (!entry || !expiry) return;
    const isScheduled = event === expiry.scheduled;
    const isSetHere = isScheduled && !this.keyspace.replaying;
    if (!isSetHere && !this.mirrors.get(db.table)?.find(key)) return;
    const fields = HASH.open(this.imageOf(db, key));
    const collection = db.table.memberDeadlineOf(entry) === NO_DEADLINE ? undefined : expiry.open(entry);
    for (const name of names) {
      const deadline = collection ? memberDeadline(collection, name) : NO_DEADLINE;
      if (isSetHere && deadline !== NO_DEADLINE) fields.set(name, NO_VALUE, deadline);
      else if (isScheduled || deadline !== memberDeadline(fields, name)) fields.delete(name);
    }
    this.tidy(db, fields.entry);
  };

  private readonly replaced = (_: Database, previous: KeyTable, cause: 'flush' | 'swap'): void => {
    if (cause === 'flush') this.dropMirror(previous);
  };

  private setKeyDeadline(db: Database, key: Slice, deadline: number): void {
    const image = deadline === NO_DEADLINE ? this.mirrors.get(db.table)?.find(key) : this.imageOf(db, key);
    if (!image) return;
    this.mirrorOf(db).setDeadline(image, deadline);
    this.tidy(db, image);
  }

  private imageOf(db: Database, key: Slice): Entry {
    const mirror = this.mirrorOf(db);
    const found = mirror.find(key);
    if (found) return found;
    const image = mirror.allocateEmpty(key, 0, HASH);
    mirror.insert(image);
    return image;
  }

  private tidy(db: Database, image: Entry): void {
    const mirror = this.mirrorOf(db);
    if (mirror.deadlineOf(image) === NO_DEADLINE && HASH.open(image).isSpent) mirror.remove(image);
  }

  private mirrorOf({ table }: Database): KeyTable {
    const mirror = this.mirrors.get(table) ?? this.keyspace.createTable();
    this.mirrors.set(table, mirror);
    return mirror;
  }

  private dropMirror(table: KeyTable): void {
    this.mirrors.get(table)?.release();
    this.mirrors.delete(table);
  }
}
