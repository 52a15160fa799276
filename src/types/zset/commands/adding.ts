import type { Slice } from '../../../base/bytes/slice';
import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import { command, Flag } from '../../../engine/command';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import { SortedSetEvent } from '../events';
import type { SortedSet } from '../sorted-set';
import { SORTED_SET } from '../type';

const NX_WITH_XX = new ReplyError('ERR XX and NX options at the same time are not compatible');
const CLASHING_CONDITIONS = new ReplyError(
  'ERR GT, LT, and/or NX options at the same time are not compatible',
);
const SEVERAL_INCREMENTS = new ReplyError('ERR INCR option supports a single increment-element pair');
const RESULT_IS_NAN = new ReplyError('ERR resulting score is not a number (NaN)');

export enum AddOption {
  None = 0,
  Nx = 1 << 0,
  Xx = 1 << 1,
  Gt = 1 << 2,
  Lt = 1 << 3,
  Ch = 1 << 4,
  Incr = 1 << 5,
}

const FIRST_LETTER = 0x41; // A

export function addOptionOf(word: Slice): AddOption {
  // Most often it is the first score.
  if (word.length === 0 || word.byteAt(0) < FIRST_LETTER) return AddOption.None;
  if (word.is('NX')) return AddOption.Nx;
  if (word.is('XX')) return AddOption.Xx;
  if (word.is('GT')) return AddOption.Gt;
  if (word.is('LT')) return AddOption.Lt;
  if (word.is('CH')) return AddOption.Ch;
  return word.is('INCR') ? AddOption.Incr : AddOption.None;
}

/** The work of one ZADD, ZINCRBY or GEOADD, whose arguments have been checked. */
export class Addition {
  private readonly set: SortedSet | undefined;
  private added = 0;
  private updated = 0;

  constructor(
    private readonly db: Database,
    private readonly key: Slice,
    private readonly options: AddOption,
    memberCount: number,
  ) {
    this.set = options & AddOption.Xx ? db.write(key, SORTED_SET) : db.writeOrCreate(key, SORTED_SET);
    this.set?.expect(memberCount);
  }

  get changes(): number {
    return this.added + this.updated;
  }

  /** Returns the member's score, or undefined if an option forbade the write. */
  add(name: Slice, given: number): number | undefined {
    const { set, options } = this;
    if (!set) return undefined;
    if (!set.find(name)) {
      if (options & AddOption.Xx) return undefined;
      set.add(name, given);
      this.added++;
      return given;
    }
    if (options & AddOption.Nx) return undefined;
    const old = set.score;
    const score = options & AddOption.Incr ? old + given : given;
    if (Number.isNaN(score)) throw RESULT_IS_NAN;
    if ((options & AddOption.Gt && score <= old) || (options & AddOption.Lt && score >= old))
      return undefined;
    if (score !== old) {
      set.rescore(name, score);
      this.updated++;
    }
    return score;
  }

  /** Reports the changes, and returns the count to reply with. */
  finish(): number {
    const { changes } = this;
    if (changes > 0)
      this.db.changed(
        this.key,
        this.options & AddOption.Incr ? SortedSetEvent.Zincr : SortedSetEvent.Zadd,
        changes,
      );
    return this.options & AddOption.Ch ? changes : this.added;
  }
}

function checkOptions(options: AddOption, pairs: number): void {
  if (options & AddOption.Nx && options & AddOption.Xx) throw NX_WITH_XX;
  const conditions = options & (AddOption.Nx | AddOption.Gt | AddOption.Lt);
  const hasSeveral = (conditions & (conditions - 1)) !== 0;
  if (hasSeveral) throw CLASHING_CONDITIONS;
  if (options & AddOption.Incr && pairs > 1) throw SEVERAL_INCREMENTS;
}

function addMembers({ db, reply }: Client, args: Args, implied: AddOption): void {
  let options = implied;
  let first = 2;
  for (; first < args.count; first++) {
    const option = addOptionOf(args.bytes(first));
    if (option === AddOption.None) break;
    options |= option;
  }
  if (first === args.count || (args.count - first) % 2 !== 0) throw SYNTAX_ERROR;
  const pairs = (args.count - first) >> 1;
  checkOptions(options, pairs);
  const firstScore = args.double(first);
  for (let i = first + 2; i < args.count; i += 2) args.double(i);

  const addition = new Addition(db, args.key(1), options, pairs);
  const score = addition.add(args.bytes(first + 1), firstScore);
  for (let i = first + 2; i < args.count; i += 2) addition.add(args.bytes(i + 1), args.double(i));
  const count = addition.finish();
  if (!(options & AddOption.Incr)) reply.integer(count);
  else if (score === undefined) reply.nil();
  else reply.double(score);
}

export const zadd = command({
  syntax: 'ZADD key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]',
  summary: 'Adds members to a sorted set, or changes their scores.',
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  run: (client, args) => addMembers(client, args, AddOption.None),
});

export const zincrby = command({
  syntax: 'ZINCRBY key increment member',
  summary: "Adds to a member's score, which starts at 0.",
  flags: Flag.Write | Flag.DenyOom | Flag.Fast,
  keys: 'RW access update',
  run: (client, args) => addMembers(client, args, AddOption.Incr),
});
