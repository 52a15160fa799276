// Reads of series that are named by their keys.

import { wrongArity } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { Database } from '../../../store/database';
import { Merge } from '../query/merge';
import type { Range, Rows } from '../query/range';
import { rowsOf } from '../query/rows';
import { openBucketOf } from '../rules/compaction';
import type { Series } from '../series';
import type { Sample } from '../time';
import { readSeries, refusal, type SeriesHandler } from './common';
import { readRanges } from './range-options';
import { writeRows, writeSample, writeValue } from './replies';
import { Words } from './words';

/** Each mention reads the series again. */
const MAX_MENTIONS = 64;

const BAD_THIRD = refusal('wrong 3rd argument');
const BAD_KEY_COUNT = refusal('numkeys must be a positive integer');
const MANY_MENTIONS = refusal(`a key may be named at most ${MAX_MENTIONS} times`);

export function lastSampleOf(db: Database, series: Series, includesLatest: boolean): Sample | undefined {
  return (includesLatest ? openBucketOf(db, series) : undefined) ?? series.samples.last;
}

export const get: SeriesHandler = ({ db, reply }, args) => {
  if (args.count > 3) throw wrongArity('ts.get');
  const series = readSeries(db, args.key(1));
  if (args.count === 3 && !args.is(2, 'LATEST')) throw BAD_THIRD;
  writeSample(reply, lastSampleOf(db, series, args.count === 3));
};

function oneRange(descends: boolean): SeriesHandler {
  return ({ db, reply }, args) => {
    const series = readSeries(db, args.key(1));
    const [asked] = readRanges(args, { boundsAt: 2, descends });
    writeRows(reply, rowsOf(db, series, asked), asked.limit);
  };
}

export const range = oneRange(false);
export const revrange = oneRange(true);

function readKeyCount(args: Args): number {
  const count = args.integer(1, BAD_KEY_COUNT);
  if (count <= 0) throw BAD_KEY_COUNT;
  if (count > args.count - 4) throw new Words(args, 0).arityError;
  const mentions = new Map<string, number>();
  for (const key of args.range(2, 2 + count).map(String)) {
    if (mentions.get(key) === MAX_MENTIONS) throw MANY_MENTIONS;
    mentions.set(key, (mentions.get(key) ?? 0) + 1);
  }
  return count;
}

/** For each timestamp, the values of all sources side by side, with NaN for one that has no row there. */
function writeSideBySide(
  reply: ReplyWriter,
  sources: readonly Rows[],
  { descends, limit, fillers }: Range,
): void {
  const values: number[] = [];
  const firstColumns = sources.map(({ width }) => values.push(...Array(width).fill(NaN)) - width);
  let missing = values.length;
  const take = (rows: Rows, index: number): void => {
    for (let column = 0; column < rows.width; column++)
      values[firstColumns[index] + column] = rows.valueAt(column);
    missing -= rows.width;
  };
  const merge = new Merge(sources, descends);
  const opened = reply.open();
  let count = 0;
  for (; count < limit && merge.next(take); count++) {
    fillers.take(missing);
    reply.array(2);
    reply.integer(merge.time);
    reply.array(values.length);
    for (const value of values) writeValue(reply, value);
    values.fill(NaN);
    missing = values.length;
  }
  reply.close(opened, 'array', count);
}

function keyedRanges(descends: boolean): SeriesHandler {
  return ({ db, reply }, args) => {
    const keyCount = readKeyCount(args);
    const ranges = readRanges(args, { boundsAt: 2 + keyCount, descends, keyCount });
    const all = args.range(2, 2 + keyCount).map((key) => readSeries(db, key));
    writeSideBySide(
      reply,
      all.map((series, index) => rowsOf(db, series, ranges[index])),
      ranges[0],
    );
  };
}

export const nrange = keyedRanges(false);
export const nrevrange = keyedRanges(true);
