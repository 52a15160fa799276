// A sequence of fixed-size rows in one slot, with spare room at both ends. Adding or removing a row at an end takes
// constant time on average; anywhere else it moves the rows on the shorter side.
//
// Whatever owns the rows keeps their header among its own bytes. A header of zeros stands for no rows and no slot.

import { type Block, copyBytes, moveBytes } from '../../base/bytes/block';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';
import { type SlotVisitor, visitHandleAt } from '../entries/slots';

export const ROWS_HANDLE_AT = 0;
/** The bytes in the slot before the first row. */
const HEAD_ROOM_AT = 4;
const LENGTH_AT = 8;
export const ROWS_HEADER_BYTES = 12;

/** A slot is given up for a smaller one when it is this many times too large, and not tiny. */
const MAX_SPARSENESS = 6;
const MIN_SPARE_BYTES = 256;

// These work on a header without the cost of a view.

export function rowsHandle(home: Block, headerAt: number): Handle {
  return home.getInt32(headerAt + ROWS_HANDLE_AT, true);
}

export function rowsLength(home: Block, headerAt: number): number {
  return home.getInt32(headerAt + LENGTH_AT, true);
}

/** Where the first row is in the slot's block. */
export function rowsStart(home: Block, headerAt: number): number {
  return offsetOf(rowsHandle(home, headerAt)) + home.getInt32(headerAt + HEAD_ROOM_AT, true);
}

/** Another row must be left. Unlike `Rows.remove`, it never gives memory back. */
export function dropFirstRow(home: Block, headerAt: number, rowBytes: number): void {
  home.setInt32(headerAt + HEAD_ROOM_AT, home.getInt32(headerAt + HEAD_ROOM_AT, true) + rowBytes, true);
  home.setInt32(headerAt + LENGTH_AT, rowsLength(home, headerAt) - 1, true);
}

/** A view, which remembers the header: once another view has changed the rows, `open` this one again. */
export class Rows {
  declare handle: Handle;
  declare block: Block;
  declare length: number;
  declare private start: number;
  declare private home: Block;
  declare private headerAt: number;

  constructor(
    readonly memory: Memory,
    readonly rowBytes: number,
    home: Block,
    headerAt: number,
  ) {
    this.open(home, headerAt);
  }

  /** Turns to the rows whose header is at this place. */
  open(home: Block, headerAt: number): void {
    const handle = home.getInt32(headerAt + ROWS_HANDLE_AT, true);
    this.handle = handle;
    this.block = this.memory.block(handle);
    this.length = home.getInt32(headerAt + LENGTH_AT, true);
    this.start = offsetOf(handle) + home.getInt32(headerAt + HEAD_ROOM_AT, true);
    this.home = home;
    this.headerAt = headerAt;
  }

  /** Where a row is in `block`. */
  at(index: number): number {
    return this.start + index * this.rowBytes;
  }

  /** One 32-bit field of a row. */
  get(index: number, field: number): number {
    return this.block.getInt32(this.start + index * this.rowBytes + field, true);
  }

  set(index: number, field: number, value: number): void {
    this.block.setInt32(this.start + index * this.rowBytes + field, value, true);
  }

  /** Adds a row of arbitrary bytes, and returns where it is. If memory runs out, nothing has changed. */
  insert(index: number): number {
    const { rowBytes, length } = this;
    const atHead = index * 2 < length;
    if (this.roomAt(atHead) < rowBytes) this.makeRoom(atHead);
    const { block, start } = this;
    const at = this.at(index);
    if (atHead) moveBytes(block, start, start - rowBytes, at - start);
    else moveBytes(block, at, at + rowBytes, (length - index) * rowBytes);
    this.place(atHead ? start - rowBytes : start, length + 1);
    return this.at(index);
  }

  /** It never fails. */
  remove(index: number, count: number): void {
    const { block, start, rowBytes } = this;
    const length = this.length - count;
    if (length === 0) return this.clear();
    const atHead = index * 2 < length;
    if (atHead) moveBytes(block, start, this.at(count), index * rowBytes);
    else moveBytes(block, this.at(index + count), this.at(index), (length - index) * rowBytes);
    this.place(atHead ? this.at(count) : start, length);
    if (this.memory.capacity(this.handle) > length * rowBytes * MAX_SPARSENESS + MIN_SPARE_BYTES)
      this.shrink();
  }

  clear(): void {
    this.memory.freeIfAny(this.handle);
    this.adopt(NULL);
  }

  /** Starts again with no rows, in a slot that the caller has allocated. It frees nothing. */
  adopt(handle: Handle): void {
    this.moveTo(handle, 0, 0);
  }

  /** Moves the rows to the start of a new slot, with room for this many in all. */
  resize(capacity: number): void {
    this.moveTo(this.memory.allocate(capacity * this.rowBytes), 0, this.length);
  }

  /** Makes a header at another place stand for the same rows, at least one, in a slot that the two share. */
  shareWith(home: Block, headerAt: number): void {
    copyBytes(this.home, this.headerAt, home, headerAt, ROWS_HEADER_BYTES);
    this.memory.share(this.handle);
  }

  /** If their slot may be shared, this comes before any change to the rows but a removal at an end. */
  unshare(): void {
    const { memory, handle, length } = this;
    if (length > 0 && memory.isShared(handle))
      this.moveTo(memory.allocate(memory.capacity(handle)), this.roomAt(true), length);
  }

  /** See `SlotOwner`. */
  visitSlot(visit: SlotVisitor): void {
    visitHandleAt(this.home, this.headerAt + ROWS_HANDLE_AT, visit);
    this.open(this.home, this.headerAt);
  }

  private roomAt(atHead: boolean): number {
    const { handle } = this;
    if (atHead) return this.start - offsetOf(handle);
    return handle === NULL ? 0 : offsetOf(handle) + this.memory.capacity(handle) - this.at(this.length);
  }

  /** The end that grows gets three quarters of the room. */
  private makeRoom(atHead: boolean): void {
    const { memory, rowBytes, length } = this;
    const spareRows = (this.roomAt(true) + this.roomAt(false)) / rowBytes;
    const isRoomy = spareRows >= 1 + (length >>> 3);
    const handle = isRoomy ? this.handle : memory.allocate((length + 1 + (length >>> 1)) * rowBytes);
    const spare = ((memory.capacity(handle) / rowBytes) | 0) - length;
    this.moveTo(handle, (atHead ? spare - (spare >>> 2) : spare >>> 2) * rowBytes, length);
  }

  private shrink(): void {
    const handle = this.memory.tryAllocate(2 * this.length * this.rowBytes);
    if (handle !== NULL) this.moveTo(handle, 0, this.length);
  }

  /** Takes `length` rows along, and frees the slot that they leave. */
  private moveTo(handle: Handle, headRoom: number, length: number): void {
    const block = this.memory.block(handle);
    const start = offsetOf(handle) + headRoom;
    if (handle === this.handle) {
      moveBytes(block, this.start, start, length * this.rowBytes);
    } else if (length > 0) {
      copyBytes(this.block, this.start, block, start, length * this.rowBytes);
      this.memory.free(this.handle);
    }
    this.handle = handle;
    this.block = block;
    this.home.setInt32(this.headerAt + ROWS_HANDLE_AT, handle, true);
    this.place(start, length);
  }

  private place(start: number, length: number): void {
    this.start = start;
    this.length = length;
    this.home.setInt32(this.headerAt + HEAD_ROOM_AT, start - offsetOf(this.handle), true);
    this.home.setInt32(this.headerAt + LENGTH_AT, length, true);
  }
}
