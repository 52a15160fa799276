// The one door to the data, and the write funnel.
//
// `read…` and `write…` find a key, expire it if it is due and check its type; `write…` also lets a running
// snapshot save the old value. After changing a value, a command calls `changed`, and WATCH,
// notifications, client tracking, blocked clients and propagation all follow from that one call.

import { Slice } from '../base/bytes/slice';
import { WRONG_TYPE } from '../base/errors';
import type { Int64 } from '../base/numbers/int64';
import { NO_DEADLINE } from '../memory/deadline-heap';
import type { KeyspaceContext } from './context';
import type { Entry } from './entries/entry';
import { ACCESS_SHIFT, TIMED } from './entries/entry-layout';
import type { Value, ValueType } from './entries/value-type';
import { Event, type KeyEvent } from './events';
import type { KeyTable } from './key-table';
import { Cause } from './removals';

export class Database {
  constructor(
    readonly id: number,
    readonly keyspace: KeyspaceContext<Database>,
    public table: KeyTable,
  ) {}

  /** Whether any key or field here is due and still in place. */
  get hasDue(): boolean {
    return this.table.earliestDeadline <= this.table.storage.dueThrough;
  }

  /** Throws WRONGTYPE for a key of another type. */
  read<View extends Value>(key: Slice, type: ValueType<View>): View | undefined {
    const entry = this.readAny(key);
    return entry && openAs(entry, type);
  }

  write<View extends Value>(key: Slice, type: ValueType<View>): View | undefined {
    this.admit(key, true);
    const entry = this.findForWrite(key);
    return entry && openAs(entry, type);
  }

  /** Check the arguments first: a command that fails after this would leave an empty value behind. */
  writeOrCreate<View extends Value>(key: Slice, type: ValueType<View>): View {
    return this.write(key, type) ?? this.create(key, type);
  }

  /** The key must be missing. Room for `spareBytes` saves moving the value as it is filled. */
  create<View extends Value>(key: Slice, type: ValueType<View>, spareBytes = 0): View {
    const entry = this.allocateEmpty(key, type, spareBytes);
    this.add(entry);
    return type.open(entry);
  }

  readAny(key: Slice): Entry | undefined {
    const entry = this.inspect(key);
    if (entry) this.keyspace.access.touch(entry);
    return entry;
  }

  /** A read that does not count as a use of the key, as for TYPE and TTL. */
  inspect(key: Slice): Entry | undefined {
    this.admit(key, false);
    const entry = this.peek(key);
    const { stats } = this.keyspace;
    if (entry) {
      stats.hits++;
    } else {
      stats.misses++;
      this.publish(key, Event.Keymiss);
    }
    return entry;
  }

  /** A look by the server itself, which leaves no trace but expiry. */
  peek(key: Slice): Entry | undefined {
    const entry = this.table.find(key);
    return entry && this.hasDue ? this.keyspace.expiry.check(this, entry, false) : entry;
  }

  /** For a write to the key as a whole, which may drop its value or give it another name. */
  writeAny(key: Slice): Entry | undefined {
    this.admit(key, true);
    return this.writeInternally(key);
  }

  /** The same for a write of the server's own, which no client answers for. */
  writeInternally(key: Slice): Entry | undefined {
    this.keyspace.expiry.removeDueMembers(this, key);
    return this.findForWrite(key);
  }

  /**
   * Gives the key a value of arbitrary bytes for the caller to fill, in place of whatever `writeAny(key)` gave.
   * The caller reports the change.
   */
  put(key: Slice, existing: Entry | undefined, type: ValueType, length: number, deadline: Int64): Entry {
    const { table } = this;
    let entry = existing;
    if (entry) {
      const oldType = entry.typeCode;
      table.replaceValue(entry, type.code, length);
      this.overwritten(key, oldType, type.code);
    } else {
      entry = table.allocate(key, this.freshHead(deadline === NO_DEADLINE ? 0 : TIMED), type.code, length);
      this.add(entry);
    }
    table.setDeadline(entry, deadline);
    return entry;
  }

  /**
   * Builds a value aside and then puts it in the key's place, with no deadline; the old value can be read
   * until then. If `fill` throws, nothing has changed. If the new value is empty, the key is deleted instead.
   * Reports the change itself, and returns the new value unless it was empty.
   */
  replace<View extends Value>(
    key: Slice,
    type: ValueType<View>,
    event: KeyEvent,
    fill: (value: View) => void,
  ): View | undefined {
    const value = type.open(this.allocateEmpty(key, type));
    try {
      fill(value);
    } catch (error) {
      this.table.remove(value.entry);
      throw error;
    }
    if (value.isSpent) {
      this.table.remove(value.entry);
      this.delete(key);
      return undefined;
    }
    const old = this.writeAny(key);
    const oldType = old?.typeCode;
    if (old) this.displace(old, value.entry);
    this.add(value.entry, !old);
    if (oldType !== undefined) this.overwritten(key, oldType, type.code);
    this.changed(key, event);
    return value;
  }

  /** Moves an entry of any database, with its deadlines, to a key that is missing here. */
  adopt(source: Entry, key: Slice): void {
    const entry = this.table.insertAlias(source, key);
    if (!key.equals(source.key)) this.retie(entry, source.key);
    (source.owner as KeyTable).removeAlias(source);
    this.publish(key, Event.New);
  }

