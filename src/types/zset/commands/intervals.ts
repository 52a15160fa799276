// The three ways to name a stretch of a sorted set. Each comes down to a range of ranks.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parsePlainDecimal, parseScoreText } from '../../../base/numbers/double';
import { endOfRange, startOfRange } from '../../../engine/shared/indexes';
import type { Args } from '../../../resp/args';
import type { SortedSet } from '../sorted-set';

const BAD_SCORE_BOUND = new ReplyError('ERR min or max is not a float');
const BAD_NAME_BOUND = new ReplyError('ERR min or max not valid string range item');

const EXCLUSIVE = 0x28; // (
const INCLUSIVE = 0x5b; // [
const LOWEST = 0x2d; // -
const HIGHEST = 0x2b; // +

export interface Interval {
  /** The rank of its lowest member. */
  from(set: SortedSet): number;
  /** The rank after its highest member. No more than `from` if it has none. */
  to(set: SortedSet): number;
}

/** Reads two bounds from `index` on. With `reverse`, the first is the one nearer the highest member. */
export type IntervalReader = (args: Args, index: number, reverse: boolean) => Interval;

class RankInterval implements Interval {
  constructor(
    private readonly first: number,
    private readonly last: number,
  ) {}

  from({ size }: SortedSet): number {
    return startOfRange(this.first, size);
  }

  to({ size }: SortedSet): number {
    return endOfRange(this.last, size);
  }
}

function markOf(bound: Slice): number | undefined {
  return bound.length > 0 ? bound.byteAt(0) : undefined;
}

function readScoreBound(bound: Slice): number {
  const text = markOf(bound) === EXCLUSIVE ? bound.part(1) : bound;
  if (text.is('+INF')) return Infinity;
  if (text.is('-INF')) return -Infinity;
  const quick = parsePlainDecimal(text);
  const score = Number.isNaN(quick) ? parseBoundText(text.toString()) : quick;
  if (Number.isNaN(score)) throw BAD_SCORE_BOUND;
  return score;
}

/** Unlike a score, a bound may be empty, overflow or underflow. It ends at a zero byte, and is never hexadecimal. */
function parseBoundText(whole: string): number {
  const [text] = whole.split('\0', 1);
  if (/^[-+.\de]*$/i.test(text)) return Number(text);
  return /x/i.test(text) ? NaN : parseScoreText(text);
}

class ScoreInterval implements Interval {
  private readonly minScore: number;
  private readonly maxScore: number;

  constructor(
    private readonly min: Slice,
    private readonly max: Slice,
  ) {
    this.minScore = readScoreBound(min);
    this.maxScore = readScoreBound(max);
  }

  from(set: SortedSet): number {
    return set.countBelowScore(this.minScore, markOf(this.min) === EXCLUSIVE);
  }

  to(set: SortedSet): number {
    return set.countBelowScore(this.maxScore, markOf(this.max) !== EXCLUSIVE);
  }
}

function checkNameBound(bound: Slice): void {
  const mark = markOf(bound);
  const isEnd = (mark === LOWEST || mark === HIGHEST) && bound.length === 1;
  if (!isEnd && mark !== EXCLUSIVE && mark !== INCLUSIVE) throw BAD_NAME_BOUND;
}

/** `passingMark` is the mark that puts the edge after a member of the bound's name. */
function rankOfNameBound(set: SortedSet, bound: Slice, passingMark: number): number {
  const mark = markOf(bound);
  if (mark === LOWEST) return 0;
  return mark === HIGHEST ? set.size : set.countBelowName(bound.part(1), mark === passingMark);
}

class NameInterval implements Interval {
  constructor(
    private readonly min: Slice,
    private readonly max: Slice,
  ) {
    checkNameBound(min);
    checkNameBound(max);
  }

  from(set: SortedSet): number {
    return rankOfNameBound(set, this.min, EXCLUSIVE);
  }

  to(set: SortedSet): number {
    return rankOfNameBound(set, this.max, INCLUSIVE);
  }
}

export const byRank: IntervalReader = (args, index, reverse) => {
  const start = args.integer(index);
  const stop = args.integer(index + 1);
  return reverse ? new RankInterval(-1 - stop, -1 - start) : new RankInterval(start, stop);
};

export const byScore: IntervalReader = (args, index, reverse) =>
  new ScoreInterval(args.bytes(reverse ? index + 1 : index), args.bytes(reverse ? index : index + 1));

export const byName: IntervalReader = (args, index, reverse) =>
  new NameInterval(args.bytes(reverse ? index + 1 : index), args.bytes(reverse ? index : index + 1));
