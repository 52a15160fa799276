import type { Block } from '../../base/bytes/block';
import { readInt64 } from '../../store/rdb/reader';
import { putInt64 } from '../../store/rdb/writer';
import { distance, interpolate, type Sample, type Time } from './time';
import type { Aggregator } from './vocabulary';

/** A sum of values that are scaled by this never overflows. */
export const SCALE: number = 2 ** -64;
/** A variance below this share of the mean square has lost half of its digits to cancellation. */
const ILL_CONDITIONED = 1e-8;

enum Stored {
  Count = 0,
  NanCount = 8,
  Sum = 16,
  ScaledSum = 24,
  Squares = 32,
  Min = 40,
  Max = 48,
  First = 56,
  Last = 64,
  Area = 72,
  Since = 80,
  LastTime = 88,
  HasLead = 96,
}
export const SUMMARY_BYTES = 104;

/** All that any aggregator needs of one bucket's samples. They come in the order of time, or in reverse. */
export class Summary {
  /** Of the samples that are not NaN, as is all but `nanCount`. */
  count = 0;
  nanCount = 0;
  sum = 0;
  scaledSum = 0;
  squares = 0;
  min = Infinity;
  max = -Infinity;
  first = 0;
  /** It outlasts its bucket, as what an empty one reports and as where the next one's line comes from. */
  last = NaN;

  // The area under the line through the samples, from `since` to `lastTime` or, once extended, to `until`.
  area = 0;
  since: Time = 0;
  lastTime: Time = 0;
  /** Whether the line comes from a sample outside the bucket, and so starts at its edge. */
  hasLead = false;
  private until: Time | undefined = undefined;

  // Sums of the differences from `first`. Redis's snapshots have no place for them, so no stored summary keeps them.
  private offsetCount = 0;
  private offsetSum = 0;
  private offsetSquares = 0;

  /** Only a summary that `weighs` can give `twa`. */
  constructor(private readonly weighs: boolean) {}

  add(time: Time, value: number): void {
    if (Number.isNaN(value)) {
      this.nanCount++;
      return;
    }
    if (this.weighs) this.weigh(time, value);
    if (this.count++ === 0) this.first = value;
    this.last = value;
    this.sum += value;
    this.scaledSum += value * SCALE;
    this.squares += value * value;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
    const offset = value - this.first;
    this.offsetCount++;
    this.offsetSum += offset;
    this.offsetSquares += offset * offset;
  }

  /** Turns to a bucket that is entered at `edge`. */
  restart(edge: Time): void {
    this.hasLead = this.count > 0;
    this.since = edge;
    this.until = undefined;
    this.count = this.nanCount = this.sum = this.scaledSum = this.squares = this.first = this.area = 0;
    this.offsetCount = this.offsetSum = this.offsetSquares = 0;
    this.min = Infinity;
    this.max = -Infinity;
  }

  /** Gives the sample that comes before the bucket's first. */
  lead(sample: Sample | undefined): void {
    if (!sample) return;
    this.hasLead = true;
    this.lastTime = sample.time;
    this.last = sample.value;
  }

  /** Gives the sample that comes after the bucket's last, for the line to follow as far as `edge`. */
  extend(edge: Time, next: Sample | undefined): void {
    if (!this.weighs || this.count === 0 || !next || Number.isNaN(next.value)) return;
    this.area += ((this.last + this.lineAt(edge, next)) * distance(this.lastTime, edge)) / 2;
    this.until = edge;
  }

  /** Whether there is any sample that the aggregator counts. */
  feeds(aggregator: Aggregator): boolean {
    if (aggregator === 'countnan') return this.nanCount > 0;
    return this.count > 0 || (aggregator === 'countall' && this.nanCount > 0);
  }

  result(aggregator: Aggregator): number {
    const { count } = this;
    switch (aggregator) {
      case 'sum':
        return this.sum;
      case 'count':
        return count;
      case 'countnan':
        return this.nanCount;
      case 'countall':
        return count + this.nanCount;
      case 'last':
        return this.last;
      default:
        return count === 0 ? NaN : this.statistic(aggregator);
    }
  }

