import { type Block, copyBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type HandleVisitor, HashIndex } from '../../memory/hash-index';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';
import { readSized, sizedBytes, sizedEquals, skipSized, writeSized } from '../../store/entries/sized-bytes';
import type { Storage } from '../../store/entries/storage';

/**
 * The members of a large hash, set or sorted set, found by name. Each is one record: `prefixBytes` of the
 * owner's, the name behind its length, then a tail of the owner's.
 */
export class MemberTable {
  readonly index: HashIndex;
  private dismantledUpTo = 0;
  private readonly memory: Memory;
  private recordBytes = 0;

  constructor(
    private readonly storage: Storage,
    private readonly prefixBytes: number,
  ) {
    this.memory = storage.memory;
    this.index = HashIndex.create(storage.memory);
  }

  get size(): number {
    return this.index.size;
  }

  get bytes(): number {
    return this.index.bytes + this.memory.capacity(this.index.root) + this.recordBytes;
  }

  find(name: Slice): Handle {
    const hash = this.storage.hasher.of(name);
    let record = this.index.find(hash);
    while (record !== NULL && !sizedEquals(this.block(record), this.nameStart(record), name)) {
      record = this.index.find(hash, record);
    }
    return record;
  }

  /** Adds a name that is not there yet. Its prefix and tail hold arbitrary bytes. */
  add(name: Slice, tailBytes: number): Handle {
    const record = this.allocate(this.prefixBytes + sizedBytes(name.length) + tailBytes);
    writeSized(this.block(record), this.nameStart(record), name);
    this.index.insert(this.storage.hasher.of(name), record);
    return record;
  }

  /** Passing the name that it was found by saves hashing it again. */
  remove(record: Handle, name: Slice = this.name(record)): void {
    this.index.remove(this.storage.hasher.of(name), record);
    this.free(record);
  }

  /** Keeps the prefix and the name, and returns the record's handle, which may be new. */
  resizeTail(record: Handle, name: Slice, tailBytes: number): Handle {
    const headBytes = this.tailStart(record) - offsetOf(record);
    if (this.memory.suits(record, headBytes + tailBytes)) return record;
    const moved = this.allocate(headBytes + tailBytes);
    copyBytes(this.block(record), offsetOf(record), this.block(moved), offsetOf(moved), headBytes);
    this.index.replace(this.storage.hasher.of(name), record, moved);
    this.free(record);
    return moved;
  }

  block(record: Handle): Block {
    return this.memory.block(record);
  }

  name(record: Handle): Slice {
    return readSized(this.block(record), this.nameStart(record));
  }

  /** The name, with the hash that a scan gave for it, so that looking it up elsewhere does not hash it again. */
  hashedName(record: Handle, hash: number): Slice {
    const name = this.name(record);
    name.hash = hash;
    return name;
  }

  list(): Handle[] {
    const records: Handle[] = [];
    this.index.forEach((record) => void records.push(record));
    return records;
  }

  tailStart(record: Handle): number {
    return skipSized(this.block(record), this.nameStart(record));
  }

  /** See `LargeValue.compact`. `onMove` gets each moved record's new handle, then its old one. */
  compact(cursor: number, onMove?: (moved: Handle, from: Handle) => void): number {
    return this.index.visitSegment(
      cursor,
      (it) => this.memory.relocate(it),
      (record) => {
        const moved = this.memory.relocate(record);
        if (moved === record) return;
        this.index.replace(this.storage.hasher.of(this.name(moved)), record, moved);
        onMove?.(moved, record);
      },
    );
  }

  dismantle(count: number): boolean {
    const free: HandleVisitor = (record) => this.memory.free(record);
    this.dismantledUpTo = this.index.dismantle(this.dismantledUpTo, free);
    return count > 0 && this.dismantledUpTo === 0;
  }

  private nameStart(record: Handle): number {
    return offsetOf(record) + this.prefixBytes;
  }

  private allocate(bytes: number): Handle {
    const record = this.memory.allocate(bytes);
    this.recordBytes += this.memory.capacity(record);
    return record;
  }

  private free(record: Handle): void {
    this.recordBytes -= this.memory.capacity(record);
    this.memory.free(record);
  }
}
