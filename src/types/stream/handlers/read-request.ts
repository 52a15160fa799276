// The arguments of XREAD and XREADGROUP.

import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { readTimeoutMs } from '../../../engine/shared/timeouts';
import type { Args } from '../../../resp/args';

/** For `ReadRequest.minIdleMs`. */
export const NO_CLAIM: number = -1;

const NO_GROUP_OPTION = new ReplyError('ERR Missing GROUP option for XREADGROUP');
const BAD_IDLE = new ReplyError('ERR min-idle-time is not an integer or out of range');
const NEGATIVE_IDLE = new ReplyError('ERR min-idle-time must be a positive integer');
const COUNTS_AT_ODDS = new ReplyError('ERR MAXCOUNT must be greater than or equal to COUNT');

function readCap(args: Args, index: number, option: string): number {
  const cap = args.integer(index);
  if (cap <= 0) throw new ReplyError(`ERR ${option} must be a positive integer`);
  return cap;
}

function onlyForGroups(option: string): ReplyError {
  return new ReplyError(
    `ERR The ${option} option is only supported by XREADGROUP. You called XREAD instead.`,
  );
}

function unbalanced(isForGroup: boolean): ReplyError {
  const [name, ids] = isForGroup ? ['xreadgroup', "an ID or '>'"] : ['xread', "an ID, '+', or '$'"];
  return new ReplyError(
    `ERR Unbalanced '${name}' list of streams: for each stream key ${ids} must be specified.`,
  );
}

export class ReadRequest {
  /** The most entries to return from each stream. */
  limit = Infinity;
  /** The most from all streams together. */
  maxCount = Infinity;
  /** A reply of this many bytes gets no further entry. */
  maxBytes = Infinity;
  /** For how long a pending entry must have been idle to be claimed. */
  minIdleMs: number = NO_CLAIM;
  /** When to stop waiting; undefined without BLOCK. */
  until: number | undefined = undefined;
  /** The index of the group's name, which the consumer's follows. */
  groupIndex = 0;
  needsAcknowledgement = true;
  /** The index of the first key. As many IDs follow the keys. */
  readonly firstKey: number;
  readonly keyCount: number;

  constructor(args: Args, now: number, isForGroup: boolean) {
    let i = 1;
    for (; !args.is(i, 'STREAMS') || i + 1 === args.count; i++) {
      if (args.is(i, 'COUNT')) this.limit = Math.max(0, args.integer(++i)) || Infinity;
      else if (args.is(i, 'BLOCK')) this.until = readTimeoutMs(args, ++i, now);
      else if (args.is(i, 'GROUP') && i + 2 < args.count) {
        if (!isForGroup) throw onlyForGroups('GROUP');
        this.groupIndex = i + 1;
        i += 2;
      } else if (args.is(i, 'NOACK')) {
        if (!isForGroup) throw onlyForGroups('NOACK');
        this.needsAcknowledgement = false;
      } else if (args.is(i, 'CLAIM') && i + 1 < args.count) {
        if (!isForGroup) throw onlyForGroups('CLAIM');
        this.minIdleMs = args.integer(++i, BAD_IDLE);
        if (this.minIdleMs < 0) throw NEGATIVE_IDLE;
      } else if (args.is(i, 'MAXCOUNT')) this.maxCount = readCap(args, ++i, 'MAXCOUNT');
      else if (args.is(i, 'MAXSIZE')) this.maxBytes = readCap(args, ++i, 'MAXSIZE');
      else throw SYNTAX_ERROR;
    }
    const words = args.count - i - 1;
    if (words % 2 !== 0) throw unbalanced(isForGroup);
    if (isForGroup && this.groupIndex === 0) throw NO_GROUP_OPTION;
    if (this.limit > this.maxCount && this.limit !== Infinity) throw COUNTS_AT_ODDS;
    this.firstKey = i + 1;
    this.keyCount = words >>> 1;
  }
}
