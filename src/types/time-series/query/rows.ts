import type { Database } from '../../../store/database';
import type { SampleCursor } from '../chunks/cursor';
import { openBucketOf } from '../rules/compaction';
import type { Series } from '../series';
import type { Time } from '../time';
import { Buckets } from './buckets';
import type { Range, Rows } from './range';

class PlainRows implements Rows {
  readonly width = 1;

  constructor(private readonly cursor: SampleCursor) {}

  get time(): Time {
    return this.cursor.time;
  }

  next(): boolean {
    return this.cursor.next();
  }

  valueAt(): number {
    return this.cursor.value;
  }
}

/** They may go on past the range's limit. */
export function rowsOf(db: Database, series: Series, range: Range): Rows {
  const { from, to, descends, accepts, aggregation } = range;
  const { samples } = series;
  const latest = range.includesLatest ? openBucketOf(db, series) : undefined;
  const extra = latest && latest.time > (samples.last?.time ?? -1) ? latest : undefined;
  const cursor = samples.scan({ from, to, descends, accepts, extra });
  return aggregation ? new Buckets(samples, cursor, range, aggregation) : new PlainRows(cursor);
}
