// Handles in the order of their keys, which are whole numbers below 2^63: a sorted array, cut into chunks.
// Keys that follow each other are found without a search, and gaps between keys cost nothing.
//
// The header holds the last chunk, which is the only one of a small table. A directory holds those before it, each
// behind a key that none of its own is above. No chunk is empty, unless the table is.

import { type Block, copyBytes } from '../../base/bytes/block';
import type { Int64 } from '../../base/numbers/int64';
import { type Handle, type Memory, NULL } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { SlotVisitor } from '../entries/slots';
import { readInt64 } from '../rdb/reader';
import { putInt64 } from '../rdb/writer';
import { ROWS_HEADER_BYTES, Rows, rowsHandle, rowsLength, rowsStart } from './rows';

const DIRECTORY_AT = 0;
const LAST_CHUNK_AT = ROWS_HEADER_BYTES;
/** A header of zeros stands for an empty table. */
export const SLOT_TABLE_BYTES: number = 2 * ROWS_HEADER_BYTES;

const KEY_HIGH_AT = 4;
const KEY_BYTES = 8;
const ROW_BYTES = KEY_BYTES + 4;
const DIRECTORY_ROW_BYTES = KEY_BYTES + ROWS_HEADER_BYTES;
const CHUNK_ROWS = 256;
const SLOTS_PER_STEP = 256;
const WORD_RANGE = 2 ** 32;

/** Visits the handle that is stored at this place, and the slots that it leads to. Returns how many those are in all. */
export type HandleVisitor = (block: Block, at: number) => number;

/** A view that stands at one key, or between two. It is good until another view changes the table. */
export class SlotTable {
  private readonly rows: Rows;
  /** Undefined while there is only the last chunk. */
  private directory: Rows | undefined;
  private chunk: number;
  private position = 0;

  constructor(
    private readonly memory: Memory,
    private readonly home: Block,
    private readonly headerAt: number,
  ) {
    this.rows = new Rows(memory, ROW_BYTES, home, headerAt + LAST_CHUNK_AT);
    this.chunk = rowsLength(home, headerAt + DIRECTORY_AT);
    this.directory = this.chunk > 0 ? this.openDirectory() : undefined;
  }

  get key(): Int64 {
    return readInt64(this.rows.block, this.rows.at(this.position));
  }

  get handle(): Handle {
    return this.rows.get(this.position, KEY_BYTES);
  }

  set handle(handle: Handle) {
    this.rows.set(this.position, KEY_BYTES, handle);
  }

  /** Goes to the key and returns its handle, or goes to where it would be and returns NULL. */
  find(key: Int64): Handle {
    const { rows, directory } = this;
    const high = typeof key === 'number' ? (key / WORD_RANGE) | 0 : Number(key >> 32n);
    const low = typeof key === 'number' ? key >>> 0 : Number(BigInt.asUintN(32, key));
    const chunk = directory
      ? countBelow(directory, high, low, Math.ceil(((low - directory.get(0, 0)) | 0) / CHUNK_ROWS) | 0)
      : 0;
    if (chunk !== this.chunk) this.open(chunk);
    const last = rows.length - 1;
    if (last < 0) {
      this.position = 0;
      return NULL;
    }
    // The directory is more likely to be in the CPU's cache.
    const highest = directory && chunk < directory.length ? directory.get(chunk, 0) : rows.get(last, 0);
    const position = countBelow(rows, high, low, last - ((highest - low) | 0));
    this.position = position;
    const isThere =
      position <= last && rows.get(position, 0) >>> 0 === low && rows.get(position, KEY_HIGH_AT) === high;
    return isThere ? this.handle : NULL;
  }

  // These three return whether there is such a key to go to.

  /** The first that is not below the key, or for a descent the last that is not above it. */
  seek(key: Int64, descends: boolean): boolean {
    if (this.find(key) !== NULL) return true;
    if (!descends) this.position--;
    return this.step(descends);
  }

  step(descends: boolean): boolean {
    const { rows, chunk } = this;
    this.position += descends ? -1 : 1;
    if (this.position >= 0 && this.position < rows.length) return true;
    if (chunk === (descends ? 0 : this.lastChunk)) return false;
    this.open(descends ? chunk - 1 : chunk + 1);
    this.position = descends ? rows.length - 1 : 0;
    return true;
  }

  last(): boolean {
    this.open(this.lastChunk);
    this.position = this.rows.length - 1;
    return this.position >= 0;
  }

  /** The next key in a direction, without going there. */
  peek(descends: boolean): Int64 | undefined {
    const { chunk, position } = this;
    const key = this.step(descends) ? this.key : undefined;
    if (chunk !== this.chunk) this.open(chunk);
    this.position = position;
    return key;
  }

