// A count-min sketch (Cormode and Muthukrishnan, 2005). An item adds to one cell in each row. Others may add to the
// same cells, so the least of them is the best count, and is never too low.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { addInt64, type Int64, multiplyInt64, narrow } from '../../../base/numbers/int64';
import type { Entry } from '../../../store/entries/entry';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';
import { type Dimensions, GRID_HEADER_BYTES, Grid } from '../shared/grid';
import { Access } from '../shared/places';
import { PAGE_BYTES, type Sheet } from '../shared/sheet';
import { maxCountFor, readCell, USUAL_CELL_BYTES, writeCell } from './cells';

export const OVERFLOW: ReplyError = new ReplyError('CMS: INCRBY overflow');
export const UNDERFLOW: ReplyError = new ReplyError('CMS: INCRBY underflow');
export const MERGE_OVERFLOW: ReplyError = new ReplyError('CMS: MERGE overflow');

const TOTAL_AT = GRID_HEADER_BYTES;
const CELL_BYTES_AT = TOTAL_AT + 8;
export const COUNT_MIN_HEADER_BYTES: number = CELL_BYTES_AT + 4;

export interface Shape extends Dimensions {
  readonly cellBytes: number;
}

export interface Term {
  readonly sketch: CountMinSketch;
  readonly weight: Int64;
}

export function bytesFor({ width, depth, cellBytes }: Shape): number {
  return width * depth * cellBytes;
}

/** `sum` and the weighted count, which must stay within 64 bits. */
function accumulate(sum: Int64, count: Int64, weight: Int64): Int64 {
  const product = typeof count === 'number' ? multiplyInt64(weight, count) : narrow(count * BigInt(weight));
  const result = product === undefined ? undefined : addInt64(sum, product);
  if (result === undefined) throw MERGE_OVERFLOW;
  return result;
}

export class CountMinSketch extends Grid implements Shape {
  constructor(entry: Entry) {
    super(entry, COUNT_MIN_HEADER_BYTES);
  }

  get cellBytes(): number {
    return this.entry.block.getUint8(this.entry.valueStart + CELL_BYTES_AT);
  }

  /** Of all increments. */
  get total(): Int64 {
    return readInt64(this.entry.block, this.entry.valueStart + TOTAL_AT);
  }

  set total(total: Int64) {
    putInt64(this.entry.block, this.entry.valueStart + TOTAL_AT, total);
  }

  /** Whether a cell stops at its limit, as in Redis 8.6. Otherwise an increment that would pass that is refused. */
  get saturates(): boolean {
    return this.cellBytes === USUAL_CELL_BYTES;
  }

  /** Its sheet is added besides. */
  setShape(shape: Shape): void {
    this.setDimensions(shape);
    this.entry.block.setUint8(this.entry.valueStart + CELL_BYTES_AT, shape.cellBytes);
  }

  count(item: Slice): Int64 {
    const { cellBytes } = this;
    const cells = this.cellsOf(item, cellBytes, Access.Read);
    let least = readCell(cells.block(0), cells.start(0), cellBytes);
    for (let row = 1; row < cells.count; row++) {
      const count = readCell(cells.block(row), cells.start(row), cellBytes);
      if (count < least) least = count;
    }
    return least;
  }

  /** Returns the item's new count, or throws and changes nothing. */
  increment(item: Slice, amount: Int64): Int64 {
    const { cellBytes, saturates } = this;
    const max = maxCountFor(cellBytes);
    const total = addInt64(this.total, amount);
    if (amount < 0 && (total === undefined || total < 0)) throw UNDERFLOW;
    if (total === undefined) throw OVERFLOW;
    const cells = this.cellsOf(item, cellBytes, Access.Write);
    for (let row = 0; row < cells.count; row++) {
      const count = addInt64(readCell(cells.block(row), cells.start(row), cellBytes), amount) ?? Infinity;
      if (count < 0) throw UNDERFLOW;
      if (count > max && !saturates) throw OVERFLOW;
    }
    let least = max;
    for (let row = 0; row < cells.count; row++) {
      let count = addInt64(readCell(cells.block(row), cells.start(row), cellBytes), amount) ?? max;
      if (count > max) count = max;
      writeCell(cells.block(row), cells.start(row), cellBytes, count);
      if (count < least) least = count;
    }
    this.total = total;
    return least;
  }

  /** Becomes the sum of sketches of its shape, among which this very view may be. If it throws, nothing has changed. */
  setToSum(terms: readonly Term[]): void {
    const total = terms.reduce<Int64>((sum, { sketch, weight }) => accumulate(sum, sketch.total, weight), 0);
    if (total < 0) throw MERGE_OVERFLOW;
    const draft = this.addSheet(bytesFor(this));
    try {
      this.fillWithSum(this.sheet(draft), terms);
    } catch (error) {
      this.removeSheet(draft);
      throw error;
    }
    this.removeSheet(0);
    this.total = total;
  }

  private fillWithSum(target: Sheet, terms: readonly Term[]): void {
    const { cellBytes } = this;
    const max = maxCountFor(cellBytes);
    for (let offset = 0; offset < target.length; offset += PAGE_BYTES) {
      const sources = terms.map(({ sketch }) => sketch.sheet(0).partAt(offset));
      target.own(offset);
      const page = target.partAt(offset);
      for (let at = 0; at < page.length; at += cellBytes) {
        let sum: Int64 = 0;
        for (let i = 0; i < sources.length; i++)
          sum = accumulate(
            sum,
            readCell(sources[i].block, sources[i].start + at, cellBytes),
            terms[i].weight,
          );
        if (sum < 0 || sum > max) throw MERGE_OVERFLOW;
        writeCell(page.block, page.start + at, cellBytes, sum);
      }
    }
  }
}
