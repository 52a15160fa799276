import type { Slice } from '../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../base/errors';
import { INT64_MAX } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';

export const NUMKEYS_NOT_POSITIVE: ReplyError = new ReplyError('ERR numkeys should be greater than 0');
export const COUNT_NOT_POSITIVE: ReplyError = new ReplyError('ERR count should be greater than 0');

export interface MultiPop<End> {
  readonly keys: Slice[];
  readonly end: End;
  readonly count: number;
}

/** Reads `numkeys key [key ...] end [COUNT count]`, for LMPOP, ZMPOP and their blocking forms. */
export function readMultiPop<End>(
  args: Args,
  from: number,
  readEnd: (args: Args, index: number) => End,
): MultiPop<End> {
  const endAt = from + 1 + args.integerBetween(from, 1, INT64_MAX, NUMKEYS_NOT_POSITIVE);
  if (endAt >= args.count) throw SYNTAX_ERROR;
  const end = readEnd(args, endAt);
  const hasCount = args.is(endAt + 1, 'COUNT');
  const count = hasCount ? args.integerBetween(endAt + 2, 1, INT64_MAX, COUNT_NOT_POSITIVE) : 1;
  if (args.count > endAt + (hasCount ? 3 : 1)) throw SYNTAX_ERROR;
  return { keys: args.range(from + 1, endAt), end, count };
}
