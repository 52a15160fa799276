// Changes to a series' samples, with all that follows for its compactions. Each is made whole or not at all. The
// caller reports the change to the series itself.

import { ReplyError } from '../../base/errors';
import type { Database } from '../../store/database';
import type { Chunk } from './chunks/chunk';
import { isOverstretched, type Replacement } from './chunks/revision';
import { Samples } from './chunks/samples';
import { isNegligible, resolveDuplicate } from './duplicates';
import { atomically } from './edits';
import { Compactions } from './rules/compaction';
import { liveLinks } from './rules/partners';
import type { Series } from './series';
import type { Time } from './time';
import type { DuplicatePolicy } from './vocabulary';

const TOO_OLD = new ReplyError('ERR TSDB: Timestamp is older than retention');
const BEYOND_RETENTION = new ReplyError(
  'ERR TSDB: When a series has compactions, deleting samples or compaction buckets beyond the series retention period is not possible',
);

/** Returns false if the sample is ignored. */
export function addSample(
  db: Database,
  series: Series,
  time: Time,
  value: number,
  policy: DuplicatePolicy,
): boolean {
  const { last } = series.chunks;

  if (policy === 'last' && isNegligible(series, last, time, value)) return false;
  if (last.count > 0 && time <= last.lastTime) upsert(db, series, time, value, policy);
  else if (series.hasLinks) appendAndCompact(db, series, last, time, value);
  else append(series, last, time, value);
  return true;
}

/** Returns how many there were. */
export function deleteSamples(db: Database, series: Series, from: Time, to: Time): number {
  const { chunks, samples } = series;
  // A bucket that has lost samples to the retention cannot be aggregated again.
  if (liveLinks(db, series).rules.some(({ grid }) => grid.bucketOf(from) < samples.horizon))
    throw BEYOND_RETENTION;
  if (!samples.last || from > to || from > samples.last.time) return 0;
  const before = chunks.sampleCount;
  replace(db, series, { from, to, samples: [] });
  return before - chunks.sampleCount;
}

function append(series: Series, last: Chunk, time: Time, value: number): void {
  if (!series.chunks.tryAppend(last, time, value)) series.prepareAppend(time, value).commit();
}

function appendAndCompact(db: Database, series: Series, last: Chunk, time: Time, value: number): void {
  const { rules } = series.links;
  atomically((edits) => {
    for (const rule of rules)
      if (time > rule.openThrough) new Compactions(db, series, edits).advance(rule, { time, value });
    // The last thing that can fail.
    append(series, last, time, value);
  });
  for (const rule of rules) rule.include(time, value);
}

function upsert(db: Database, series: Series, time: Time, given: number, policy: DuplicatePolicy): void {
  const { samples, chunks } = series;
  if (time < samples.horizon) throw TOO_OLD;
  const old = samples.valueAt(time);
  const value = old === undefined ? given : resolveDuplicate(policy, old, given);
  const isPlainLast = time === samples.last?.time && series.links.rules.length === 0;
  // The quick way must leave the same chunks as the other, which a replica may have to take.
  if (isPlainLast && !isOverstretched(chunks.last, series.chunkSize) && chunks.tryReplaceLast(value)) return;
  replace(db, series, { from: time, to: time, samples: [{ time, value }] });
}

function replace(db: Database, series: Series, replacement: Replacement): void {
  const { lastTime } = series.chunks.last;
  atomically((edits) => {
    const revision = series.prepareReplacement(replacement);
    edits.push(revision);
    const compactions = new Compactions(db, series, edits);
    const revised = new Samples(revision, series.retention);
    for (const rule of series.links.rules) compactions.revise(rule, replacement, lastTime, revised);
  });
}
