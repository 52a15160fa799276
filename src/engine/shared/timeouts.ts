// The timeouts of blocking commands, as the clock time at which to give up: Infinity for a timeout of 0.

import { ReplyError } from '../../base/errors';
import { INT64_MAX } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';

const NOT_A_FLOAT = new ReplyError('ERR timeout is not a float or out of range');
const NOT_AN_INTEGER = new ReplyError('ERR timeout is not an integer or out of range');
const NEGATIVE = new ReplyError('ERR timeout is negative');
const OUT_OF_RANGE = new ReplyError('ERR timeout is out of range');

export function readTimeoutSeconds(args: Args, index: number, now: number): number {
  // Through decimal text, so that 0.007 is 7 ms and not a hair more.
  return toTime(Math.ceil(Number((args.double(index, NOT_A_FLOAT) * 1000).toPrecision(15))), now);
}

export function readTimeoutMs(args: Args, index: number, now: number): number {
  return toTime(args.integer(index, NOT_AN_INTEGER), now);
}

function toTime(timeoutMs: number, now: number): number {
  if (timeoutMs < 0) throw NEGATIVE;
  if (timeoutMs + now >= INT64_MAX) throw OUT_OF_RANGE;
  return timeoutMs === 0 ? Infinity : now + timeoutMs;
}
