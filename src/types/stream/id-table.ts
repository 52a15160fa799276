// Records of a fixed size in the order of their IDs: a sorted array, cut into chunks.
//
// The header holds the last chunk, which is the one that grows and the only one of a small table. A directory holds
// those before it, each behind an ID that none of its records is above. None of those is empty. A chunk may be shared
// with a fork.

import type { Block } from '../../base/bytes/block';
import type { Memory } from '../../memory/memory';
import {
  dropFirstRow,
  ROWS_HANDLE_AT,
  ROWS_HEADER_BYTES,
  Rows,
  rowsHandle,
  rowsLength,
  rowsStart,
} from '../../store/rows/rows';
import type { SlotWalk } from '../../store/rows/slot-walk';
import { countBelow, ID_BYTES, StreamId } from './id';

/** The header, after the number of records. */
const DIRECTORY_AT = 4;
const LAST_CHUNK_AT = DIRECTORY_AT + ROWS_HEADER_BYTES;
export const ID_TABLE_BYTES: number = LAST_CHUNK_AT + ROWS_HEADER_BYTES;

const DIRECTORY_ROW_BYTES = ID_BYTES + ROWS_HEADER_BYTES;
const CHUNK_RECORDS = 128;
/** After this many chunks, each new one starts at its full size. */
const MIN_CHUNKS_TO_RESERVE = 4;
/** A chunk that drains from its start is looked at for memory to give back once in this many records. */
const DRAIN_STRIDE = 16;

export function tableSize(home: Block, headerAt: number): number {
  return home.getInt32(headerAt, true);
}

// Most entries are acknowledged in the order that they came, so these work at a table's start without views.

function firstChunkHome(memory: Memory, home: Block, headerAt: number): Block {
  const directoryAt = headerAt + DIRECTORY_AT;
  return rowsLength(home, directoryAt) > 0 ? memory.block(rowsHandle(home, directoryAt)) : home;
}

function firstChunkAt(home: Block, headerAt: number): number {
  const directoryAt = headerAt + DIRECTORY_AT;
  return rowsLength(home, directoryAt) > 0
    ? rowsStart(home, directoryAt) + ID_BYTES
    : headerAt + LAST_CHUNK_AT;
}

/** The first 32 bits after the ID of the first record, if that has this ID. */
export function peekFirst(memory: Memory, home: Block, headerAt: number, id: StreamId): number | undefined {
  const chunkHome = firstChunkHome(memory, home, headerAt);
  const chunkAt = firstChunkAt(home, headerAt);
  if (rowsLength(chunkHome, chunkAt) === 0) return undefined;
  const block = memory.block(rowsHandle(chunkHome, chunkAt));
  const at = rowsStart(chunkHome, chunkAt);
  return id.compareAt(block, at) === 0 ? block.getInt32(at + ID_BYTES, true) : undefined;
}

/** There must be a record. It never fails. */
export function removeFirst(memory: Memory, recordBytes: number, home: Block, headerAt: number): void {
  const chunkHome = firstChunkHome(memory, home, headerAt);
  const chunkAt = firstChunkAt(home, headerAt);
  if (rowsLength(chunkHome, chunkAt) % DRAIN_STRIDE === 1) {
    const table = new IdTable(memory, recordBytes, home, headerAt);
    table.first(StreamId.MIN);
    table.remove();
  } else {
    dropFirstRow(chunkHome, chunkAt, recordBytes);
    home.setInt32(headerAt, tableSize(home, headerAt) - 1, true);
  }
}

/** A view that stands at one record, or between two. It is good until another view changes the table. */
export class IdTable {
  /** The directory, which a table that has only its last chunk seldom needs. */
  private earlier: Rows | undefined;
  private readonly records: Rows;
  private chunk: number;
  private position = 0;

  constructor(
    memory: Memory,
    recordBytes: number,
    private readonly home: Block,
    private readonly headerAt: number,
  ) {
    this.records = new Rows(memory, recordBytes, home, headerAt + LAST_CHUNK_AT);
    this.chunk = rowsLength(home, headerAt + DIRECTORY_AT);
    this.earlier = this.chunk > 0 ? this.openDirectory() : undefined;
  }

  /** Where the record is; it starts with its ID. */
  get block(): Block {
    return this.records.block;
  }

  get at(): number {
    return this.records.at(this.position);
  }

  get id(): StreamId {
    return StreamId.read(this.block, this.at);
  }

