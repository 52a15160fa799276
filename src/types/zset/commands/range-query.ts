import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import type { ReplyWriter } from '../../../resp/writer';
import type { ScoreVisitor, SortedSet } from '../sorted-set';
import { byName, byRank, byScore, type Interval, type IntervalReader } from './intervals';
import { beginMembers } from './replies';

const LIMIT_BY_RANK = new ReplyError(
  'ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX',
);
const SCORES_BY_NAME = new ReplyError('ERR syntax error, WITHSCORES not supported in combination with BYLEX');
const NO_LIMIT = -1;

/** What a command's name says of its range. What it leaves undefined is up to the options. */
export interface RangeForm {
  readonly by: IntervalReader | undefined;
  readonly reverse: boolean | undefined;
  readonly stores: boolean;
}

/** The arguments of ZRANGE and its kin, and the members that they select. */
export class RangeQuery {
  private withScores = false;
  private readonly interval: Interval;
  private readonly reverse: boolean;
  private offset = 0;
  private limit = NO_LIMIT;
  private from = 0;
  private to = 0;

  constructor(args: Args, form: RangeForm) {
    const boundsAt = form.stores ? 3 : 2;
    let { by, reverse } = form;
    for (let i = boundsAt + 2; i < args.count; i++) {
      if (!form.stores && args.is(i, 'WITHSCORES')) this.withScores = true;
      else if (reverse === undefined && args.is(i, 'REV')) reverse = true;
      else if (!by && args.is(i, 'BYSCORE')) by = byScore;
      else if (!by && args.is(i, 'BYLEX')) by = byName;
      else if (args.is(i, 'LIMIT') && i + 2 < args.count) {
        this.offset = args.integer(++i);
        this.limit = args.integer(++i);
      } else throw SYNTAX_ERROR;
    }
    by ??= byRank;
    if (by === byRank && this.limit !== NO_LIMIT) throw LIMIT_BY_RANK;
    if (by === byName && this.withScores) throw SCORES_BY_NAME;
    if (by === byRank) this.offset = 0;
    this.reverse = reverse ?? false;
    this.interval = by(args, boundsAt, this.reverse);
  }

  /** Finds the members, and returns how many there are. */
  select(set: SortedSet): number {
    // The end that the walk starts from is found last, so that the set's view is left near it.
    const { interval, reverse } = this;
    const far = reverse ? interval.from(set) : interval.to(set);
    const from = reverse ? far : interval.from(set);
    const to = reverse ? interval.to(set) : far;
    const { offset } = this;
    const available = to - from - offset;
    if (offset < 0 || available <= 0) return 0;
    const count = (this.limit < 0 ? available : Math.min(available, this.limit)) | 0;
    this.from = (reverse ? to - offset - count : from + offset) | 0;
    this.to = this.from + count;
    return count;
  }

  /** Replies with the members that it selects. */
  answer(reply: ReplyWriter, set: SortedSet): void {
    const count = this.select(set);
    set.replyWith(reply, this.from, this.to, this.reverse, beginMembers(reply, count, this.withScores));
  }

  /** Visits what `select` found. */
  walk(set: SortedSet, visit: ScoreVisitor): void {
    set.walk(this.from, this.to, this.reverse, visit);
  }
}
