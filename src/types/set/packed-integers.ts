import { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Int64, MAX_INT64_CHARS, narrow, parseInt64, writeInt64 } from '../../base/numbers/int64';
import type { Entry } from '../../store/entries/entry';
import { MAX_INLINE_BYTES } from '../../store/entries/entry-layout';
import { sample } from '../../store/entries/sampling';
import { limitsOf } from './settings';

export type NameVisitor = (member: Slice) => void;

export const COUNT_BYTES = 2;
const WORD_RANGE = 2 ** 32;
/** With a high word of smaller magnitude, an integer is exact as a double. */
const SAFE_HIGH_WORD = 2 ** 21 - 1;

function widthOf(value: Int64): number {
  if (value >= -(2 ** 15) && value < 2 ** 15) return 2;
  return value >= -(2 ** 31) && value < 2 ** 31 ? 4 : 8;
}

function read(block: Block, at: number, width: number): Int64 {
  if (width === 2) return block.getInt16(at, true);
  if (width === 4) return block.getInt32(at, true);
  const high = block.getInt32(at + 4, true);
  if (Math.abs(high) < SAFE_HIGH_WORD) return high * WORD_RANGE + block.getUint32(at, true);
  return narrow(block.getBigInt64(at, true));
}

function write(block: Block, at: number, width: number, value: Int64): void {
  if (width === 2) block.setInt16(at, Number(value), true);
  else if (width === 4) block.setInt32(at, Number(value), true);
  else block.setBigInt64(at, BigInt(value), true);
}

/** A visitor for up to `count` integers, which passes each on as digits that stay good. */
export function spelling(count: number, visit: NameVisitor): (integer: Int64) => void {
  const digits = new Block(Buffer.allocUnsafe(count * MAX_INT64_CHARS));
  let end = 0;
  return (integer) => {
    const start = end;
    end = writeInt64(digits, start, integer);
    visit(new Slice(digits, start, end - start));
  };
}

/**
 * A small set of integers, inside its entry: a 2-byte count, then the members in ascending order, all in 2, 4
 * or 8 bytes.
 */
export class PackedIntegers {
  constructor(private readonly entry: Entry) {}

  get size(): number {
    return this.entry.block.getUint16(this.entry.valueStart, true);
  }

  private get width(): number {
    const { size } = this;
    return size === 0 ? 0 : ((this.entry.valueLength - COUNT_BYTES) / size) | 0;
  }

  private valueAt(index: number, width: number = this.width): Int64 {
    return read(this.entry.block, this.entry.valueStart + COUNT_BYTES + index * width, width);
  }

  has(member: Slice): boolean {
    return this.indexOf(member) >= 0;
  }

  /** Adds a member that is not there, unless this form cannot hold it. */
  tryAdd(member: Slice): boolean {
    const { entry, size } = this;
    const value = parseInt64(member);
    if (value === undefined) return false;
    const width = Math.max(this.width, widthOf(value));
    if (!this.canHold(size + 1, width)) return false;
    if (width > this.width) this.widen(width);
    const at = entry.splice(COUNT_BYTES + this.countBelow(value) * width, 0, width);
    write(entry.block, at, width, value);
    entry.block.setUint16(entry.valueStart, size + 1, true);
    return true;
  }

  delete(member: Slice): boolean {
    const index = this.indexOf(member);
    if (index >= 0) this.removeAt(index);
    return index >= 0;
  }

  pop(visit: NameVisitor): void {
    const index = this.entry.storage.random.below(this.size);
    visit(this.entry.storage.digits(this.valueAt(index)));
    this.removeAt(index);
  }

  sample(count: number, visit: NameVisitor): void {
    const { size } = this;
    const { storage } = this.entry;
    const draw = (): number => storage.random.below(size);
    const show = (index: number): void => visit(storage.digits(this.valueAt(index)));
    if (Math.abs(count) === 1) return show(draw());
    const forEach = (visitIndex: (index: number) => void): void => {
      for (let index = 0; index < size; index++) visitIndex(index);
    };
    sample({ size, forEach, draw }, count, storage.random, show);
  }

  forEachInteger(visit: (integer: Int64) => void): void {
    const { block, valueStart, valueLength } = this.entry;
    const { width } = this;
    for (let at = valueStart + COUNT_BYTES; at < valueStart + valueLength; at += width)
      visit(read(block, at, width));
  }

  integers(): Int64[] {
    const { size, width } = this;
    const integers: Int64[] = new Array(size);
    for (let index = 0; index < size; index++) integers[index] = this.valueAt(index, width);
    return integers;
  }

  /** Makes an empty set hold these, which must be in ascending order. Returns false if they are too many. */
  tryFill(integers: readonly Int64[]): boolean {
    const { entry } = this;
    const { length } = integers;
    if (length === 0) return true;
    const width = Math.max(widthOf(integers[0]), widthOf(integers[length - 1]));
    if (!this.canHold(length, width)) return false;
    const start = entry.splice(COUNT_BYTES, 0, length * width);
    for (let index = 0; index < length; index++)
      write(entry.block, start + index * width, width, integers[index]);
    entry.block.setUint16(entry.valueStart, length, true);
    return true;
  }

  forEach(visit: NameVisitor): void {
    this.forEachInteger(spelling(this.size, visit));
  }

  private indexOf(member: Slice): number {
    const value = parseInt64(member);
    if (value === undefined) return -1;
    const index = this.countBelow(value);
    return index < this.size && this.valueAt(index) === value ? index : -1;
  }

  private removeAt(index: number): void {
    const { entry, size, width } = this;
    entry.splice(COUNT_BYTES + index * width, width, 0);
    entry.block.setUint16(entry.valueStart, size - 1, true);
  }

  private canHold(count: number, width: number): boolean {
    return (
      count <= limitsOf(this.entry.storage)['set-max-intset-entries'] &&
      COUNT_BYTES + count * width <= MAX_INLINE_BYTES
    );
  }

  private countBelow(value: Int64): number {
    const { width, size } = this;
    // Results of set operations, and most IDs, arrive in order.
    if (size === 0 || this.valueAt(size - 1, width) < value) return size;
    let low = 0;
    for (let high = size - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.valueAt(middle, width) < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private widen(width: number): void {
    const { entry, size, width: oldWidth } = this;
    entry.splice(entry.valueLength, 0, size * (width - oldWidth));
    for (let index = size - 1; index >= 0; index--) {
      write(
        entry.block,
        entry.valueStart + COUNT_BYTES + index * width,
        width,
        this.valueAt(index, oldWidth),
      );
    }
  }
}
