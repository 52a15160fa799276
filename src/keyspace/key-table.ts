import { copyBytes } from '../base/block';
import type { Int64 } from '../base/int64';
import { Slice } from '../base/slice';
import { DeadlineHeap, NO_DEADLINE } from '../memory/deadline-heap';
import { HashIndex } from '../memory/hash-index';
import { type Handle, type Memory, NULL, offsetOf } from '../memory/memory';
import { NameMap } from '../memory/name-map';
import type { Reclaimable } from '../memory/reclaimer';
import { Entry, type EntryOwner } from '../values/entry';
import {
  entryBytes,
  HEADER_BYTES,
  keyLengthOf,
  keyStartOf,
  MARK,
  TIMED,
  writeHeader,
} from '../values/entry-layout';
import type { Storage } from '../values/storage';
import type { Value, ValueType } from '../values/value-type';

/**
 * The content of one database: its entries, their index, and one heap of key and field deadlines. It knows
 * nothing of time or events. SWAPDB and FLUSHDB exchange whole tables, so neither walks any keys.
 */
export class KeyTable implements EntryOwner, Reclaimable {
  readonly index: HashIndex;
  /** A key stands in it as its handle, and a hash's earliest field as the negated handle. */
  readonly deadlines: DeadlineHeap;
  /** How many keys have a deadline of their own. */
  timedKeys = 0;
  /** The `mark` of new entries. */
  mark = false;
  private readonly memory: Memory;
  /** The exact value of each deadline that a double would round. */
  private readonly farDeadlines: NameMap<bigint>;
  private users = 1;

  constructor(readonly storage: Storage) {
    this.memory = storage.memory;
    this.index = new HashIndex(storage.memory);
    this.deadlines = new DeadlineHeap(storage.memory, HEADER_BYTES);
    this.farDeadlines = new NameMap(storage.hasher);
  }

  /** Includes keys that are due. */
  get size(): number {
    return this.index.size;
  }

  find(key: Slice): Entry | undefined {
    const hash = this.storage.hasher.of(key);
    for (let handle = this.index.find(hash); handle !== NULL; handle = this.index.find(hash, handle)) {
      const block = this.memory.block(handle);
      const keyStart = keyStartOf(block, offsetOf(handle));
      if (key.equalsAt(block, keyStart, keyLengthOf(block, offsetOf(handle)))) {
        return new Entry(this, key, handle, block, keyStart + key.length);
      }
    }
    return undefined;
  }

  /** For reading only: the entry's `key` is a slice of its own slot. To change it, `find` a copy of the key. */
  open(handle: Handle): Entry {
    const block = this.memory.block(handle);
    const key = new Slice(block, keyStartOf(block, offsetOf(handle)), keyLengthOf(block, offsetOf(handle)));
    return new Entry(this, key, handle, block, key.start + key.length);
  }

  /** A new entry with arbitrary value bytes, not yet indexed. `head` is its flags and access bits. */
  allocate(key: Slice, head: number, valueLength: number): Entry {
    const handle = this.memory.allocate(entryBytes(head, key.length, valueLength));
    const block = this.memory.block(handle);
    const marked = this.mark ? head | MARK : head & ~MARK;
    const keyStart = writeHeader(block, offsetOf(handle), marked, key.length, valueLength);
    key.copyTo(block, keyStart);
    const entry = new Entry(this, key, handle, block, keyStart + key.length);
    entry.indexed = false;
    return entry;
  }

  /** A new, empty value, not yet indexed. `head` lacks the type. */
  allocateEmpty(key: Slice, head: number, type: ValueType<Value>): Entry {
    const entry = this.allocate(key, head | type.code, type.emptyBytes);
    for (let i = 0; i < type.emptyBytes; i++) entry.block.setUint8(entry.valueStart + i, 0);
    return entry;
  }

  /** The key must not be in the table. */
  insert(entry: Entry): void {
    this.index.insert(this.storage.hasher.of(entry.key), entry.handle);
    entry.indexed = true;
  }

  /** Inserts the source's bytes and deadlines under a new key. Both then refer to one blob or large value. */
  insertAlias(source: Entry, key: Slice): Entry {
    const from = source.owner as KeyTable;
    const entry = this.allocate(key, (source.access << 8) | source.flags, source.valueLength);
    copyBytes(source.block, source.valueStart, entry.block, entry.valueStart, source.valueLength);
    this.insert(entry);
    this.setDeadline(entry, from.exactDeadlineOf(source));
    this.scheduleMembers(entry, from.memberDeadlineOf(source));
    return entry;
  }

  /** Like `insertAlias`, but with a value of its own. If memory runs out, nothing has changed. */
  insertCopy(source: Entry, key: Slice): Entry {
    const copy = this.insertAlias(source, key);
    try {
      copy.unshareValue();
    } catch (error) {
      this.removeSlot(copy);
      throw error;
    }
    return copy;
  }

  remove(entry: Entry): void {
    entry.releaseValue();
    this.removeSlot(entry);
  }

  /** Removes the key but not its blob or large value, which an alias has taken over. */
  removeSlot(entry: Entry): void {
    if (entry.isTimed) {
      this.setDeadline(entry, NO_DEADLINE);
      this.deadlines.set(-entry.handle, NO_DEADLINE);
    }
    if (entry.indexed) this.index.remove(this.storage.hasher.of(entry.key), entry.handle);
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
    return entry.isTimed ? this.deadlines.deadlineOf(-entry.handle) : NO_DEADLINE;
  }

  /** NO_DEADLINE removes it. */
  setDeadline(entry: Entry, deadline: Int64): void {
    if (!this.prepareTimers(entry, deadline)) return;
    if (typeof deadline === 'bigint') this.farDeadlines.set(entry.key, deadline);
    else if (this.farDeadlines.size > 0) this.farDeadlines.delete(entry.key);
    const { deadlines } = this;
    const sizeBefore = deadlines.size;
    deadlines.set(entry.handle, typeof deadline === 'number' ? deadline : Number(deadline));
    this.timedKeys += deadlines.size - sizeBefore;
  }

  scheduleMembers(entry: Entry, deadline: number): void {
    if (this.prepareTimers(entry, deadline)) this.deadlines.set(-entry.handle, deadline);
  }

  moved(entry: Entry, from: Handle): void {
    if (entry.indexed) this.index.replace(this.storage.hasher.of(entry.key), from, entry.handle);
    if (entry.flags & TIMED) {
      this.deadlines.moved(entry.handle);
      this.deadlines.moved(-entry.handle);
    }
  }

  /** Keeps the table whole for a reader, such as a snapshot, even if its database is flushed. */
  retain(): void {
    this.users++;
  }

  release(): void {
    if (--this.users === 0) this.storage.reclaimer.discard(this);
  }

  dismantle(count: number): boolean {
    this.deadlines.release();
    return this.index.dismantle(count, (handle) => {
      this.open(handle).releaseValue();
      this.memory.free(handle);
    });
  }

  /** Returns whether the heap needs to hear of this deadline. */
  private prepareTimers(entry: Entry, deadline: Int64): boolean {
    if (entry.isTimed) return true;
    if (deadline === NO_DEADLINE) return false;
    entry.becomeTimed();
    return true;
  }
}
