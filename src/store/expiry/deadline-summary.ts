import type { Database } from '../database';

const MAX_SAMPLES = 1024;

/** The deadlines of a database's keys, or a sample if they are many. */
function sampleDeadlines({ table: { deadlines } }: Database): number[] {
  const step = Math.max(1, deadlines.size / MAX_SAMPLES);
  const sample: number[] = [];
  for (let position = step / 2; position < deadlines.size; position += step)
    sample.push(deadlines.deadlineOf(deadlines.nth(Math.floor(position))));
  return sample;
}

/** The mean of the milliseconds that keys with a deadline have left. */
export function averageTtl(db: Database): number {
  const ttls = sampleDeadlines(db)
    .map((deadline) => deadline - db.keyspace.now)
    .filter((ttl) => ttl >= 0);
  return ttls.length === 0 ? 0 : Math.round(ttls.reduce((sum, ttl) => sum + ttl, 0) / ttls.length);
}

/** The share of the keys with a deadline that are due and still in place. */
export function dueShare(databases: readonly Database[]): number {
  let [due, timed] = [0, 0];
  for (const db of databases) {
    const { timedKeys, storage } = db.table;
    const sample = db.hasDue ? sampleDeadlines(db) : [];
    due +=
      (timedKeys * sample.filter((deadline) => deadline <= storage.dueThrough).length) / (sample.length || 1);
    timed += timedKeys;
  }
  return due / (timed || 1);
}
