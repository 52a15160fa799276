// What happens to keys and members that are due, whether a command or the active cycle comes upon them.
//
// A due key is never shown. A collection hides its due members; each access removes those that it names and a bounded
// number of others, so that no command pays for a million members with one deadline.

import { ByteBuffer } from '../../base/bytes/byte-buffer';
import type { Slice } from '../../base/bytes/slice';
import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { HiddenKeys, KeyspaceContext, LazyExpiry, NamedMembers } from '../context';
import type { Database } from '../database';
import type { Entry } from '../entries/entry';
import type { MemberExpiry, TimedCollection, TimedMember } from '../entries/value-type';
import { Event } from '../events';

/** Members removed from one collection in one step, and so announced by one event. */
const MEMBERS_PER_STEP = 1000;
const MAX_KEPT_KEY_BYTES = 4096;

/** Why due data is hidden but left in place. */
export enum ExpiryHold {
  /** The primary says when to delete. */
  Replica = 1 << 0,
  /** Writes are paused. */
  Paused = 1 << 1,
  Loading = 1 << 2,
  /** The running command must not delete keys that it was not given. */
  Command = 1 << 3,
  /** A tool that copies another server says when to delete. */
  Import = 1 << 4,
  /** No more hidden keys can be shelved. */
  ShelfFull = 1 << 5,
}

/** The deadlines that a replica acts on itself. */
export interface OwnDeadlines {
  readonly earliest: number;
  /** The key that `earliest` belongs to. */
  firstKey(): { db: Database; key: Slice };
  /** Forgets what is due of that key, and says whether that is the key itself or which of its members. */
  takeDue(db: Database, key: Slice, limit: number): Slice[] | 'key';
}

interface Host extends Omit<KeyspaceContext<Database>, 'expiry'> {
  readonly nextDeadline: number;
  readonly expedite: ((entry: Entry) => boolean) | undefined;
  soonestDatabase(): Database | undefined;
}

export class Expiry implements LazyExpiry<Database> {
  own: OwnDeadlines | undefined = undefined;
  hidden: HiddenKeys<Database> | undefined = undefined;
  /** Off, due data stays and is counted until a command names it, as in Redis with active expiry off. */
  isActive = true;
  /** Whether every due member must pass `memberExpiring` exactly once, however long that takes. See `removeDueMembers`. */
  isExhaustive = false;
  /** The entry that an expiry of this one also writes to, if there is one. */
  recorderOf: ((db: Database, entry: Entry) => Entry | undefined) | undefined = undefined;
  /** Whether the last `sweepNext` left what is due in place, because of `mustWait`. */
  isWaiting = false;
  private holds = 0;
  /** The members removed since the last event, if anything wants their names. */
  private readonly removedNames: Slice[] = [];
  private readonly keyCopy = new ByteBuffer();

  constructor(private readonly keyspace: Host) {}

  get isHeld(): boolean {
    return this.holds !== 0;
  }

  get isReplica(): boolean {
    return (this.holds & ExpiryHold.Replica) !== 0;
  }

  get isImporting(): boolean {
    return (this.holds & ExpiryHold.Import) !== 0;
  }

  /** The earliest deadline that `sweepNext` would act on. */
  get nextRemoval(): number {
    if (this.holds === 0) return this.keyspace.nextDeadline;
    return this.own && this.holds === ExpiryHold.Replica ? this.own.earliest : NO_DEADLINE;
  }

  hold(reason: ExpiryHold, on: boolean): void {
    this.holds = on ? this.holds | reason : this.holds & ~reason;
  }

  /** Whether a deadline that is being set now means "delete at once". A replica stores it and waits. */
  hasPassed(deadline: Int64): boolean {
    return deadline <= this.keyspace.now && !this.keyspace.replaying && !this.isReplica && !this.isImporting;
  }

  /**
   * Removes an entry because the deadline that a command gives it `hasPassed`. As in Redis, that is reported as a
   * deletion, which the caller propagates. A value that was built for the key and is not in its place goes unreported.
   */
  lapseKey(db: Database, entry: Entry, deadline: Int64): void {
    const { keyLapsing } = this.keyspace.hooks;
    if (keyLapsing.active) keyLapsing.emit(db, entry, deadline);
    if (entry.indexed) db.remove(entry);
    else db.displace(entry);
  }

  /**
   * The same for a member, but the caller reports the deletion too, once for all members. Returns whether it was there.
   */
  lapseMember(db: Database, collection: NamedMembers, name: Slice, deadline: number): boolean {
    const { hooks } = this.keyspace;
    const value = collection.get(name);
    if (!value) return false;
    if (hooks.memberLapsing.active) hooks.memberLapsing.emit(db, collection.entry, { name, value, deadline });
    return collection.delete(name);
  }

