// Members' deadlines as Redis stores them: 0 for none, and otherwise the time itself, or 1 for the collection's earliest.

import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { ensure } from '../rdb/format';

const NONE = 0;

export function storedOffset(deadline: number, earliest: number): number {
  return deadline === NO_DEADLINE ? NONE : deadline - earliest + 1;
}

/**
 * Without `earliest`, what is stored is the time itself. Valkey's times may reach 2^63, but a double is exact only up
 * to the year 287,396.
 */
export function readDeadline(stored: Int64, earliest: Int64 = 1, none: number = NONE): number {
  if (stored === none) return NO_DEADLINE;
  const deadline = Number(earliest) - 1 + Number(stored);
  ensure(deadline >= 0, "a member's deadline is out of range");
  return Math.min(deadline, Number.MAX_SAFE_INTEGER);
}
