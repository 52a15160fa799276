// The count of HRANDFIELD, SRANDMEMBER and ZRANDMEMBER.

import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { INT64_MAX } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';
import { REPLY_TOO_LARGE } from '../../resp/writer';

const OUT_OF_RANGE = new ReplyError('ERR value is out of range');
/** More repeats than this would hold up the server for seconds, to fill memory with one reply. */
const MAX_REPEATS = 2 ** 24;

/** Reads `count [option]` from index 2, where the option asks for pairs. */
export function readSampleCount(args: Args, pairOption?: string): number {
  const count = args.integerBetween(2, -INT64_MAX, INT64_MAX);
  if (args.count === 3) return count;
  if (args.count > 4 || !pairOption || !args.is(3, pairOption)) throw SYNTAX_ERROR;
  args.integerBetween(2, -INT64_MAX / 2n, INT64_MAX / 2n, OUT_OF_RANGE);
  return count;
}

/** How many members the reply will have. */
export function sampleSize(count: number, size: number): number {
  if (size > 0 && count < -MAX_REPEATS) throw REPLY_TOO_LARGE;
  return count < 0 && size > 0 ? -count : Math.max(0, Math.min(count, size));
}
