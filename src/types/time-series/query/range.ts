import { ReplyError } from '../../../base/errors';
import type { Scan } from '../chunks/cursor';
import type { Grid, Time } from '../time';
import type { Aggregator } from '../vocabulary';

/** A reply of this many takes about a second to write, and 100 MB. */
const MAX_FILLERS = 4_000_000;
const TOO_MANY_FILLERS = new ReplyError(
  `ERR TSDB: the reply would have more than ${MAX_FILLERS} values for empty buckets or missing samples`,
);

/** The values that one command may make up, where there is no sample. Nothing that is stored limits their number. */
export class Fillers {
  private left = MAX_FILLERS;

  take(count: number): void {
    this.left -= count;
    if (this.left < 0) throw TOO_MANY_FILLERS;
  }
}

export interface Aggregation {
  readonly aggregators: readonly Aggregator[];
  readonly grid: Grid;
  /** From a bucket's start to the timestamp that it is reported with. */
  readonly offset: Time;
  readonly reportsEmpty: boolean;
  /**
   * Whether the empty buckets before the range's first sample and after its last are reported. RedisTimeSeries 8.6
   * leaves them out but for `twa`, which holds for the requests that it has.
   */
  readonly fillsEdges: boolean;
}

export interface Range extends Omit<Scan, 'extra'> {
  readonly descends: boolean;
  /** Whether a compaction's open bucket counts as its last sample. */
  readonly includesLatest: boolean;
  /** Of rows; Infinity for all. */
  readonly limit: number;
  readonly aggregation?: Aggregation;
  readonly fillers: Fillers;
}

/** What a range has of one series, a row at a time. A row is a timestamp and some values. */
export interface Rows {
  readonly width: number;
  readonly time: Time;
  next(): boolean;
  valueAt(column: number): number;
}
