import { copyBytes } from '../base/bytes/block';
import { type Slice, UNHASHED } from '../base/bytes/slice';
import type { Int64 } from '../base/numbers/int64';
import { DeadlineHeap, NO_DEADLINE } from '../memory/deadline-heap';
import { HashIndex } from '../memory/hash-index';
import { type Handle, type Memory, NULL, offsetOf } from '../memory/memory';
import { NameMap } from '../memory/name-map';
import type { Reclaimable } from '../memory/reclaimer';
import { Entry, type EntryOwner } from './entries/entry';
import {
  ACCESS_SHIFT,
  endOfKey,
  KEY_POSITION_AT,
  MARK,
  MEMBERS_POSITION_AT,
  MEMBERS_TIMED,
  OTHER_KEY,
  OWNS_SLOTS,
  TIMED,
} from './entries/entry-layout';
import { aliasValue, bytesOf, discard, dropValue, duplicateSlots } from './entries/slots';
import type { Storage } from './entries/storage';
import type { MemberExpiry, Roster, ValueType, ValueTypes } from './entries/value-type';
import { Rosters } from './rosters';

/** Where a shelved deadline stands in its heap: behind all that a clock reaches. */
const SHELVED = 2 ** 63;

/**
 * The content of one database: its entries, their index, and their deadlines. It knows nothing of time or events.
 * SWAPDB and FLUSHDB exchange whole tables, so neither walks any keys.
 */
export class KeyTable implements EntryOwner, Reclaimable {
  readonly index: HashIndex;
  /** The keys that have a deadline. */
  readonly deadlines: DeadlineHeap;
  /** The values with members that have one, each by its earliest. */
  readonly memberDeadlines: DeadlineHeap;
  /** The keys that eviction must leave alone, while there are any. An entry has no bit to spare for that. */
  blessed: HashIndex | undefined = undefined;
  /** Undefined while no type that keeps one is loaded. */
  rosters: Rosters | undefined = undefined;
  /** A feature's roster of all the keys, whatever their types. */
  listing: Roster | undefined = undefined;
  /** The MARK flag of new entries: that flag, or 0. */
  mark = 0;
  private readonly memory: Memory;
  /** The exact value of each deadline that a double would round, or that is shelved. */
  private readonly farDeadlines: NameMap<Int64>;
  private users = 1;
  private dismantledUpTo = 0;

  constructor(
    readonly storage: Storage,
    readonly types: ValueTypes,
  ) {
    this.memory = storage.memory;
    this.index = HashIndex.create(storage.memory);
    this.deadlines = new DeadlineHeap(storage.memory, KEY_POSITION_AT);
    this.memberDeadlines = new DeadlineHeap(storage.memory, MEMBERS_POSITION_AT);
    this.farDeadlines = new NameMap(storage.hasher);
  }

  /** Includes keys that are due. */
  get size(): number {
    return this.index.size;
  }

  get timedKeys(): number {
    return this.deadlines.size;
  }

  get blessedKeys(): number {
    return this.blessed?.size ?? 0;
  }

  /** Of any key or member. */
  get earliestDeadline(): number {
    return Math.min(this.deadlines.earliest, this.memberDeadlines.earliest);
  }

  /** V8 inlines only so much, and would spend that on the hashing and on a second copy of the index's search. */
  find(key: Slice): Entry | undefined {
    const hash = key.hash === UNHASHED ? this.storage.hasher.of(key) : key.hash;
    for (let handle = NULL; ; ) {
      handle = this.index.find(hash, handle);
      if (handle === NULL) return undefined;
      const entry = this.openIfNamed(handle, key);
      if (entry) return entry;
    }
  }

  /** For reading only: the entry's `key` is a slice of its own slot. To change it, `find` a copy of the key. */
  open(handle: Handle): Entry {
    return Entry.open(this.storage, this, handle);
  }

  /** The memory that the key and its value hold. Counting may stop once it has passed `enough`. */
  bytesOf(entry: Entry, enough?: number): number {
    return bytesOf(entry, this.types.of(entry), enough);
  }

  /** A new entry with arbitrary value bytes, not yet indexed. `head` is its flags and access bits. */
  allocate(key: Slice, head: number, typeCode: number, valueLength: number, spareBytes = 0): Entry {
    const marked = (head & ~MARK) | this.mark;
    const entry = Entry.allocate(this.storage, this, key, marked, typeCode, valueLength, spareBytes);
    entry.indexed = false;
    return entry;
  }

