import type { Handle } from '../../memory/memory';

const HANDLE = 0;
const START = 1;
const END = 2;
const POSITION = 3;
const ROW_WORDS = 4;
const SPARE_ROWS = 2;

/**
 * The chunks of a large list, in order: each one's slot, the part of its block that is in use, and the position
 * of its first element. Positions count from an arbitrary origin and wrap at 32 bits, so a push or pop at the
 * head renumbers one chunk. The rows have spare room on both sides.
 */
export class ChunkDirectory {
  length = 0;
  /** Elements in all chunks. */
  size = 0;
  private rows = new Int32Array(2 * SPARE_ROWS * ROW_WORDS);
  private firstRow = SPARE_ROWS;
  /** The position of the list's first element. */
  private origin = 0;

  get bytes(): number {
    return this.rows.byteLength;
  }

  handle(chunk: number): Handle {
    return this.rows[this.wordOf(chunk) + HANDLE];
  }

  start(chunk: number): number {
    return this.rows[this.wordOf(chunk) + START];
  }

  end(chunk: number): number {
    return this.rows[this.wordOf(chunk) + END];
  }

  /** The list index of the chunk's first element; for `length`, the list's size. */
  firstIndex(chunk: number): number {
    return chunk === this.length ? this.size : (this.rows[this.wordOf(chunk) + POSITION] - this.origin) | 0;
  }

  count(chunk: number): number {
    return this.firstIndex(chunk + 1) - this.firstIndex(chunk);
  }

  /** The last chunk that starts at or before a list index. */
  find(index: number): number {
    let low = 0;
    let high = this.length - 1;
    if (index >= this.firstIndex(high)) return high;
    if (index < this.firstIndex(1)) return 0;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.firstIndex(middle) <= index) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  place(chunk: number, handle: Handle, start: number, end: number): void {
    const word = this.wordOf(chunk);
    this.rows[word + HANDLE] = handle;
    this.rows[word + START] = start;
    this.rows[word + END] = end;
  }

  /** Records that the first chunk has grown at its start, or the last at its end. Negative amounts shrink it. */
  resizeEnd(atHead: boolean, bytes: number, elements: number): void {
    this.size += elements;
    if (atHead) {
      this.origin = (this.origin - elements) | 0;
      this.rows[this.wordOf(0) + POSITION] = this.origin;
      this.rows[this.wordOf(0) + START] -= bytes;
    } else {
      this.rows[this.wordOf(this.length - 1) + END] += bytes;
    }
  }

  /** Records that a chunk has more or fewer elements, by renumbering the shorter side. */
  addToCount(chunk: number, change: number): void {
    const { rows, length } = this;
    this.size += change;
    if (chunk * 2 < length - 1) {
      for (let i = 0; i <= chunk; i++) rows[this.wordOf(i) + POSITION] -= change;
      this.origin = (this.origin - change) | 0;
    } else {
      for (let i = chunk + 1; i < length; i++) rows[this.wordOf(i) + POSITION] += change;
    }
  }

  /** Adds a row for the caller to `place`. It takes the elements from `firstIndex` on from the chunk before. */
  insert(chunk: number, firstIndex: number): void {
    if (this.firstRow === 0 || this.wordOf(this.length) === this.rows.length) this.recentre();
    if (chunk * 2 < this.length) {
      this.moveRows(0, chunk, -1);
      this.firstRow--;
    } else {
      this.moveRows(chunk, this.length, 1);
    }
    this.length++;
    this.rows[this.wordOf(chunk) + POSITION] = this.origin + firstIndex;
  }

  /** Removes the chunks from `from` up to, not including, `to`, with their elements. */
  remove(from: number, to: number): void {
    const removed = this.firstIndex(to) - this.firstIndex(from);
    this.addToCount(from, -removed);
    if (from < this.length - to) {
      this.moveRows(0, from, to - from);
      this.firstRow += to - from;
    } else {
      this.moveRows(to, this.length, from - to);
    }
    this.length -= to - from;
    if ((this.length + SPARE_ROWS) * ROW_WORDS * 4 < this.rows.length) this.recentre();
  }

  private wordOf(chunk: number): number {
    return (this.firstRow + chunk) * ROW_WORDS;
  }

  private moveRows(from: number, to: number, distance: number): void {
    if (from < to) this.rows.copyWithin(this.wordOf(from + distance), this.wordOf(from), this.wordOf(to));
  }

  private recentre(): void {
    const spare = SPARE_ROWS + (this.length >>> 2);
    const rows = new Int32Array((this.length + 2 * spare) * ROW_WORDS);
    rows.set(this.rows.subarray(this.wordOf(0), this.wordOf(this.length)), spare * ROW_WORDS);
    this.rows = rows;
    this.firstRow = spare;
  }
}
