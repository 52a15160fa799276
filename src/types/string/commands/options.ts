import type { Slice } from '../../../base/bytes/slice';
import { SYNTAX_ERROR } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import { readPositiveTime, type TimeForm, timeFormAt } from '../../../engine/shared/deadlines';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';

/** The options of SET, GETEX and MSETEX, which each allow some. */
export enum Option {
  NX = 1 << 0,
  XX = 1 << 1,
  IfEqual = 1 << 2,
  Get = 1 << 3,
  KeepTtl = 1 << 4,
  Persist = 1 << 5,
  Time = 1 << 6,
}

const CONDITIONS = Option.NX | Option.XX | Option.IfEqual;
const LIFETIMES = Option.KeepTtl | Option.Persist | Option.Time;

export class StringOptions {
  given = 0;
  /** IFEQ's value. */
  expected: Slice | undefined = undefined;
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
      } else if (option === Option.IfEqual) {
        if (this.expected) throw SYNTAX_ERROR;
        this.expected = args.bytes(++i);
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
  return args.is(index, 'IFEQ') ? Option.IfEqual : 0;
}
