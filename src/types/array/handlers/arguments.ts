import { ReplyError } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { type Index, isBeyondLast, parseIndex } from '../indexes';

export const BAD_INDEX: ReplyError = new ReplyError('ERR invalid array index');
const BAD_LIMIT = new ReplyError('ERR LIMIT must be positive');

export function readIndex(args: Args, at: number): Index {
  const index = parseIndex(args.bytes(at));
  if (index === undefined || isBeyondLast(index)) throw BAD_INDEX;
  return index;
}

/** Throws unless every `step`th word after the key is an index. */
export function checkIndexes(args: Args, step: number): void {
  for (let at = 2; at < args.count; at += step) readIndex(args, at);
}

export function readLimit(args: Args, at: number): number {
  const limit = args.integer(at);
  if (limit <= 0) throw BAD_LIMIT;
  return limit;
}
