import { compareValues } from '../expressions/value';
import { Best } from './best';
import type { Meter } from './meter';
import type { Row, Stage } from './row';

export interface SortSlot {
  readonly slot: number;
  readonly isDescending: boolean;
}

/** A row that lacks a value comes last in either direction. Ties follow the direction of the last key. */
export function rowOrder(keys: readonly SortSlot[], meter: Meter): (one: Row, other: Row) => number {
  const tieSign = keys.at(-1)?.isDescending ? -1 : 1;
  return (one, other) => {
    for (const { slot, isDescending } of keys) {
      const left = one.values[slot];
      const right = other.values[slot];
      meter.spend(typeof left === 'string' ? 1 + left.length : 1);
      if (left === undefined || right === undefined) {
        if (left !== right) return left === undefined ? 1 : -1;
        continue;
      }
      const order = compareValues(left, right);
      if (order !== 0) return isDescending ? -order : order;
    }
    return tieSign * (one.order - other.order);
  };
}

/** The first so many rows in an order, with what they hold counted. */
export class BestRows extends Best<Row> {
  constructor(
    count: number,
    order: (one: Row, other: Row) => number,
    private readonly meter: Meter,
  ) {
    super(count, order, (row) => meter.release(row.bytes));
  }

  override offer(row: Row): boolean {
    const isKept = super.offer(row);
    if (isKept) this.meter.hold(row.bytes);
    return isKept;
  }
}

/** Takes in all rows before it gives the first. */
export class Sorter implements Stage {
  /** The next is last. */
  private sorted: Row[] | undefined = undefined;

  constructor(
    private readonly upstream: Stage,
    private readonly best: BestRows,
    private readonly meter: Meter,
    /** Takes out of a row what has gone since it came, as a cursor may be slow to ask. False if that is all. */
    private readonly review: (row: Row) => boolean,
  ) {}

  next(): Row | undefined {
    this.sorted ??= this.takeAll();
    for (let row = this.sorted.pop(); row; row = this.sorted.pop()) {
      this.meter.startRow();
      this.meter.release(row.bytes);
      if (this.review(row)) return row;
    }
    return undefined;
  }

  private takeAll(): Row[] {
    for (let row = this.upstream.next(); row; row = this.upstream.next()) this.best.offer(row);
    return this.best.drain().reverse();
  }
}

export class Pager implements Stage {
  constructor(
    private readonly upstream: Stage,
    private toSkip: number,
    private toGive: number,
  ) {}

  next(): Row | undefined {
    for (; this.toSkip > 0; this.toSkip--) if (!this.upstream.next()) return undefined;
    return this.toGive-- > 0 ? this.upstream.next() : undefined;
  }
}
