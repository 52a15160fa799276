// The `FIELDS numfields field [field ...]` that ends the field-expiry commands, and the times that they take.

import { ReplyError } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { invalidExpireTime, type TimeForm, toDeadline } from '../../../engine/shared/deadlines';
import type { Args } from '../../../resp/args';
import { MAX_FIELD_DEADLINE } from '../hash';

export const FIELD_LIST = 'FIELDS numfields field [field ...]';

const NO_FIELDS_WORD = new ReplyError(
  'ERR Mandatory argument FIELDS is missing or not at the right position',
);
export const COUNT_NOT_POSITIVE: ReplyError = new ReplyError(
  'ERR Number of fields must be a positive integer',
);
const COUNT_MISMATCH = new ReplyError('ERR The `numfields` parameter must match the number of arguments');
const NEGATIVE_TIME = new ReplyError('ERR invalid expire time, must be >= 0');

/** Checks the list whose FIELDS should be at `index`, and returns the index of its first field. */
export function readFieldList(args: Args, index: number, badCount: ReplyError = COUNT_NOT_POSITIVE): number {
  if (!args.is(index, 'FIELDS')) throw NO_FIELDS_WORD;
  const first = index + 2;
  if (args.integerBetween(index + 1, 1, INT64_MAX, badCount) !== args.count - first) throw COUNT_MISMATCH;
  return first;
}

export function readFieldDeadline(args: Args, index: number, form: TimeForm, now: number): number {
  const amount = args.int64(index);
  if (amount < 0) throw NEGATIVE_TIME;
  const deadline = toDeadline(amount, form, now, args);
  if (typeof deadline === 'bigint' || deadline > MAX_FIELD_DEADLINE) throw invalidExpireTime(args);
  return deadline;
}
