// Records by name: a stream's groups or producers, or a group's consumers. Each is an entry of its own with the name
// for its key, which never moves within a command, and has a serial that stays the same for as long as it exists.
//
// The rows lead from serials to entries, and those that are free form a list. A roster of more than a few also has an
// index from names to serials.

import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { keyLengthOf, keyStartOf, OWNS_SLOTS } from '../../store/entries/entry-layout';
import { visitHandleAt } from '../../store/entries/slots';
import type { Storage } from '../../store/entries/storage';
import { ROWS_HEADER_BYTES, Rows, rowsHandle, rowsLength, rowsStart } from '../../store/rows/rows';
import type { SlotWalk } from '../../store/rows/slot-walk';
import { NameIndex } from './name-index';

export const NOBODY = -1;

/** The header, after that of the rows. */
const SIZE_AT = ROWS_HEADER_BYTES;
/** One more than the serial, as in the rows, so that zero stands for NOBODY. */
const FIRST_FREE_AT = SIZE_AT + 4;
const INDEX_AT = FIRST_FREE_AT + 4;
/** As a double. */
const ENTRY_BYTES_AT = INDEX_AT + 4;
export const ROSTER_BYTES: number = ENTRY_BYTES_AT + 8;

const HANDLE = 0;
const NEXT_FREE = 4;
const ROW_BYTES = 8;

const MAX_UNINDEXED_ROWS = 8;
const MAX_SORTED_TO_SAVE = 1024;

/** Where the record starts, in the block of its entry. */
export function recordOf(block: Block, handle: Handle): number {
  return keyStartOf(block, offsetOf(handle)) + keyLengthOf(block, offsetOf(handle));
}

export function nameOf(block: Block, handle: Handle): Slice {
  return new Slice(block, keyStartOf(block, offsetOf(handle)), keyLengthOf(block, offsetOf(handle)));
}

/** The first row in pass 0, and its record in pass 1. */
export function prefetchRoster(
  memory: Memory,
  home: Block,
  headerAt: number,
  pass: number,
  prefetcher: Prefetcher,
): void {
  const rows = rowsHandle(home, headerAt);
  if (rows === NULL) return;
  if (pass === 0) prefetcher.add(rows, rowsStart(home, headerAt));
  else prefetcher.add(memory.block(rows).getInt32(rowsStart(home, headerAt) + HANDLE, true));
}

/** A view, which remembers nothing. */
export class Roster {
  constructor(
    private readonly storage: Storage,
    private readonly home: Block,
    private readonly headerAt: number,
  ) {}

  get size(): number {
    return this.read(SIZE_AT);
  }

  /** Of the rows, names and records, without the slots that the records refer to. */
  get bytes(): number {
    return this.rowCount * ROW_BYTES + this.entryBytes;
  }

  /** Every serial is below this. */
  get rowCount(): number {
    return rowsLength(this.home, this.headerAt);
  }

  /** Of those that exist, in rising order. */
  get serials(): number[] {
    const serials: number[] = [];
    for (let serial = 0; serial < this.rowCount; serial++)
      if (this.handleOf(serial) !== NULL) serials.push(serial);
    return serials;
  }

  /** In the order of the names, as Redis lists them. */
  get sortedSerials(): number[] {
    const named = this.serials.map((serial) => ({ serial, name: this.nameAt(serial) }));
    return named.sort((a, b) => a.name.compare(b.name)).map(({ serial }) => serial);
  }

  /** The same, as Redis saves them, unless sorting would take long. */
  get serialsToSave(): number[] {
    return this.size > MAX_SORTED_TO_SAVE ? this.serials : this.sortedSerials;
  }

  /** NULL for a serial that is free. */
  handleOf(serial: number): Handle {
    const { home, headerAt } = this;
    const block = this.storage.memory.block(rowsHandle(home, headerAt));
    return block.getInt32(rowsStart(home, headerAt) + serial * ROW_BYTES + HANDLE, true);
  }

