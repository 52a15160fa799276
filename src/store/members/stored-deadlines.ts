// Members' deadlines as Redis stores them: 0 for none, and otherwise the time itself, or 1 for the collection's earliest.

import type { Int64 } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import { ensure } from '../rdb/format';

const NONE = 0;
/** Redis keeps a deadline in 48 bits. */
const MAX_STORED_DEADLINE = 2 ** 48 - 1;

export function storedOffset(deadline: number, earliest: number): number {
  return deadline === NO_DEADLINE ? NONE : deadline - earliest + 1;
}

/** Without `earliest`, what is stored is the time itself. */
export function readDeadline(stored: Int64, earliest: Int64 = 1): number {
  if (stored === NONE) return NO_DEADLINE;
  const deadline = Number(earliest) - 1 + Number(stored);
  ensure(deadline >= 0 && deadline <= MAX_STORED_DEADLINE, "a member's deadline is out of range");
  return deadline;
}
