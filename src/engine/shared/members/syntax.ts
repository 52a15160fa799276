// The arguments of the commands that name members after FIELDS or MEMBERS, and the times that they take.
// A command that is replayed may be Valkey's, which allows options that are repeated or combined.

import { ReplyError, wrongArity } from '../../../base/errors';
import { INT32_MAX, INT64_MAX, type Int64, parseInt64 } from '../../../base/numbers/int64';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Args } from '../../../resp/args';
import { echo } from '../../commands/registry';
import { conditionAt, invalidExpireTime, type TimeForm, timeFormAt, toDeadline } from '../deadlines';

/** Redis's limit, which falls in the year 4199. */
export const MAX_MEMBER_DEADLINE = 2 ** 46 - 1;

const NEGATIVE_TIME = new ReplyError('ERR invalid expire time, must be >= 0');
const NO_TIME = new ReplyError('ERR missing expire time');
const TOO_FEW_WORDS = new ReplyError('ERR wrong number of arguments');
const SEVERAL_CONDITIONS = new ReplyError('ERR Multiple condition flags specified');
const MISPLACED_OPTION = new ReplyError('ERR unknown argument');

interface Moment {
  readonly now: number;
  readonly replaying: boolean;
}

/** Where the members are: from `first` up to, not including, `end`. */
export interface MemberList {
  first: number;
  end: number;
}

export interface ExpireArguments extends MemberList {
  deadline: number;
  /** A `Condition`, or 0. */
  condition: number;
}

export interface LifetimeArguments extends MemberList {
  /** NO_DEADLINE unless a time is given. */
  deadline: number;
  /** KEEPTTL */
  keeps: boolean;
  /** PERSIST */
  persists: boolean;
  /** FXX or MXX: all of the members must exist. FNX or MNX: none may. */
  mustExist: boolean | undefined;
}

/** How HSETEX, HGETEX and their like differ. */
export interface LifetimeForm {
  readonly wordsPerMember: number;
  /** The word that may stand in place of a time. Only commands with KEEPTTL take a condition. */
  readonly instead: 'KEEPTTL' | 'PERSIST';
}

export class MemberSyntax {
  readonly keyword: string;
  /** For a synopsis. */
  readonly list: string;
  private readonly ifNone: string;
  private readonly ifAll: string;

  constructor(readonly noun: 'field' | 'member') {
    this.keyword = `${noun.toUpperCase()}S`;
    this.list = `${this.keyword} num${noun}s ${noun} [${noun} ...]`;
    this.ifNone = `${this.keyword[0]}NX`;
    this.ifAll = `${this.keyword[0]}XX`;
  }

  /** A list that follows the key and ends the command, as HTTL's. Returns the index of its first member. */
  readList(args: Args): number {
    const { keyword, noun } = this;
    const first = 4;
    if (!args.is(2, keyword))
      throw error(`Mandatory argument ${keyword} is missing or not at the right position`);
    const count = countAt(args, 3, INT64_MAX);
    if (count === undefined) throw error(`Number of ${noun}s must be a positive integer`);
    if (count === args.count - first) return first;
    throw error(`The \`num${noun}s\` parameter must match the number of arguments`);
  }

  /** HEXPIRE's: a time, then the list and a condition in either order. */
  readExpire(args: Args, form: TimeForm, moment: Moment): ExpireArguments {
    const { keyword, noun } = this;
    const read: ExpireArguments = {
      first: 0,
      end: 0,
      deadline: readTime(args, 2, form, moment),
      condition: 0,
    };
    for (let i = 3; i < args.count; i++) {
      if (this.opensList(args, i, read)) {
        if (i + 2 >= args.count)
          throw error(`${keyword} requires at least num${noun}s and one ${noun} argument`);
        const count = countAt(args, i + 1, INT32_MAX);
        if (count === undefined) {
          throw error(`Parameter \`num${keyword[0]}${noun.slice(1)}s\` should be greater than 0`);
        }
        i = placeList(args, i, count, read);
      } else read.condition |= conditionAt(args, i) || refuse(args, i);
    }
    this.requireList(read);
    if (read.condition & (read.condition - 1) && !moment.replaying) throw SEVERAL_CONDITIONS;
    return read;
  }