  /** The serial, or NOBODY. */
  find(name: Slice): number {
    if (this.isIndexed) return this.index.find(name) ?? NOBODY;
    for (let serial = 0; serial < this.rowCount; serial++) {
      const handle = this.handleOf(serial);
      if (handle === NULL) continue;
      const block = this.storage.memory.block(handle);
      if (name.equalsAt(block, keyStartOf(block, offsetOf(handle)), keyLengthOf(block, offsetOf(handle))))
        return serial;
    }
    return NOBODY;
  }

  /** The name must be new. Returns the serial of a record of zeros. If memory runs out, the name is not added. */
  add(name: Slice, recordBytes: number): number {
    const { rows, storage } = this;
    if (this.read(FIRST_FREE_AT) === 0) {
      rows.insert(rows.length);
      this.release(rows.length - 1);
    }
    const serial = this.read(FIRST_FREE_AT) - 1;
    const { handle, block, valueStart, valueEnd } = Entry.allocate(
      storage,
      NO_OWNER,
      name,
      OWNS_SLOTS,
      0,
      recordBytes,
    );
    block.bytes.fill(0, valueStart, valueEnd);
    this.write(FIRST_FREE_AT, rows.get(serial, NEXT_FREE));
    rows.set(serial, HANDLE, handle);
    this.count(handle, 1);
    if (rows.length > MAX_UNINDEXED_ROWS)
      this.index.add(this.isIndexed ? [serial] : this.serials, (it) => this.nameAt(it));
    return serial;
  }

  /** Its entry is the caller's to free. It never fails. */
  remove(serial: number): void {
    if (this.isIndexed) this.index.delete(this.nameAt(serial));
    this.count(this.handleOf(serial), -1);
    this.release(serial);
    if (this.size > 0) return;
    this.index.drop();
    this.rows.clear();
    this.write(FIRST_FREE_AT, 0);
  }

  /** `visitRecord` goes through the slots that a record refers to. */
  visitSlots(
    walk: SlotWalk,
    cursor: number,
    visitRecord: (handle: Handle, serial: number, cursor: number) => number,
  ): number {
    const { rows } = this;
    if (cursor === 0) rows.visitSlot(walk.visit);
    return walk.parts(rows.length + 1, cursor, (serial, inner) => {
      if (serial === rows.length) return this.index.visitSlots(inner, walk.visit);
      if (inner === 0) visitHandleAt(rows.block, rows.at(serial) + HANDLE, walk.visit);
      return this.handleOf(serial) === NULL ? 0 : visitRecord(this.handleOf(serial), serial, inner);
    });
  }

  private get rows(): Rows {
    return new Rows(this.storage.memory, ROW_BYTES, this.home, this.headerAt);
  }

  private get entryBytes(): number {
    return this.home.getFloat64(this.headerAt + ENTRY_BYTES_AT, true);
  }

  private get isIndexed(): boolean {
    return this.read(INDEX_AT) !== NULL;
  }

  private get index(): NameIndex {
    return new NameIndex(this.storage, this.home, this.headerAt + INDEX_AT);
  }

  private nameAt(serial: number): Slice {
    const handle = this.handleOf(serial);
    return nameOf(this.storage.memory.block(handle), handle);
  }

  private release(serial: number): void {
    const { rows } = this;
    rows.set(serial, HANDLE, NULL);
    rows.set(serial, NEXT_FREE, this.read(FIRST_FREE_AT));
    this.write(FIRST_FREE_AT, serial + 1);
  }

  private count(handle: Handle, sign: 1 | -1): void {
    const bytes = this.entryBytes + sign * this.storage.memory.capacity(handle);
    this.home.setFloat64(this.headerAt + ENTRY_BYTES_AT, bytes, true);
    this.write(SIZE_AT, this.size + sign);
  }

  private read(at: number): number {
    return this.home.getInt32(this.headerAt + at, true);
  }

  private write(at: number, value: number): void {
    this.home.setInt32(this.headerAt + at, value, true);
  }
}
