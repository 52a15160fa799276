import { Slice } from '../../../base/bytes/slice';
import { type Memory, NULL } from '../../../memory/memory';
import { newInts } from '../storage/arrays';
import type { Column } from '../storage/column';
import { type Docs, toDocs } from '../storage/doc-lists';
import type { Ids } from '../storage/ids';
import { IntList } from '../storage/int-list';
import { type Interval, NumberRows } from '../storage/number-rows';
import { Account, type SlotMap, type SlotWalk } from '../storage/slots';
import type { FieldIndex } from './field-index';
import type { Source } from './source';

enum Row {
  /** A double. */
  First = 0,
  Count = 2,
  /** A slot with all of them, if there are several. */
  All = 3,
  Width = 4,
}

const DOUBLE_BYTES = Float64Array.BYTES_PER_ELEMENT;

/** A NUMERIC field, or the geohashes of a GEO field: the numbers of each document, and the documents by their numbers. */
export class NumberIndex implements FieldIndex {
  readonly account: Account;
  pairCount = 0;
  private readonly values: Column;
  private readonly order: NumberRows;

  constructor(
    memory: Memory,
    private readonly docs: Ids,
    private readonly read: (source: Source) => readonly number[] | undefined,
    /** Otherwise the numbers are only kept, to sort by. */
    readonly isOrdered: boolean,
  ) {
    this.account = new Account(memory);
    this.values = docs.addColumn(this.account, Row.Width, Row.All);
    this.order = new NumberRows(this.account);
  }

  set(doc: number, source: Source): boolean {
    const numbers = this.read(source);
    const count = this.countOf(doc);
    if (count === numbers?.length && numbers.every((number, i) => number === this.nth(doc, i))) return true;
    if (count > 0) this.remove(doc);
    if (numbers?.length) this.add(doc, numbers);
    return numbers !== undefined;
  }

  remove(doc: number): void {
    const count = this.countOf(doc);
    for (let i = 0; i < count && this.isOrdered; i++) this.order.delete(this.nth(doc, i), doc);
    this.pairCount -= count;
    this.values.clear(doc);
  }

  /** NaN if the document has none. */
  firstOf(doc: number): number {
    return this.countOf(doc) > 0 ? this.values.getDouble(doc, Row.First) : NaN;
  }

  some(doc: number, test: (number: number) => boolean): boolean {
    for (let i = 0, count = this.countOf(doc); i < count; i++) if (test(this.nth(doc, i))) return true;
    return false;
  }

  estimate(intervals: readonly Interval[]): number {
    return intervals.reduce((sum, interval) => sum + this.order.estimate(interval), 0);
  }

  /** Those with a number in any of the intervals. */
  find(intervals: readonly Interval[], estimate: number): Docs {
    const found = new IntList(newInts(estimate + 1));
    for (const interval of intervals) this.order.collect(interval, found);
    return toDocs(found.view(), this.docs.end);
  }

  walk(map: SlotMap): SlotWalk {
    return this.order.walk(map);
  }

  private countOf(doc: number): number {
    return this.values.get(doc, Row.Count);
  }

  private nth(doc: number, index: number): number {
    if (index === 0) return this.values.getDouble(doc, Row.First);
    const { block, start } = this.account.stored(this.values.get(doc, Row.All));
    return block.getFloat64(start + index * DOUBLE_BYTES, true);
  }

  private add(doc: number, numbers: readonly number[]): void {
    const { values } = this;
    values.setDouble(doc, Row.First, numbers[0]);
    values.set(doc, Row.All, numbers.length > 1 ? this.account.store(bytesOf(numbers)) : NULL);
    values.set(doc, Row.Count, numbers.length);
    this.pairCount += numbers.length;
    if (this.isOrdered) for (const number of numbers) this.order.add(number, doc);
  }
}

function bytesOf(numbers: readonly number[]): Slice {
  const bytes = Buffer.allocUnsafe(numbers.length * DOUBLE_BYTES);
  for (let i = 0; i < numbers.length; i++) bytes.writeDoubleLE(numbers[i], i * DOUBLE_BYTES);
  return Slice.of(bytes);
}