  /** Adds a key that is missing, and stands at it. If memory runs out, the slot is freed and the table is as it was. */
  add(key: Int64, handle: Handle): void {
    const { rows } = this;
    try {
      this.find(key);
      if (rows.length === CHUNK_ROWS) {
        this.split();
        this.find(key);
      }
      const at = rows.insert(this.position);
      putInt64(rows.block, at, key);
      this.handle = handle;
    } catch (error) {
      this.memory.free(handle);
      throw error;
    }
  }

  /** Forgets the key, without freeing its slot. It never fails. The view then stands nowhere. */
  remove(): void {
    const { rows, directory, chunk } = this;
    rows.remove(this.position, 1);
    if (rows.length > 0 || !directory) return;
    const dropped = Math.min(chunk, directory.length - 1);
    if (dropped < chunk) this.copyHeader(dropped, chunk);
    directory.remove(dropped, 1);
    if (directory.length === 0) this.directory = undefined;
    this.open(this.lastChunk);
  }

  /** See `SlotOwner`. */
  visitSlots(cursor: number, visit: SlotVisitor, visitHandle: HandleVisitor): number {
    const { rows } = this;
    if (cursor === 0) this.directory?.visitSlot(visit);
    let visited = 0;
    let position = cursor % CHUNK_ROWS;
    for (let chunk = Math.floor(cursor / CHUNK_ROWS); chunk <= this.lastChunk; chunk++, position = 0) {
      this.open(chunk);
      for (; position < rows.length; position++) {
        if (visited >= SLOTS_PER_STEP) return chunk * CHUNK_ROWS + position;
        if (position === 0) rows.visitSlot(visit);
        visited += visitHandle(rows.block, rows.at(position) + KEY_BYTES);
      }
    }
    return 0;
  }

  private get lastChunk(): number {
    return this.directory ? this.directory.length : 0;
  }

  private openDirectory(): Rows {
    return new Rows(this.memory, DIRECTORY_ROW_BYTES, this.home, this.headerAt + DIRECTORY_AT);
  }

  private open(chunk: number): void {
    this.chunk = chunk;
    this.rows.open(this.homeOf(chunk), this.headerOf(chunk));
  }

  /** Where a chunk's header is. */
  private homeOf(chunk: number): Block {
    const { directory } = this;
    return directory && chunk < directory.length ? directory.block : this.home;
  }

  private headerOf(chunk: number): number {
    const { directory } = this;
    return directory && chunk < directory.length
      ? directory.at(chunk) + KEY_BYTES
      : this.headerAt + LAST_CHUNK_AT;
  }

  private copyHeader(from: number, to: number): void {
    copyBytes(this.homeOf(from), this.headerOf(from), this.homeOf(to), this.headerOf(to), ROWS_HEADER_BYTES);
  }

  /** Moves the upper half of the chunk to a new slot; or none of it, if the table grows at its end. */
  private split(): void {
    const { memory, rows, chunk } = this;
    const kept = chunk === this.lastChunk && this.position === CHUNK_ROWS ? CHUNK_ROWS : CHUNK_ROWS / 2;
    const directory = this.directory ?? this.openDirectory();
    const fresh = memory.allocate(CHUNK_ROWS * ROW_BYTES);
    let row: number;
    try {
      row = directory.insert(chunk);
    } catch (error) {
      memory.free(fresh);
      throw error;
    }
    this.directory = directory;
    this.open(chunk + 1);
    copyBytes(rows.block, rows.at(kept - 1), directory.block, row, KEY_BYTES);
    this.copyHeader(chunk + 1, chunk);
    const lower = new Rows(memory, ROW_BYTES, directory.block, row + KEY_BYTES);
    rows.adopt(fresh);
    for (let i = kept; i < CHUNK_ROWS; i++)
      copyBytes(lower.block, lower.at(i), rows.block, rows.insert(rows.length), ROW_BYTES);
    lower.remove(kept, CHUNK_ROWS - kept);
  }
}

function isBelow(rows: Rows, index: number, high: number, low: number): boolean {
  const rowHigh = rows.get(index, KEY_HIGH_AT);
  return rowHigh < high || (rowHigh === high && rows.get(index, 0) >>> 0 < low);
}

/** `guess` is what it would be if the keys had no gaps. */
function countBelow(rows: Rows, high: number, low: number, guess: number): number {
  let from = 0;
  let to = rows.length;
  if (guess >= 0 && guess <= to) {
    if (guess < to && isBelow(rows, guess, high, low)) from = guess + 1;
    else if (guess > 0 && !isBelow(rows, guess - 1, high, low)) to = guess - 1;
    else return guess;
  }
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (isBelow(rows, middle, high, low)) from = middle + 1;
    else to = middle;
  }
  return from;
}

/** Asks for the rows that `find` reads in a small table. */
export function prefetchTable(home: Block, headerAt: number, prefetcher: Prefetcher): void {
  prefetcher.add(rowsHandle(home, headerAt + LAST_CHUNK_AT), rowsStart(home, headerAt + LAST_CHUNK_AT));
}
