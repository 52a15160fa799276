import type { IntList } from './int-list';
import type { Account } from './slots';
import { SortedRows } from './sorted-rows';

const DOC = 2;
const SIGN_BIT = 1 << 31;
const BEFORE_ALL = -1;
const AFTER_ALL = 2 ** 31 - 1;

export interface Interval {
  readonly min: number;
  readonly max: number;
  readonly excludesMin?: boolean;
  readonly excludesMax?: boolean;
}

export function isWithin(value: number, { min, max, excludesMin, excludesMax }: Interval): boolean {
  return (excludesMin ? value > min : value >= min) && (excludesMax ? value < max : value <= max);
}

/** Pairs of a number and a document, in the order of the numbers. */
export class NumberRows extends SortedRows {
  private readonly bits = new DataView(new ArrayBuffer(Float64Array.BYTES_PER_ELEMENT));

  constructor(account: Account) {
    super(account, DOC + 1, DOC + 1);
  }

  add(value: number, doc: number): void {
    this.aim(value, doc);
    this.put();
  }

  delete(value: number, doc: number): void {
    this.aim(value, doc);
    this.remove();
  }

  /** About how many pairs are within it. */
  estimate(interval: Interval): number {
    this.aimAtStart(interval);
    this.seek();
    const { rank } = this;
    this.aimAtEnd(interval);
    this.seek();
    return Math.max(0, this.rank - rank);
  }

  /** Adds the document of each pair that is within it. */
  collect(interval: Interval, docs: IntList): void {
    this.aimAtStart(interval);
    if (!this.seek()) return;
    this.aimAtEnd(interval);
    do {
      const { words, end, width } = this;
      const isWhole = this.compare(words, end - width) < 0;
      for (let { at } = this; at < end; at += width) {
        if (!isWhole && this.compare(words, at) > 0) return;
        docs.push(words[at + DOC]);
      }
    } while (this.nextLeaf());
  }

  /** The document with the least number, unless that is above `max`. */
  firstUpTo(max: number): number | undefined {
    this.aim(max, AFTER_ALL);
    return this.first() && this.compare(this.words, this.at) < 0 ? this.words[this.at + DOC] : undefined;
  }

  private aimAtStart({ min, excludesMin }: Interval): void {
    this.aim(min, excludesMin ? AFTER_ALL : BEFORE_ALL);
  }

  private aimAtEnd({ max, excludesMax }: Interval): void {
    this.aim(max, excludesMax ? BEFORE_ALL : AFTER_ALL);
  }

  /** A double's halves, changed so that they compare as signed integers in its order. Adding 0 turns -0 into 0. */
  private aim(value: number, doc: number): void {
    const { bits, row } = this;
    bits.setFloat64(0, value + 0);
    const negative = bits.getInt32(0) >> 31;
    row[0] = bits.getInt32(0) ^ (negative >>> 1);
    row[1] = bits.getInt32(4) ^ negative ^ SIGN_BIT;
    row[DOC] = doc;
  }
}
