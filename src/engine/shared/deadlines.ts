// How commands spell and report deadlines, for keys and hash fields alike.

import { ReplyError } from '../../base/errors';
import { addInt64, type Int64, multiplyInt64, narrow } from '../../base/numbers/int64';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Args } from '../../resp/args';

const MS_PER_SECOND = 1000;

/** Seconds or milliseconds, from now or from 1970. */
export interface TimeForm {
  readonly unitMs: number;
  readonly isRelative: boolean;
  /** The parameter's name in a synopsis. */
  readonly parameter: string;
}

export const EX: TimeForm = { unitMs: MS_PER_SECOND, isRelative: true, parameter: 'seconds' };
export const PX: TimeForm = { unitMs: 1, isRelative: true, parameter: 'milliseconds' };
export const EXAT: TimeForm = { unitMs: MS_PER_SECOND, isRelative: false, parameter: 'unix-time-seconds' };
export const PXAT: TimeForm = { unitMs: 1, isRelative: false, parameter: 'unix-time-milliseconds' };

export const TIME_OPTIONS =
  'EX seconds | PX milliseconds | EXAT unix-time-seconds | PXAT unix-time-milliseconds';

export function timeFormAt(args: Args, index: number): TimeForm | undefined {
  if (args.is(index, 'EX')) return EX;
  if (args.is(index, 'PX')) return PX;
  if (args.is(index, 'EXAT')) return EXAT;
  return args.is(index, 'PXAT') ? PXAT : undefined;
}

export function invalidExpireTime(args: Args): ReplyError {
  return new ReplyError(`ERR invalid expire time in '${args.text(0).toLowerCase()}' command`);
}

/** Unix milliseconds; an error if that overflows. */
export function toDeadline(amount: Int64, form: TimeForm, now: number, args: Args): Int64 {
  const ms = multiplyInt64(amount, form.unitMs);
  const deadline = ms !== undefined && form.isRelative ? addInt64(ms, now) : ms;
  if (deadline === undefined) throw invalidExpireTime(args);
  return deadline;
}

/** A time that must be above zero, as SET's. */
export function readPositiveTime(args: Args, index: number, form: TimeForm, now: number): Int64 {
  const amount = args.int64(index);
  if (amount <= 0) throw invalidExpireTime(args);
  return toDeadline(amount, form, now, args);
}

/** A deadline in the given form. Seconds round up from `roundUpFromMs` past the whole second. */
export function fromDeadline(deadline: Int64, form: TimeForm, now: number, roundUpFromMs: number): Int64 {
  const base = form.isRelative ? now : 0;
  const bias = form.unitMs === 1 ? 0 : form.unitMs - roundUpFromMs;
  if (typeof deadline === 'number' && deadline < 2 ** 52) {
    return Math.floor((Math.max(0, deadline - base) + bias) / form.unitMs);
  }
  return narrow((BigInt(deadline) - BigInt(base) + BigInt(bias)) / BigInt(form.unitMs));
}

export enum Condition {
  NX = 1 << 0,
  XX = 1 << 1,
  GT = 1 << 2,
  LT = 1 << 3,
}

/** 0 if the word is no condition. */
export function conditionAt(args: Args, index: number): Condition | 0 {
  if (args.is(index, 'NX')) return Condition.NX;
  if (args.is(index, 'XX')) return Condition.XX;
  if (args.is(index, 'GT')) return Condition.GT;
  return args.is(index, 'LT') ? Condition.LT : 0;
}

/** No deadline counts as the latest of all. */
export function meetsConditions(conditions: number, current: Int64, proposed: Int64): boolean {
  if (conditions & Condition.NX && current !== NO_DEADLINE) return false;
  if (conditions & Condition.XX && current === NO_DEADLINE) return false;
  if (conditions & Condition.GT && proposed <= current) return false;
  return !(conditions & Condition.LT && proposed >= current);
}
