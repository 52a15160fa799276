import { copyBytes } from '../../base/bytes/block';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import type { Entry } from '../../store/entries/entry';
import type { SlotVisitor } from '../../store/entries/slots';
import { ROWS_HEADER_BYTES, Rows } from '../../store/rows/rows';
import { SlotWalk } from '../../store/rows/slot-walk';
import { LINK_BYTES } from './run';

// The entry's value, after the rows' header.
const SIZE_AT = ROWS_HEADER_BYTES;
/** As a double. */
const RUN_BYTES_AT = SIZE_AT + 4;
export const DIRECTORY_BYTES: number = RUN_BYTES_AT + 8;

/** A run's start and end count from the start of its slot. */
export enum Row {
  Handle = 0,
  Start = 4,
  End = 8,
  Position = 12,
  Bytes = 16,
}

/** Elements in all chunks. */
export function sizeOf({ block, valueStart }: Entry): number {
  return block.getInt32(valueStart + SIZE_AT, true);
}

/** What the elements would take as a single run. */
export function runBytesOf({ block, valueStart }: Entry): number {
  return block.getFloat64(valueStart + RUN_BYTES_AT, true);
}

export function addToTotals(entry: Entry, bytes: number, elements: number): void {
  entry.block.setInt32(entry.valueStart + SIZE_AT, sizeOf(entry) + elements, true);
  entry.block.setFloat64(entry.valueStart + RUN_BYTES_AT, runBytesOf(entry) + bytes, true);
}

/**
 * The chunks of a large list, in order: each one's slot, the part of it that is in use, and the position of its first
 * element. Positions count from an arbitrary origin and wrap at 32 bits, so a push or pop at the head renumbers one chunk.
 */
export class ChunkDirectory {
  readonly memory: Memory;
  private readonly rows: Rows;

  constructor(private readonly entry: Entry) {
    this.memory = entry.storage.memory;
    this.rows = new Rows(this.memory, Row.Bytes, entry.block, entry.valueStart);
  }

  get length(): number {
    return this.rows.length;
  }

  /** For an entry of zeros: gives it a slot for its rows, and a first chunk that starts with a run. */
  begin(rowsSlot: Handle, handle: Handle, runBytes: number, size: number): void {
    this.rows.adopt(rowsSlot);
    this.insert(0, 0);
    this.place(0, handle, offsetOf(handle), offsetOf(handle) + runBytes);
    addToTotals(this.entry, runBytes, size);
  }

  handle(chunk: number): Handle {
    return this.rows.get(chunk, Row.Handle);
  }

  /** Where the chunk's run starts in its block. */
  start(chunk: number): number {
    return offsetOf(this.rows.get(chunk, Row.Handle)) + this.rows.get(chunk, Row.Start);
  }

  end(chunk: number): number {
    return offsetOf(this.rows.get(chunk, Row.Handle)) + this.rows.get(chunk, Row.End);
  }

  usedBytes(chunk: number): number {
    return this.rows.get(chunk, Row.End) - this.rows.get(chunk, Row.Start);
  }

  /** The spare bytes before or after the chunk's run. */
  room(chunk: number, atHead: boolean): number {
    const { rows } = this;
    return atHead
      ? rows.get(chunk, Row.Start)
      : this.memory.capacity(this.handle(chunk)) - rows.get(chunk, Row.End);
  }

  /** The list index of the chunk's first element; for `length`, the list's size. */
  firstIndex(chunk: number): number {
    const { rows } = this;
    return chunk === rows.length
      ? sizeOf(this.entry)
      : (rows.get(chunk, Row.Position) - rows.get(0, Row.Position)) | 0;
  }

  count(chunk: number): number {
    return this.firstIndex(chunk + 1) - this.firstIndex(chunk);
  }

  /** The last chunk that starts at or before a list index. */
  find(index: number): number {
    const { rows } = this;
    let low = 0;
    let high = rows.length - 1;
    if (index < this.firstIndex(1)) return 0;
    if (index >= this.firstIndex(high)) return high;
    const origin = rows.get(0, Row.Position);
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (((rows.get(middle, Row.Position) - origin) | 0) <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** `start` and `end` are in the slot's block. */
  place(chunk: number, handle: Handle, start: number, end: number): void {
    const { rows } = this;
    rows.set(chunk, Row.Handle, handle);
    rows.set(chunk, Row.Start, start - offsetOf(handle));
    rows.set(chunk, Row.End, end - offsetOf(handle));
  }

  /** Records that a chunk has more or fewer elements and bytes, by renumbering the shorter side. */
  resize(chunk: number, bytes: number, elements: number): void {
    addToTotals(this.entry, bytes, elements);
    if (elements === 0) return;
    if (chunk * 2 < this.length - 1) this.renumber(0, chunk + 1, -elements);
    else this.renumber(chunk + 1, this.length, elements);
  }

  /** Adds to the positions of the chunks from `from` up to, not including, `to`. */
  renumber(from: number, to: number, change: number): void {
    const { rows } = this;
    for (let chunk = from; chunk < to; chunk++)
      rows.set(chunk, Row.Position, rows.get(chunk, Row.Position) + change);
  }

  /** Adds a row for the caller to `place`. It takes the elements from `firstIndex` on from the chunk before. */
  insert(chunk: number, firstIndex: number): void {
    const { rows } = this;
    const origin = rows.length > 0 ? rows.get(0, Row.Position) : 0;
    rows.insert(chunk);
    rows.set(chunk, Row.Position, origin + firstIndex);
  }

  /** Frees the chunks from `from` up to, not including, `to`, with their elements. At least one other must stay. */
  discard(from: number, to: number): void {
    let bytes = 0;
    for (let chunk = from; chunk < to; chunk++) {
      bytes += this.usedBytes(chunk) - LINK_BYTES;
      this.memory.free(this.handle(chunk));
    }
    this.resize(from, -bytes, this.firstIndex(from) - this.firstIndex(to));
    this.rows.remove(from, to - from);
  }

  /** Frees those of these chunks that have no element, but for the list's only one. */
  discardEmpty(from: number, to: number): void {
    const { rows } = this;
    let kept = from;
    for (let chunk = from; chunk < to; chunk++) {
      const isOnly = kept === 0 && chunk === rows.length - 1;
      if (this.usedBytes(chunk) === LINK_BYTES && !isOnly) this.memory.free(this.handle(chunk));
      else if (kept++ !== chunk)
        copyBytes(rows.block, rows.at(chunk), rows.block, rows.at(kept - 1), Row.Bytes);
    }
    if (kept < to) rows.remove(kept, to - kept);
  }
}

/** See `ValueType.visitSlots`. */
export function visitChunkSlots(
  { storage, block, valueStart }: Entry,
  cursor: number,
  visit: SlotVisitor,
): number {
  return new SlotWalk(visit).handlesIn(
    new Rows(storage.memory, Row.Bytes, block, valueStart),
    Row.Handle,
    cursor,
  );
}