  /** Goes to the record, or to where it would be. */
  find(id: StreamId): boolean {
    const { records } = this;
    const chunk = this.earlier ? countBelow(this.earlier, id) : 0;
    if (chunk !== this.chunk) this.open(chunk);
    this.position = countBelow(records, id);
    return this.position < records.length && id.compareAt(records.block, this.at) === 0;
  }

  /** The same for a record that is to be written or removed, which then cannot fail. */
  findToChange(id: StreamId): boolean {
    if (!this.find(id)) return false;
    this.records.unshare();
    return true;
  }

  /** Goes to the first record that is not below the ID. Like `next` and `last`, it returns whether there is one. */
  first(id: StreamId): boolean {
    return this.find(id) || this.leaveChunkEnd();
  }

  next(): boolean {
    this.position++;
    return this.leaveChunkEnd();
  }

  last(): boolean {
    this.open(this.directory.length);
    if (this.records.length === 0 && this.chunk > 0) this.open(this.chunk - 1);
    this.position = this.records.length - 1;
    return this.position >= 0;
  }

  /**
   * Like `findToChange`, but adds the record if it is missing, with arbitrary bytes after its ID, and returns whether
   * it did. If memory runs out, the records are as they were.
   */
  add(id: StreamId): boolean {
    const { records } = this;
    if (this.isBeyondLast(id)) this.position = records.length;
    else if (this.findToChange(id)) return false;
    if (records.length >= CHUNK_RECORDS) this.split(id);
    records.unshare();
    const at = records.insert(this.position);
    id.write(records.block, at);
    this.count(1);
    return true;
  }

  /** After `findToChange` or `add`. The view then stands nowhere. */
  remove(): void {
    const { records, earlier } = this;
    records.remove(this.position, 1);
    this.count(-1);
    if (records.length > 0 || !earlier || this.chunk === earlier.length) return;
    earlier.remove(this.chunk, 1);
    this.open(earlier.length);
  }

  /** It never fails. The view then stands nowhere. */
  clear(): void {
    const { directory, records } = this;
    for (let chunk = 0; chunk <= directory.length; chunk++) {
      this.open(chunk);
      records.clear();
    }
    directory.clear();
    this.home.setInt32(this.headerAt, 0, true);
  }

  visitSlots(walk: SlotWalk, cursor: number): number {
    if (cursor === 0) this.records.visitSlot(walk.visitShareable);
    return walk.handlesIn(this.directory, ID_BYTES + ROWS_HANDLE_AT, cursor);
  }

  /** Whether the view is in the last chunk, and that ends below the ID. */
  private isBeyondLast(id: StreamId): boolean {
    const { records } = this;
    if (records.length === 0 || this.chunk !== (this.earlier?.length ?? 0)) return false;
    return id.compareAt(records.block, records.at(records.length - 1)) > 0;
  }

  private get directory(): Rows {
    this.earlier ??= this.openDirectory();
    return this.earlier;
  }

  private openDirectory(): Rows {
    return new Rows(this.records.memory, DIRECTORY_ROW_BYTES, this.home, this.headerAt + DIRECTORY_AT);
  }

  private open(chunk: number): void {
    const { directory, records } = this;
    this.chunk = chunk;
    if (chunk === directory.length) records.open(this.home, this.headerAt + LAST_CHUNK_AT);
    else records.open(directory.block, directory.at(chunk) + ID_BYTES);
  }

  private leaveChunkEnd(): boolean {
    if (this.position === this.records.length && this.chunk < this.directory.length) {
      this.open(this.chunk + 1);
      this.position = 0;
    }
    return this.position < this.records.length;
  }

  /** Puts the lower half of the chunk in one of its own, or all of it if the table grows at its end. */
  private split(id: StreamId): void {
    const { directory, records, chunk } = this;
    const { length } = records;
    const isAppending = chunk === directory.length && this.position === length;
    const lower = isAppending ? length : length >>> 1;
    const row = directory.insert(chunk);
    this.open(chunk + 1);
    StreamId.read(records.block, records.at(lower - 1)).write(directory.block, row);
    // Each takes its half of the same slot, until the one that is written moves out.
    records.shareWith(directory.block, row + ID_BYTES);
    records.remove(0, lower);
    this.open(chunk);
    records.remove(lower, length - lower);
    this.find(id);
    if (isAppending && chunk >= MIN_CHUNKS_TO_RESERVE) records.resize(CHUNK_RECORDS);
  }

  private count(change: number): void {
    const { home, headerAt } = this;
    home.setInt32(headerAt, tableSize(home, headerAt) + change, true);
  }
}