  load(block: Block, at: number): this {
    this.count = block.getFloat64(at + Stored.Count, true);
    this.nanCount = block.getFloat64(at + Stored.NanCount, true);
    this.sum = block.getFloat64(at + Stored.Sum, true);
    this.scaledSum = block.getFloat64(at + Stored.ScaledSum, true);
    this.squares = block.getFloat64(at + Stored.Squares, true);
    this.min = block.getFloat64(at + Stored.Min, true);
    this.max = block.getFloat64(at + Stored.Max, true);
    this.first = block.getFloat64(at + Stored.First, true);
    this.last = block.getFloat64(at + Stored.Last, true);
    if (!this.weighs) return this;
    this.area = block.getFloat64(at + Stored.Area, true);
    this.since = readInt64(block, at + Stored.Since);
    this.lastTime = readInt64(block, at + Stored.LastTime);
    this.hasLead = block.getUint8(at + Stored.HasLead) === 1;
    return this;
  }

  store(block: Block, at: number): void {
    block.setFloat64(at + Stored.Count, this.count, true);
    block.setFloat64(at + Stored.NanCount, this.nanCount, true);
    block.setFloat64(at + Stored.Sum, this.sum, true);
    block.setFloat64(at + Stored.ScaledSum, this.scaledSum, true);
    block.setFloat64(at + Stored.Squares, this.squares, true);
    block.setFloat64(at + Stored.Min, this.min, true);
    block.setFloat64(at + Stored.Max, this.max, true);
    block.setFloat64(at + Stored.First, this.first, true);
    block.setFloat64(at + Stored.Last, this.last, true);
    if (!this.weighs) return;
    block.setFloat64(at + Stored.Area, this.area, true);
    putInt64(block, at + Stored.Since, this.since);
    putInt64(block, at + Stored.LastTime, this.lastTime);
    block.setUint8(at + Stored.HasLead, this.hasLead ? 1 : 0);
  }

  private statistic(aggregator: Aggregator): number {
    switch (aggregator) {
      case 'min':
        return this.min;
      case 'max':
        return this.max;
      case 'range':
        return this.max - this.min;
      case 'first':
        return this.first;
      case 'avg':
        return Number.isFinite(this.sum) ? this.sum / this.count : this.scaledSum / this.count / SCALE;
      case 'var.p':
        return this.variance;
      case 'var.s':
        return this.sampleVariance;
      case 'std.p':
        return Math.sqrt(this.variance);
      case 'std.s':
        return Math.sqrt(this.sampleVariance);
      default:
        return this.timeWeightedAverage;
    }
  }

  /** By Redis's formula, for the same digits, except where those would be noise. */
  private get variance(): number {
    const { count, sum, squares, offsetSum } = this;
    const scatter = squares - (2 * sum * sum) / count + (sum / count) ** 2 * count;
    const isSound = scatter >= squares * ILL_CONDITIONED && scatter < Infinity;
    const best =
      isSound || this.offsetCount !== count ? scatter : this.offsetSquares - (offsetSum * offsetSum) / count;
    return Math.max(0, best) / count;
  }

  private get sampleVariance(): number {
    return this.count === 1 ? 0 : (this.variance * this.count) / (this.count - 1);
  }

  private get timeWeightedAverage(): number {
    const span = distance(this.since, this.until ?? this.lastTime);
    return span === 0 ? this.last : this.area / span;
  }

  private weigh(time: Time, value: number): void {
    if (this.count > 0) this.area += ((this.last + value) * distance(this.lastTime, time)) / 2;
    else if (this.hasLead)
      this.area = ((this.lineAt(this.since, { time, value }) + value) * distance(this.since, time)) / 2;
    else this.since = time;
    this.lastTime = time;
  }

  private lineAt(time: Time, next: Sample): number {
    return interpolate({ time: this.lastTime, value: this.last }, next, time);
  }
}
