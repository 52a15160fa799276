import type { Database } from '../database';

const MAX_SAMPLES = 1024;

/** The mean of the milliseconds that keys with a deadline have left; from a sample if they are many. */
export function averageTtl({ table: { deadlines }, keyspace }: Database): number {
  const step = Math.max(1, deadlines.size / MAX_SAMPLES);
  let [sum, count] = [0, 0];
  for (let position = step / 2; position < deadlines.size; position += step) {
    const member = deadlines.nth(Math.floor(position));
    const ttl = deadlines.deadlineOf(member) - keyspace.now;
    if (ttl < 0) continue;
    sum += ttl;
    count++;
  }
  return count === 0 ? 0 : Math.round(sum / count);
}
