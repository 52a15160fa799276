// A run of entries in one slot. After the header come the number and names of the first entry's fields, which
// entries with the same fields do not repeat, and then the entries.
//
// The node's row in its log holds what a search or a trim needs, so neither has to touch the slot. That may be shared
// with a fork, and is then copied before it is written. A deleted entry keeps its bytes until the whole node goes,
// unless it is at the start of the last node, as in a short capped stream.

import { type Block, copyBytes, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { readVarint, varintBytes } from '../../base/bytes/varint';
import { type Handle, offsetOf } from '../../memory/memory';
import { sizeClassOf } from '../../memory/size-classes';
import { readSized, skipSized } from '../../store/entries/sized-bytes';
import type { Rows } from '../../store/rows/rows';
import {
  EntryFlag,
  entryAfter,
  isDeleted,
  MS_WEIGHT,
  markDeleted,
  roomForEntry,
  sizeBytes,
  WIDE_MS,
  writeNatural,
  writeSizes,
} from './entry-format';
import { ID_BYTES, StreamId } from './id';
import { frameBytes, headBytes, integerBytes, wideIdBytes } from './listpack-size';
import type { Pairs } from './pairs';

/** What a row holds after the node's first ID. Places count from the start of the slot. */
export enum NodeRow {
  Handle = 16,
  LiveCount = 20,
  /** The first entry that is not deleted. */
  Start = 24,
  End = 28,
  Bytes = 32,
}

/** What the slot holds after the node's last ID. */
const ENTRY_COUNT_AT = ID_BYTES;
const LISTPACK_BYTES_AT = ENTRY_COUNT_AT + 4;
const HEADER_BYTES = LISTPACK_BYTES_AT + 4;

/** A node that is moved, or closed up, to make room gets a quarter to spare. */
const SPARE_SHIFT = 2;

/** A view of a node, good until its log gains or loses one. Entries are named by their offsets in `block`. */
export class StreamNode {
  declare block: Block;
  declare private handle: Handle;
  declare private base: number;

  constructor(
    private readonly rows: Rows,
    private readonly index: number,
  ) {
    this.open(rows.get(index, NodeRow.Handle));
  }

  /** Adds a node with one entry, and a slot of at least `minBytes`, after the others. */
  static append(rows: Rows, id: StreamId, pairs: Pairs, minBytes: number): void {
    const { memory, length: index } = rows;
    const start = HEADER_BYTES + pairs.fieldBytes;
    const handle = memory.allocate(Math.max(minBytes, start + roomForEntry(pairs.maxValueBytes)));
    try {
      rows.insert(index);
    } catch (error) {
      memory.free(handle);
      throw error;
    }
    id.write(rows.block, rows.at(index));
    rows.set(index, NodeRow.Handle, handle);
    rows.set(index, NodeRow.LiveCount, 0);
    rows.set(index, NodeRow.Start, start);
    rows.set(index, NodeRow.End, start);
    const node = new StreamNode(rows, index);
    node.set(ENTRY_COUNT_AT, 0);
    node.set(LISTPACK_BYTES_AT, headBytes(pairs.count) + pairs.fieldListpackBytes);
    pairs.writeFields(node.block, node.fieldsStart);
    node.append(id, pairs);
  }

  /** Even if that entry is deleted; and the same for `lastId`. */
  get firstId(): StreamId {
    return StreamId.read(this.rows.block, this.rows.at(this.index));
  }

  get lastId(): StreamId {
    return StreamId.read(this.block, this.base);
  }

  get liveCount(): number {
    return this.rows.get(this.index, NodeRow.LiveCount);
  }

  /** Deleted entries too. */
  get entryCount(): number {
    return this.get(ENTRY_COUNT_AT);
  }

  get usedBytes(): number {
    return this.rows.get(this.index, NodeRow.End);
  }

  get listpackBytes(): number {
    const { liveCount } = this;
    return this.get(LISTPACK_BYTES_AT) + integerBytes(liveCount) + integerBytes(this.entryCount - liveCount);
  }

  /** The first entry that is not deleted. */
  get start(): number {
    return this.base + this.rows.get(this.index, NodeRow.Start);
  }

  get end(): number {
    return this.base + this.usedBytes;
  }

  /** Where the number of shared fields is, followed by their names. */
  get fieldsStart(): number {
    return this.base + HEADER_BYTES;
  }

  /** The shared fields' names. */
  get fields(): Slice[] {
    const { block, fieldsStart } = this;
    const count = readVarint(block, fieldsStart);
    const names: Slice[] = [];
    for (let at = fieldsStart + varintBytes(count); names.length < count; at = skipSized(block, at))
      names.push(readSized(block, at));
    return names;
  }

  /** Whether all of its entries, deleted ones too, are below the ID. */
  isBelow(id: StreamId): boolean {
    return id.compareAt(this.block, this.base) > 0;
  }

  append(id: StreamId, pairs: Pairs): void {
    const { rows, index } = this;
    const hasOwnFields = !pairs.hasFieldsAt(this.block, this.fieldsStart);
    const room = roomForEntry(hasOwnFields ? pairs.fieldBytes + pairs.maxValueBytes : pairs.maxValueBytes);
    this.unshare();
    if (this.usedBytes + room > rows.memory.capacity(this.handle)) this.makeRoom(room);
    const { block, base, end } = this;
    const pairsStart = this.writeId(end + sizeBytes(room), id, hasOwnFields ? EntryFlag.OwnFields : 0);
    const bytes = writeSizes(block, end, pairs.writeValues(block, pairsStart, hasOwnFields), room);
    const fieldBytes = hasOwnFields ? pairs.fieldListpackBytes : 0;
    this.add(
      LISTPACK_BYTES_AT,
      frameBytes(pairs.count, hasOwnFields) + fieldBytes + pairs.valueListpackBytes,
    );
    this.add(ENTRY_COUNT_AT, 1);
    id.write(block, base);
    rows.set(index, NodeRow.End, end + bytes - base);
    rows.set(index, NodeRow.LiveCount, this.liveCount + 1);
  }

  /** Gives back what it has to spare, once no more entries will come. */
  seal(): void {
    const { usedBytes } = this;
    if (sizeClassOf(usedBytes) < sizeClassOf(this.rows.memory.capacity(this.handle))) this.move(usedBytes);
  }

  /** Another entry must be left. */
  delete(entry: number): void {
    const { rows, index, base } = this;
    if (entry === this.start) {
      let start = entryAfter(this.block, entry);
      while (isDeleted(this.block, start)) start = entryAfter(this.block, start);
      rows.set(index, NodeRow.Start, start - base);
    } else {
      this.unshare();
      markDeleted(this.block, entry - base + this.base);
    }
    rows.set(index, NodeRow.LiveCount, this.liveCount - 1);
  }

  /** Writes a new entry's head and ID, counts what Redis would spend on that, and returns the offset after them. */
  private writeId(at: number, id: StreamId, flags: number): number {
    const { block, firstId } = this;
    const ms = id.msSince(firstId);
    if (ms >= WIDE_MS || id.hasWideSequence || firstId.hasWideSequence) {
      this.add(LISTPACK_BYTES_AT, wideIdBytes(id, firstId));
      block.setUint8(at, flags | EntryFlag.WideId);
      id.write(block, at + 1);
      return at + 1 + ID_BYTES;
    }
    const sequence = id.roundedSequence;
    const change = sequence - firstId.roundedSequence;
    this.add(LISTPACK_BYTES_AT, integerBytes(ms) + integerBytes(change));
    return writeNatural(block, writeNatural(block, at, ms * MS_WEIGHT + flags), ms === 0 ? change : sequence);
  }

  /** Leaves out the deleted entries at the start. */
  private makeRoom(bytes: number): void {
    const { rows, index, block, base, handle, start } = this;
    const { memory } = rows;
    const liveBytes = this.end - start;
    const firstEntry = this.fieldsEnd - base;
    const needed = firstEntry + liveBytes + bytes;
    const wanted = needed + (liveBytes >>> SPARE_SHIFT);
    if (wanted <= memory.capacity(handle)) {
      moveBytes(block, start, base + firstEntry, liveBytes);
    } else {
      this.place(memory.duplicate(handle, wanted, firstEntry));
      copyBytes(block, start, this.block, this.base + firstEntry, liveBytes);
      memory.free(handle);
    }
    rows.set(index, NodeRow.Start, firstEntry);
    rows.set(index, NodeRow.End, firstEntry + liveBytes);
  }

  private get fieldsEnd(): number {
    const { block, fieldsStart } = this;
    const count = readVarint(block, fieldsStart);
    let at = fieldsStart + varintBytes(count);
    for (let i = 0; i < count; i++) at = skipSized(block, at);
    return at;
  }

  private unshare(): void {
    const { memory } = this.rows;
    if (memory.isShared(this.handle)) this.move(memory.capacity(this.handle));
  }

  private move(bytes: number): void {
    this.place(this.rows.memory.reallocate(this.handle, bytes, this.usedBytes));
  }

  private place(handle: Handle): void {
    this.rows.set(this.index, NodeRow.Handle, handle);
    this.open(handle);
  }

  private open(handle: Handle): void {
    this.handle = handle;
    this.block = this.rows.memory.block(handle);
    this.base = offsetOf(handle);
  }

  private get(field: number): number {
    return this.block.getInt32(this.base + field, true);
  }

  private set(field: number, value: number): void {
    this.block.setInt32(this.base + field, value, true);
  }

  private add(field: number, change: number): void {
    this.set(field, this.get(field) + change);
  }
}