  /** A new, empty value, not yet indexed. */
  allocateEmpty(key: Slice, head: number, type: ValueType, spareBytes = 0): Entry {
    const entry = this.allocate(key, head, type.code, type.emptyBytes, spareBytes);
    this.types.noteMade(type);
    for (let i = 0; i < type.emptyBytes; i++) entry.block.setUint8(entry.valueStart + i, 0);
    return entry;
  }

  /** The key must not be in the table. */
  insert(entry: Entry): void {
    this.index.insert(this.storage.hasher.of(entry.key), entry.handle);
    if (this.listing || this.types.hasRosters) this.enrol(entry);
    entry.indexed = true;
  }

  /** Inserts the source's bytes, deadlines and blessing under a new key. Both then own the same slots. */
  insertAlias(source: Entry, key: Slice): Entry {
    const from = tableOf(source);
    const head = (source.access << ACCESS_SHIFT) | source.flags;
    const entry = this.allocate(key, head, source.typeCode, source.valueLength);
    copyBytes(source.block, source.valueStart, entry.block, entry.valueStart, source.valueLength);
    try {
      this.insert(entry);
    } catch (error) {
      this.memory.free(entry.handle);
      throw error;
    }
    this.setDeadline(entry, from.exactDeadlineOf(source));
    this.scheduleMembers(entry, from.memberDeadlineOf(source));
    if (from.isBlessed(source)) this.setBlessed(entry, true);
    return entry;
  }

  /** Like `insertAlias`, but with slots of its own. If memory runs out, nothing has changed. */
  insertCopy(source: Entry, key: Slice): Entry {
    const copy = this.insertAlias(source, key);
    try {
      duplicateSlots(copy, this.types.of(copy));
    } catch (error) {
      // A roster reads the value that goes, and this one names slots that are free.
      aliasValue(source, copy);
      this.removeAlias(copy);
      throw error;
    }
    return copy;
  }

  /** Drops the entry's value for `length` arbitrary bytes of this type. It keeps its own deadline. */
  replaceValue(entry: Entry, typeCode: number, length: number): void {
    if (this.rosters && this.types.of(entry).createRoster) this.dropEnrolled(entry, length);
    else dropValue(entry, this.types.of(entry), length);
    entry.retype(typeCode);
    this.scheduleMembers(entry, NO_DEADLINE);
  }

  remove(entry: Entry): void {
    this.unlink(entry);
    this.free(entry);
  }

  /** Removes the key, but not the slots of its value, which an alias has taken over. */
  removeAlias(entry: Entry): void {
    this.unlink(entry);
    this.memory.free(entry.handle);
  }

  /** NO_DEADLINE if it has none. Rounded beyond 2^53 ms, which is no matter for telling whether it is due. */
  deadlineOf(entry: Entry): number {
    return entry.isTimed ? this.deadlines.deadlineOf(entry.handle) : NO_DEADLINE;
  }

  exactDeadlineOf(entry: Entry): Int64 {
    const deadline = this.deadlineOf(entry);
    if (deadline === NO_DEADLINE || deadline <= Number.MAX_SAFE_INTEGER) return deadline;
    return this.farDeadlines.get(entry.key) ?? deadline;
  }

  memberDeadlineOf(entry: Entry): number {
    return entry.flags & MEMBERS_TIMED ? this.memberDeadlines.deadlineOf(entry.handle) : NO_DEADLINE;
  }

  /** NO_DEADLINE removes it. */
  setDeadline(entry: Entry, deadline: Int64): void {
    if (!entry.isTimed) {
      if (deadline === NO_DEADLINE) return;
      entry.widenHeader(TIMED);
    }
    if (typeof deadline === 'bigint') this.farDeadlines.set(entry.key, deadline);
    else if (this.farDeadlines.size > 0) this.farDeadlines.delete(entry.key);
    this.deadlines.set(entry.handle, typeof deadline === 'number' ? deadline : Number(deadline));
  }

  scheduleMembers(entry: Entry, deadline: number): void {
    if (!(entry.flags & MEMBERS_TIMED)) {
      if (deadline === NO_DEADLINE) return;
      entry.widenHeader(MEMBERS_TIMED);
    }
    this.memberDeadlines.set(entry.handle, deadline);
  }

  /**
   * Keeps the key and its members from coming due, while another server decides when they end. `exactDeadlineOf` and
   * snapshots still give their deadlines. Call `unshelve` before a command gets at it.
   */
  shelve(entry: Entry): void {
    if (this.memberDeadlineOf(entry) !== NO_DEADLINE) this.scheduleMembers(entry, SHELVED);
    if (this.deadlineOf(entry) === NO_DEADLINE) return;
    this.farDeadlines.set(entry.key, this.exactDeadlineOf(entry));
    this.deadlines.set(entry.handle, SHELVED);
  }