  /** HSETEX's and HGETEX's: the list, a lifetime and a condition, in any order. */
  readLifetime(args: Args, form: LifetimeForm, moment: Moment): LifetimeArguments {
    const read: LifetimeArguments = {
      first: 0,
      end: 0,
      deadline: NO_DEADLINE,
      keeps: false,
      persists: false,
      mustExist: undefined,
    };
    for (let i = 2; i < args.count; i++) {
      if (this.opensList(args, i, read)) {
        if (i + 1 === args.count) throw wrongArity(args.text(0).toLowerCase());
        const count = countAt(args, i + 1, INT32_MAX);
        if (count === undefined) throw error(`invalid number of ${this.noun}s`);
        i = placeList(args, i, count * form.wordsPerMember, read);
      } else if (args.is(i, this.ifNone) || args.is(i, this.ifAll)) {
        if (read.mustExist !== undefined && !moment.replaying) {
          throw error(`Only one of ${this.ifAll} or ${this.ifNone} arguments can be specified`);
        }
        read.mustExist = args.is(i, this.ifAll);
      } else if (!(moment.replaying && isKeyCondition(args, i)))
        i = this.readTimeOption(args, i, form, moment, read);
    }
    this.requireList(read);
    if (form.instead === 'KEEPTTL' ? read.persists : read.keeps || read.mustExist !== undefined)
      throw MISPLACED_OPTION;
    return read;
  }

  /** Returns the index of the option's last word. */
  private readTimeOption(
    args: Args,
    index: number,
    { instead }: LifetimeForm,
    moment: Moment,
    read: LifetimeArguments,
  ): number {
    const form = timeFormAt(args, index);
    const keeps = !form && args.is(index, 'KEEPTTL');
    const persists = !form && this.noun === 'field' && args.is(index, 'PERSIST');
    if (!form && !keeps && !persists) refuse(args, index);
    const clashes = read.deadline !== NO_DEADLINE || (read.keeps && !persists) || (read.persists && !keeps);
    if (clashes && !moment.replaying) {
      throw error(`Only one of EX, PX, EXAT, PXAT or ${instead} arguments can be specified`);
    }
    read.keeps ||= keeps;
    read.persists ||= persists;
    if (!form) return index;
    if (index + 1 === args.count) throw NO_TIME;
    read.deadline = readTime(args, index + 1, form, moment);
    return index + 1;
  }

  private opensList(args: Args, index: number, { first }: MemberList): boolean {
    if (!args.is(index, this.keyword)) return false;
    if (first !== 0) throw error(`${this.keyword} keyword specified multiple times`);
    return true;
  }

  private requireList({ first }: MemberList): void {
    if (first === 0) throw error(`missing ${this.keyword} argument`);
  }
}

export const FIELDS: MemberSyntax = new MemberSyntax('field');
export const MEMBERS: MemberSyntax = new MemberSyntax('member');

function error(text: string): ReplyError {
  return new ReplyError(`ERR ${text}`);
}

/** Valkey's NX and XX of HSETEX, which held if it has passed the command on. */
function isKeyCondition(args: Args, index: number): boolean {
  return args.is(index, 'NX') || args.is(index, 'XX');
}

function refuse(args: Args, index: number): never {
  throw error(`unknown argument: ${echo(args.bytes(index), Infinity)}`);
}

function countAt(args: Args, index: number, max: Int64): number | undefined {
  const count = parseInt64(args.bytes(index));
  return count !== undefined && count >= 1 && count <= max ? Number(count) : undefined;
}

/** Notes the list whose keyword is at `index`, and returns the index of its last word. */
function placeList(args: Args, index: number, words: number, list: MemberList): number {
  list.first = index + 2;
  list.end = list.first + words;
  if (list.end > args.count) throw TOO_FEW_WORDS;
  return list.end - 1;
}

function readTime(args: Args, index: number, form: TimeForm, { now, replaying }: Moment): number {
  const amount = args.int64(index);
  if (amount < 0) throw NEGATIVE_TIME;
  const deadline = toDeadline(amount, form, now, args);
  // Valkey's primaries and logs go beyond the limit.
  if (replaying) return Math.min(Number(deadline), Number.MAX_SAFE_INTEGER);
  if (typeof deadline === 'bigint' || deadline > MAX_MEMBER_DEADLINE) throw invalidExpireTime(args);
  return deadline;
}