  /** Whether expiring anything of the entry now would stall on a snapshot, which then hurries to make way. */
  mustWait(db: Database, entry: Entry): boolean {
    const { expedite } = this.keyspace;
    if (!expedite) return false;
    const recorder = this.recorderOf?.(db, entry);
    return expedite(entry) || (recorder !== undefined && expedite(recorder));
  }

  /** The lazy check: returns the entry, unless all of it is due. A write removes even what is held. */
  check(db: Database, entry: Entry, forWrite: boolean): Entry | undefined {
    const { dueThrough } = this.keyspace.storage;
    if (db.table.deadlineOf(entry) <= dueThrough) {
      if (this.mayRemove(db, entry, forWrite)) this.removeKey(db, entry);
      return undefined;
    }
    if (!this.isActive || db.table.memberDeadlineOf(entry) > dueThrough) return entry;
    const collection = timedMembersOf(db, entry);
    const mayRemove = this.mayRemove(db, entry, forWrite);
    if (mayRemove && this.removeMembers(db, collection, MEMBERS_PER_STEP + (collection.takeArrears?.() ?? 0)))
      return undefined;
    if (collection.hasLive) return entry;
    if (forWrite) this.removeMembers(db, collection, Infinity);
    return undefined;
  }

  /** Whether the key has due members that are dear to hide, and that the active cycle is going to remove. */
  isBehindOn(db: Database, key: Slice): boolean {
    const entry = this.isActive && !this.isHeld ? db.table.find(key) : undefined;
    const { dueThrough } = this.keyspace.storage;
    if (!entry || db.table.memberDeadlineOf(entry) > dueThrough) return false;
    const isDearToHide = timedMembersOf(db, entry).takeArrears !== undefined;
    return isDearToHide && db.table.deadlineOf(entry) > dueThrough && !this.mustWait(db, entry);
  }

  /** Between commands: does what a look at the key would. */
  stepOn(db: Database, key: Slice): void {
    db.peek(key);
    const { swept } = this.keyspace.hooks;
    if (swept.active) swept.emit();
  }

  /** Removes those of the named members that are due; with no names, all that are. */
  checkMembers(db: Database, key: Slice, names: readonly Slice[] | undefined, forWrite: boolean): void {
    const found = db.table.find(key);
    const entry = found && this.check(db, found, forWrite);
    if (!entry || db.table.memberDeadlineOf(entry) > this.keyspace.storage.dueThrough) return;
    if (!this.mayRemove(db, entry, forWrite)) return;
    const collection = timedMembersOf(db, entry);
    if (names) this.removeNamed(db, collection, names);
    else this.removeMembers(db, collection, Infinity);
  }

  /**
   * For a write that is sure to add the named members if no live one is left: with active expiry off, removes
   * those that are due and, as in Redis, keeps the collection even if that empties it. A key with a deadline or a
   * blessing is left to `checkMembers`, since replicas drop those with its last member.
   */
  makeWayFor(db: Database, key: Slice, names: readonly Slice[]): void {
    const entry = this.isActive ? undefined : db.table.find(key);
    const isKept = entry && db.table.deadlineOf(entry) === NO_DEADLINE && !db.table.isBlessed(entry);
    if (!isKept || db.table.memberDeadlineOf(entry) > this.keyspace.storage.dueThrough) return;
    const collection = timedMembersOf(db, entry);
    const removed = names.filter((name) => this.removeMember(db, collection, collection.dueMember(name)));
    if (removed.length > 0) db.changed(key, expiryOf(db, entry).event, 0, this.removedNames.splice(0));
  }

  /** Before a value is dropped, moved or copied, so that its due members do not go with it unreported. */
  removeDueMembers(db: Database, key: Slice): void {
    if (this.isExhaustive && db.hasDue) this.checkMembers(db, key, undefined, true);
  }

  /** Whether nothing of the entry is left to show. It changes nothing. */
  isGone(db: Database, entry: Entry): boolean {
    const { dueThrough } = this.keyspace.storage;
    const { table } = db;
    if (table.earliestDeadline > dueThrough || !entry.isTimed) return false;
    if (table.deadlineOf(entry) <= dueThrough) return true;
    return table.memberDeadlineOf(entry) <= dueThrough && !timedMembersOf(db, entry).hasLive;
  }

