import type { SampleCursor } from '../chunks/cursor';
import type { Samples } from '../chunks/samples';
import { Summary } from '../summary';
import { capped, distance, earlier, type Grid, interpolate, later, minus, plus, type Time } from '../time';
import type { Aggregator } from '../vocabulary';
import { Neighbours } from './neighbours';
import type { Aggregation, Range, Rows } from './range';

const BEFORE_FIRST_BUCKET = -1;

/** A row for each bucket of a range, with a value for each aggregator. */
export class Buckets implements Rows {
  time: Time = 0;
  readonly width: number;
  private readonly values: number[] = [];
  private readonly grid: Grid;
  private readonly weighs: boolean;
  private readonly summary: Summary;
  /** Stands for the buckets of a gap, across which the other keeps its line. */
  private readonly vacant = new Summary(false);
  private neighbours: Neighbours | undefined = undefined;
  /** Whether the cursor stands at a sample, which is then the first of the next bucket that has any. */
  private hasSample: boolean;
  private isFirst = true;
  /** The empty buckets that come before that one: from `gap` up to, not including, `gapEnd`. */
  private gap: Time = 0;
  private gapEnd: Time = 0;
  private rowsLeft: number;

  constructor(
    private readonly samples: Samples,
    private readonly cursor: SampleCursor,
    private readonly range: Range,
    private readonly aggregation: Aggregation,
  ) {
    this.width = aggregation.aggregators.length;
    this.grid = aggregation.grid;
    this.weighs = aggregation.aggregators.includes('twa');
    this.summary = new Summary(this.weighs);
    this.rowsLeft = range.limit;
    this.hasSample = cursor.next();
    const near = range.descends ? range.to : range.from;
    if (aggregation.reportsEmpty && near !== Infinity && range.from <= range.to)
      this.findGap(this.grid.bucketOf(near), true);
  }

  valueAt(column: number): number {
    return this.values[column];
  }

  next(): boolean {
    const { aggregators, reportsEmpty } = this.aggregation;
    while (this.rowsLeft > 0) {
      if (this.gap !== this.gapEnd) {
        this.report(this.gap, this.vacant);
        this.gap = this.following(this.gap);
        return true;
      }
      if (!this.hasSample) break;
      const bucket = this.grid.bucketOf(this.cursor.time);
      this.collect(bucket);
      if (!reportsEmpty && !aggregators.some((it) => this.summary.feeds(it))) continue;
      this.report(bucket, this.summary);
      if (reportsEmpty) this.findGap(this.following(bucket), !this.hasSample);
      return true;
    }
    return false;
  }

  private following(bucket: Time): Time {
    if (!this.range.descends) return this.grid.endOf(bucket);
    return bucket === 0 ? BEFORE_FIRST_BUCKET : this.grid.bucketOf(minus(bucket, 1));
  }

  private collect(bucket: Time): void {
    const { cursor, summary, samples, weighs } = this;
    const { from, to, descends } = this.range;
    const end = this.grid.endOf(bucket);
    const [low, high] = [later(bucket, from), earlier(end, to)];
    const [entrance, exit] = descends ? [high, low] : [low, high];
    summary.restart(entrance);
    if (weighs && this.isFirst) {
      // As in Redis, the line starts and ends at the series' own samples, whatever the filters.
      const lead = samples.numberBeside(cursor.time, !descends);
      if (lead && (descends ? lead.time >= entrance : lead.time <= entrance)) summary.lead(lead);
    }
    this.isFirst = false;

    do {
      summary.add(cursor.time, cursor.value);
      this.hasSample = cursor.next();
    } while (this.hasSample && (descends ? cursor.time >= bucket : cursor.time < end));

    if (weighs && summary.count > 0)
      summary.extend(exit, this.hasSample ? cursor : samples.numberBeside(summary.lastTime, descends));
  }

  /** Notes the empty buckets from this one on. At an edge of the range, those need a sample beyond it. */
  private findGap(first: Time, isAtEdge: boolean): void {
    const { grid, range } = this;
    const far = range.descends ? range.from : range.to;
    if (isAtEdge && (!this.aggregation.fillsEdges || (!this.hasSample && far === Infinity))) return;
    const end = this.hasSample ? grid.bucketOf(this.cursor.time) : this.following(grid.bucketOf(far));
    if (first === end) return;
    if (isAtEdge) {
      const { before, after } = this.neighboursOf(first);
      if (!before || !after) return;
    }
    range.fillers.take(Math.min(this.rowsLeft, distance(first, end) / Number(grid.duration)) * this.width);
    this.gap = first;
    this.gapEnd = end;
  }

  private report(bucket: Time, summary: Summary): void {
    const { aggregators, offset } = this.aggregation;
    this.time = capped(plus(bucket, offset));
    for (let column = 0; column < aggregators.length; column++)
      this.values[column] = this.aggregate(aggregators[column], bucket, summary);
    this.rowsLeft--;
  }

  private aggregate(aggregator: Aggregator, bucket: Time, summary: Summary): number {
    if (summary.count === 0 && aggregator === 'twa') return this.interpolated(bucket);
    if (summary.count === 0 && aggregator === 'last') return this.neighboursOf(bucket).before?.value ?? NaN;
    if (summary.count === 0 || !this.range.descends) return summary.result(aggregator);
    return summary.result(aggregator === 'first' ? 'last' : aggregator === 'last' ? 'first' : aggregator);
  }

  /** The average of the line that crosses an empty bucket. */
  private interpolated(bucket: Time): number {
    const { before, after } = this.neighboursOf(bucket);
    if (!before || !after) return NaN;
    const atStart = interpolate(before, after, later(bucket, this.range.from));
    return (atStart + interpolate(before, after, earlier(this.grid.endOf(bucket), this.range.to))) / 2;
  }

  private neighboursOf(bucket: Time): Neighbours {
    this.neighbours ??= new Neighbours(this.samples, this.range);
    return this.neighbours.moveTo(later(bucket, this.range.from));
  }
}
