import { type Block, copyBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Handle, offsetOf } from '../../memory/memory';
import {
  ACCESS_SHIFT,
  HEADER_BYTES,
  KEY_POSITION_AT,
  keyLengthOf,
  keyStartOf,
  POSITIONS_MASK,
  TYPE_AT,
  VALUE_FLAGS_MASK,
  VALUE_LENGTH_AT,
  valueOffsetFor,
  writeHeader,
} from './entry-layout';
import type { Storage } from './storage';

const NO_KEY = Slice.empty();

/** What refers to an entry: a database's table, or the value that it is a part of. */
export interface EntryOwner {
  /** The entry is in another slot now. */
  moved(entry: Entry, from: Handle): void;
  /** The earliest deadline among the value's members is now this. */
  scheduleMembers(entry: Entry, deadline: number): void;
}

/**
 * A view of one key's slot, for the length of a command. A value that changes size may move to another slot:
 * the view that changed it follows, but any other view of that key, and any slice of its bytes, goes stale.
 * So a command whose source and destination may be the same key opens it once.
 *
 * A value can also keep parts of itself in entries that have no key, to have them grow and shrink in the same way.
 */
export class Entry {
  /** False while the value is being built, before it takes its key's place. */
  indexed = true;

  constructor(
    readonly storage: Storage,
    readonly owner: EntryOwner,
    readonly key: Slice,
    public handle: Handle,
    public block: Block,
    /** Where the value's bytes are in `block`. */
    public valueStart: number,
  ) {}

  /** Its `key` is a slice of its own slot. */
  static open(storage: Storage, owner: EntryOwner, handle: Handle): Entry {
    const block = storage.memory.block(handle);
    const key = new Slice(block, keyStartOf(block, offsetOf(handle)), keyLengthOf(block, offsetOf(handle)));
    return new Entry(storage, owner, key, handle, block, key.start + key.length);
  }

  /** With arbitrary value bytes, and room for `spareBytes` more. `head` is its flags and access bits. */
  static allocate(
    storage: Storage,
    owner: EntryOwner,
    key: Slice,
    head: number,
    typeCode: number,
    valueLength: number,
    spareBytes = 0,
  ): Entry {
    const handle = storage.memory.allocate(valueOffsetFor(head, key.length) + valueLength + spareBytes);
    const block = storage.memory.block(handle);
    const valueStart = writeHeader(block, offsetOf(handle), head, typeCode, key.length, valueLength);
    key.copyTo(block, valueStart - key.length);
    return new Entry(storage, owner, key, handle, block, valueStart);
  }

  static openPart(storage: Storage, owner: EntryOwner, handle: Handle): Entry {
    const block = storage.memory.block(handle);
    return new Entry(storage, owner, NO_KEY, handle, block, offsetOf(handle) + HEADER_BYTES);
  }

  static allocatePart(storage: Storage, owner: EntryOwner, valueLength: number): Entry {
    return Entry.allocate(storage, owner, NO_KEY, 0, 0, valueLength);
  }

  get flags(): number {
    return this.block.getUint8(offsetOf(this.handle));
  }

  set flags(flags: number) {
    this.block.setUint8(offsetOf(this.handle), flags);
  }

  get typeCode(): number {
    return this.block.getUint8(offsetOf(this.handle) + TYPE_AT);
  }

  /** Whether it has room for a deadline, as one that never had any does not. */
  get isTimed(): boolean {
    return (this.flags & POSITIONS_MASK) !== 0;
  }

  /** 24 bits about the key's use, for eviction. */
  get access(): number {
    return this.block.getInt32(offsetOf(this.handle), true) >>> ACCESS_SHIFT;
  }

  set access(value: number) {
    this.block.setInt32(offsetOf(this.handle), (value << ACCESS_SHIFT) | this.flags, true);
  }

  get valueLength(): number {
    return this.block.getUint16(offsetOf(this.handle) + VALUE_LENGTH_AT, true);
  }

  get valueEnd(): number {
    return this.valueStart + this.valueLength;
  }

  /**
   * At `at` in the value, turns `removed` bytes into `inserted` arbitrary ones. Returns where those start in
   * `block`, which may be a new one. The value must stay within MAX_INLINE_BYTES.
   */
  splice(at: number, removed: number, inserted: number): number {
    if (removed === inserted) return this.valueStart + at;
    const { handle, valueLength } = this;
    const valueOffset = this.valueStart - offsetOf(handle);
    const spliced = this.storage.memory.splice(
      handle,
      valueOffset + valueLength,
      valueOffset + at,
      removed,
      inserted,
    );
    if (spliced !== handle) this.follow(spliced, valueOffset);
    this.block.setUint16(offsetOf(spliced) + VALUE_LENGTH_AT, valueLength - removed + inserted, true);
    return this.valueStart + at;
  }

  /** Replaces the value with arbitrary bytes, and returns where they start. It frees no slot that the old ones named. */
  resize(length: number): number {
    return this.splice(0, this.valueLength, length);
  }

  /** Makes it a value of another type, or a fresh one of the same, with none of the type's flags. */
  retype(typeCode: number): void {
    this.flags &= ~VALUE_FLAGS_MASK;
    this.block.setUint8(offsetOf(this.handle) + TYPE_AT, typeCode);
  }

  /** Makes room for more positions in heaps. `flag` is TIMED or MEMBERS_TIMED. */
  widenHeader(flag: number): void {
    const { handle, flags } = this;
    const before = flags & POSITIONS_MASK;
    const valueOffset = this.valueStart - offsetOf(handle);
    const { memory } = this.storage;
    const spliced = memory.splice(
      handle,
      valueOffset + this.valueLength,
      HEADER_BYTES + before,
      0,
      flag - before,
    );
    const block = memory.block(spliced);
    block.setUint8(offsetOf(spliced), (flags & ~POSITIONS_MASK) | flag);
    for (let at = before; at < flag; at += 4)
      block.setInt32(offsetOf(spliced) + KEY_POSITION_AT + at, 0, true);
    this.follow(spliced, valueOffset + flag - before);
  }

  /** Moves to a new slot with arbitrary value bytes, and leaves the old one whole for the caller to free. */
  leaveSlot(valueLength: number): Handle {
    const { handle, block } = this;
    const { memory } = this.storage;
    const valueOffset = this.valueStart - offsetOf(handle);
    const fresh = memory.allocate(valueOffset + valueLength);
    copyBytes(block, offsetOf(handle), memory.block(fresh), offsetOf(fresh), valueOffset);
    memory.block(fresh).setUint16(offsetOf(fresh) + VALUE_LENGTH_AT, valueLength, true);
    this.follow(fresh, valueOffset);
    return handle;
  }

  private follow(handle: Handle, valueOffset: number): void {
    const from = this.handle;
    this.handle = handle;
    this.block = this.storage.memory.block(handle);
    this.valueStart = offsetOf(handle) + valueOffset;
    if (handle !== from) this.owner.moved(this, from);
  }
}

/** For an entry that nothing refers to: whoever holds the view reads `handle` again after a change. */
export const NO_OWNER: EntryOwner = { moved() {}, scheduleMembers() {} };
