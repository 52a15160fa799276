import { SYNTAX_ERROR } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import { readPositiveTime, type TimeForm, timeFormAt } from '../../../engine/shared/deadlines';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import { type Comparison, comparisonAt } from './comparison';

/** The options of SET, GETEX and MSETEX, which each allow some. */
export enum Option {
  NX = 1 << 0,
  XX = 1 << 1,
  Compare = 1 << 2,
  Get = 1 << 3,
  KeepTtl = 1 << 4,
  Persist = 1 << 5,
  Time = 1 << 6,
}

const CONDITIONS = Option.NX | Option.XX | Option.Compare;
const LIFETIMES = Option.KeepTtl | Option.Persist | Option.Time;

export class StringOptions {
  given = 0;
  comparison: Comparison | undefined = undefined;
  /** The index of the value or digest to compare with. */
  operandAt = 0;
  private form: TimeForm | undefined = undefined;
  private timeAt = 0;

  constructor(args: Args, from: number, allowed: number) {
    for (let i = from; i < args.count; i++) {
      const form = timeFormAt(args, i);
      const option = form ? Option.Time : optionAt(args, i);
      const rivals = (option & CONDITIONS ? CONDITIONS : 0) | (option & LIFETIMES ? LIFETIMES : 0);
      if (!(option & allowed) || this.given & rivals & ~option) throw SYNTAX_ERROR;
      if (form) {
        if ((this.form && this.form !== form) || ++i === args.count) throw SYNTAX_ERROR;
        this.form = form;
        this.timeAt = i;
      } else if (option === Option.Compare) {
        const comparison = comparisonAt(args, i);
        if ((this.comparison && this.comparison !== comparison) || ++i === args.count) throw SYNTAX_ERROR;
        this.comparison = comparison;
        this.operandAt = i;
      }
      this.given |= option;
    }
  }

  has(option: Option): boolean {
    return (this.given & option) !== 0;
  }

  /** NO_DEADLINE if no time was given. The time is checked only here, after all the options' syntax. */
  deadline(args: Args, now: number): Int64 {
    return this.form ? readPositiveTime(args, this.timeAt, this.form, now) : NO_DEADLINE;
  }
}

function optionAt(args: Args, index: number): Option | 0 {
  if (args.is(index, 'NX')) return Option.NX;
  if (args.is(index, 'XX')) return Option.XX;
  if (args.is(index, 'GET')) return Option.Get;
  if (args.is(index, 'KEEPTTL')) return Option.KeepTtl;
  if (args.is(index, 'PERSIST')) return Option.Persist;
  return comparisonAt(args, index) ? Option.Compare : 0;
}
