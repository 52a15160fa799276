// What becomes of a sample that says little new.

import { ReplyError } from '../../base/errors';
import type { Chunk } from './chunks/chunk';
import type { Options } from './series';
import { minus, type Time } from './time';
import type { DuplicatePolicy } from './vocabulary';

const REFUSED = new ReplyError(
  'ERR TSDB: Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode, or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM',
);

/** The value for a timestamp that is given a second one. Throws if the policy forbids that. */
export function resolveDuplicate(policy: DuplicatePolicy, old: number, given: number): number {
  if (policy === 'block') throw REFUSED;
  if (policy === 'first') return Number.isNaN(old) ? given : old;
  if (policy === 'last') return Number.isNaN(given) ? old : given;
  if (Number.isNaN(old) !== Number.isNaN(given)) throw REFUSED;
  if (policy === 'sum') return old + given;
  return (policy === 'min' ? old < given : old > given) ? old : given;
}

/** Whether IGNORE covers a sample. It applies only under the policy `last`, and never to NaN. */
export function isNegligible(options: Options, last: Chunk, time: Time, value: number): boolean {
  return (
    Math.abs(value - last.lastValue) <= options.ignoredValue &&
    last.count > 0 &&
    time >= last.lastTime &&
    minus(time, last.lastTime) <= options.ignoredTime
  );
}