  /** Removes what has been due longest. Returns how many keys or members went: 0 if nothing can. */
  sweepNext(): number {
    this.isWaiting = false;
    if (this.isHeld) return this.sweepOwn();
    const db = this.keyspace.soonestDatabase();
    if (!db || db.table.earliestDeadline > this.keyspace.storage.dueThrough) return 0;
    const { deadlines, memberDeadlines } = db.table;
    const isKey = deadlines.earliest <= memberDeadlines.earliest;
    const entry = this.detachKey(db.table.open((isKey ? deadlines : memberDeadlines).first));
    if (this.hidden?.has(entry.key)) {
      this.hidden.shelve(db, entry);
      return 1;
    }
    this.isWaiting = this.mustWait(db, entry);
    if (this.isWaiting) return 0;
    const { stats, hooks } = this.keyspace;
    const { expiredKeys, expiredMembers } = stats;
    if (isKey) this.removeKey(db, entry);
    else this.removeMembers(db, timedMembersOf(db, entry), MEMBERS_PER_STEP, db.table.deadlineOf(entry));
    stats.sweptKeys += stats.expiredKeys - expiredKeys;
    stats.sweptMembers += stats.expiredMembers - expiredMembers;
    if (hooks.swept.active) hooks.swept.emit();
    return stats.expiredKeys - expiredKeys + stats.expiredMembers - expiredMembers;
  }

  /** An opened entry's key is needed for events after its slot has moved or gone. The copy lasts until the next call. */
  detachKey(entry: Entry): Entry {
    const { keyCopy } = this;
    keyCopy.consume(keyCopy.length);
    keyCopy.trim(MAX_KEPT_KEY_BYTES);
    keyCopy.append(entry.key.block, entry.key.start, entry.key.length);
    entry.key.point(keyCopy.block, 0, entry.key.length);
    return entry;
  }

  private sweepOwn(): number {
    const { storage, hooks } = this.keyspace;
    if (!this.own || this.nextRemoval > storage.dueThrough) return 0;
    const { db, key } = this.own.firstKey();
    const entry = db.table.find(key);
    this.isWaiting = entry !== undefined && this.mustWait(db, entry);
    if (this.isWaiting) return 0;
    const due = this.own.takeDue(db, key, MEMBERS_PER_STEP);
    if (entry && due === 'key' && db.table.deadlineOf(entry) <= storage.dueThrough) this.removeKey(db, entry);
    else if (entry && due !== 'key' && db.table.memberDeadlineOf(entry) <= storage.dueThrough) {
      this.removeNamed(db, timedMembersOf(db, entry), due);
    }
    if (hooks.swept.active) hooks.swept.emit();
    return due === 'key' ? 1 : due.length;
  }

  private mayRemove(db: Database, entry: Entry, forWrite: boolean): boolean {
    return forWrite || !(this.isHeld || this.hidden?.has(entry.key) || this.mustWait(db, entry));
  }

  private removeKey(db: Database, entry: Entry): void {
    const { hooks, stats } = this.keyspace;
    if (hooks.beforeWrite.active) hooks.beforeWrite.emit(entry);
    if (hooks.keyExpiring.active) hooks.keyExpiring.emit(db, entry, db.table.deadlineOf(entry));
    db.table.remove(entry);
    stats.expiredKeys++;
    db.changed(entry.key, Event.Expired, 0);
  }

  /** Removes due members with deadlines up to `latest`, and returns whether the key went with them. */
  private removeMembers(
    db: Database,
    collection: TimedCollection,
    limit: number,
    latest = Infinity,
  ): boolean {
    for (let removed = 0; removed < limit; removed++) {
      const member = collection.dueMember();
      if (!member || member.deadline > latest) break;
      this.removeMember(db, collection, member);
    }
    return this.reportMembers(db, collection);
  }

  /** Only those of them that are due. */
  private removeNamed(db: Database, collection: TimedCollection, names: readonly Slice[]): void {
    let removed = 0;
    for (const name of names) if (this.removeMember(db, collection, collection.dueMember(name))) removed++;
    if (removed > 0) this.reportMembers(db, collection);
  }

  private removeMember(db: Database, collection: TimedCollection, member: TimedMember | undefined): boolean {
    if (!member) return false;
    const { hooks, stats } = this.keyspace;
    if (hooks.beforeWrite.active) hooks.beforeWrite.emit(collection.entry);
    if (hooks.memberExpiring.active) hooks.memberExpiring.emit(db, collection.entry, member);
    if (hooks.memberEvent.active) this.removedNames.push(member.name.copy());
    collection.removeDue(member);
    stats.expiredMembers++;
    return true;
  }

  private reportMembers(db: Database, collection: TimedCollection): boolean {
    const { isSpent } = collection;
    db.changed(collection, expiryOf(db, collection.entry).event, 0, this.removedNames.splice(0));
    return isSpent;
  }
}

/** For an entry whose members have deadlines. */
function expiryOf(db: Database, entry: Entry): MemberExpiry {
  return db.table.types.of(entry).members as MemberExpiry;
}

function timedMembersOf(db: Database, entry: Entry): TimedCollection {
  return expiryOf(db, entry).open(entry);
}