  /** Copies an entry of any database, with its deadlines, to a key that is missing here. */
  addCopy(source: Entry, key: Slice): void {
    const copy = this.table.insertCopy(source, key);
    copy.access = this.keyspace.access.fresh;
    this.table.types.of(copy).ties?.cut(copy);
    this.publish(key, Event.New);
  }

  /** Deletes the key and reports it; returns whether it was there. */
  delete(key: Slice): boolean {
    const entry = this.writeAny(key);
    if (entry) this.remove(entry);
    return entry !== undefined;
  }

  /** Deletes an entry that was opened for writing, and reports it. */
  remove(entry: Entry): void {
    this.table.remove(entry);
    this.changed(entry.key, Event.Del);
  }

  /**
   * Removes an entry that was opened for writing, to make way for another. The caller reports the change.
   * A `successor` is a new value for the same key, which keeps its blessing.
   */
  displace(entry: Entry, successor?: Entry): void {
    if (successor && this.table.isBlessed(entry)) this.table.setBlessed(successor, true);
    this.table.remove(entry);
  }

  /** NO_DEADLINE if the key has none. */
  deadlineOf(entry: Entry): Int64 {
    return this.table.exactDeadlineOf(entry);
  }

  /** For an entry that was opened for writing. It may move the entry, so slices of its value go stale. */
  setDeadline(entry: Entry, deadline: Int64): void {
    this.table.setDeadline(entry, deadline);
  }

  /**
   * Reports a change to a key, or to a collection, which then goes if that has emptied it. `count` is what the
   * change is worth toward a save point: 0 for a further event about it, or for one that is not the running command's
   * own, such as an expiry. `members` are those that it was about; see `wantsMembers`.
   */
  changed(target: Slice | Value, event: KeyEvent, count = 1, members?: readonly Slice[]): void {
    const { keyspace } = this;
    const key = target instanceof Slice ? target : target.entry.key;
    keyspace.changes += count;
    if (keyspace.hooks.changed.active && event.isWatched) keyspace.hooks.changed.emit(this, key);
    this.publish(key, event);
    if (members && members.length > 0 && this.wantsMembers)
      keyspace.hooks.memberEvent.emit(this, key, event, members);
    const isEmptied = key !== target && this.removeIfSpent(target as Value);
    if (event.cause !== Cause.None || isEmptied) this.tellWitness(key, event, isEmptied, members);
  }

  /** Names a member that the next `changed` reports as removed, where that gives no list of them. */
  noteRemoved(name: Slice): void {
    this.keyspace.hooks.witness?.noteMember(name);
  }

  /** Reports, besides the change itself, that a key's whole value has given way to another. The types are codes. */
  overwritten(key: Slice, oldType: number, newType: number): void {
    const { hooks } = this.keyspace;
    hooks.witness?.keyOverwritten(this, key);
    if (!hooks.event.active) return;
    this.publish(key, Event.Overwritten);
    if (oldType !== newType) this.publish(key, Event.TypeChanged);
  }

  /** Whether a list of the members that a change was about is worth making. */
  get wantsMembers(): boolean {
    return this.keyspace.hooks.memberEvent.active;
  }

  /** Returns whether it was. */
  removeIfSpent(collection: Value): boolean {
    if (!collection.isSpent) return false;
    this.table.remove(collection.entry);
    this.publish(collection.entry.key, Event.Del);
    return true;
  }

  /** Lets access control refuse a key. Every door but `peek` does this. */
  admit(key: Slice, forWrite: boolean): void {
    const { opening } = this.keyspace.hooks;
    if (opening.active) opening.emit(this, key, forWrite);
  }

  private retie(alias: Entry, from: Slice): void {
    try {
      this.table.types.of(alias).ties?.renamed(alias, from, (key) => this.writeInternally(key));
    } catch (error) {
      this.table.removeAlias(alias);
      throw error;
    }
  }

  private tellWitness(key: Slice, event: KeyEvent, isEmptied: boolean, members?: readonly Slice[]): void {
    const { witness } = this.keyspace.hooks;
    if (!witness) return;
    if (members?.length) witness.noteMember(members[members.length - 1]);
    // An event with no cause has taken the last of a list or its like.
    witness.removed(this, key, event.cause || Cause.Deleted, event.removesKey || isEmptied);
  }

  private publish(key: Slice, event: KeyEvent): void {
    const { hooks } = this.keyspace;
    if (hooks.event.active && event.name !== '') hooks.event.emit(this, key, event);
  }

  private findForWrite(key: Slice): Entry | undefined {
    const { expiry, hooks, access } = this.keyspace;
    const found = this.table.find(key);
    const entry = found && this.hasDue ? expiry.check(this, found, true) : found;
    if (!entry) return undefined;
    if (hooks.beforeWrite.active) hooks.beforeWrite.emit(entry);
    access.touch(entry);
    return entry;
  }

  private allocateEmpty(key: Slice, type: ValueType, spareBytes = 0): Entry {
    return this.table.allocateEmpty(key, this.freshHead(0), type, spareBytes);
  }

  private freshHead(flags: number): number {
    return (this.keyspace.access.fresh << ACCESS_SHIFT) | flags;
  }

  /** Frees the entry if the index cannot grow. */
  private add(entry: Entry, isNewKey = true): void {
    try {
      this.table.insert(entry);
    } catch (error) {
      this.table.remove(entry);
      throw error;
    }
    if (isNewKey) this.publish(entry.key, Event.New);
  }
}

export function openAs<View extends Value>(entry: Entry, type: ValueType<View>): View {
  if (entry.typeCode !== type.code) throw WRONG_TYPE;
  return type.open(entry);
}