  /** The key may have gone or changed since. */
  unshelve(key: Slice): void {
    const entry = this.find(key);
    if (!entry) return;
    this.setDeadline(entry, this.exactDeadlineOf(entry));
    if (this.memberDeadlineOf(entry) !== SHELVED) return;
    const { timed } = (this.types.of(entry).members as MemberExpiry).open(entry);
    this.scheduleMembers(entry, timed.deadlineOrder.deadline);
  }

  isBlessed(entry: Entry): boolean {
    return this.blessed?.has(this.storage.hasher.of(entry.key), entry.handle) ?? false;
  }

  setBlessed(entry: Entry, isBlessed: boolean): void {
    if (this.isBlessed(entry) === isBlessed) return;
    const hash = this.storage.hasher.of(entry.key);
    this.blessed ??= HashIndex.create(this.memory);
    if (isBlessed) return this.blessed.insert(hash, entry.handle);
    this.blessed.remove(hash, entry.handle);
    if (this.blessed.size === 0) while (this.dismantleBlessed());
  }

  moved(entry: Entry, from: Handle): void {
    if (this.blessed?.has(this.storage.hasher.of(entry.key), from))
      this.blessed.replace(this.storage.hasher.of(entry.key), from, entry.handle);
    if (entry.indexed) this.index.replace(this.storage.hasher.of(entry.key), from, entry.handle);
    if (entry.isTimed) this.deadlines.moved(entry.handle);
    if (entry.flags & MEMBERS_TIMED) this.memberDeadlines.moved(entry.handle);
  }

  /** Keeps the table whole for a reader, such as a snapshot, even if its database is flushed. */
  retain(): void {
    this.users++;
  }

  release(): void {
    if (--this.users === 0) this.storage.reclaimer.discard(this);
  }

  dismantle(): boolean {
    if (this.dismantleBlessed() || this.rosters?.dismantleSome()) return false;
    if (this.listing?.dismantle() === false) return false;
    this.deadlines.release();
    this.memberDeadlines.release();
    this.dismantledUpTo = this.index.dismantle(this.dismantledUpTo, (handle) => this.free(this.open(handle)));
    return this.dismantledUpTo === 0;
  }

  /** Frees a piece of that index, and returns whether any is left. */
  private dismantleBlessed(): boolean {
    if (!this.blessed) return false;
    this.dismantledUpTo = this.blessed.dismantle(this.dismantledUpTo, () => {});
    if (this.dismantledUpTo === 0) this.blessed = undefined;
    return this.blessed !== undefined;
  }

  /** Apart from `find`, which is often compiled while a new server's lookups all miss, with nothing inlined for a hit. */
  private openIfNamed(handle: Handle, key: Slice): Entry | undefined {
    const block = this.memory.block(handle);
    const valueStart = endOfKey(block, offsetOf(handle), key);
    return valueStart === OTHER_KEY
      ? undefined
      : new Entry(this.storage, this, key, handle, block, valueStart);
  }

  /** The roster is told only once the new slot is had, since that may fail. */
  private dropEnrolled(entry: Entry, length: number): void {
    const old = this.open(entry.leaveSlot(length));
    this.rosters?.remove(old);
    this.free(old);
  }

  /** If memory runs out, the entry leaves the index again. */
  private enrol(entry: Entry): void {
    let isListed = false;
    try {
      this.listing?.add(entry);
      isListed = true;
      if (this.types.hasRosters) this.rosters ??= new Rosters(this.storage, this.types);
      this.rosters?.add(entry);
    } catch (error) {
      if (isListed) this.listing?.remove(entry);
      this.index.remove(this.storage.hasher.of(entry.key), entry.handle);
      throw error;
    }
  }

  private unlink(entry: Entry): void {
    this.rosters?.remove(entry);
    if (this.blessed) this.setBlessed(entry, false);
    if (entry.isTimed) {
      this.setDeadline(entry, NO_DEADLINE);
      this.scheduleMembers(entry, NO_DEADLINE);
    }
    if (!entry.indexed) return;
    this.index.remove(this.storage.hasher.of(entry.key), entry.handle);
    this.listing?.remove(entry);
  }

  private free(entry: Entry): void {
    if (entry.flags & OWNS_SLOTS) discard(this.storage, entry.handle, this.types.of(entry));
    else this.memory.free(entry.handle);
  }
}

/** For an entry that has a key. */
export function tableOf(entry: Entry): KeyTable {
  return entry.owner as KeyTable;
}
