import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { abandon } from '../../../engine/shared/abandon';
import { NO_DEADLINE } from '../../../memory/deadline-heap';
import type { Database } from '../../../store/database';
import { SortedSetEvent } from '../events';
import type { SortedSet } from '../sorted-set';
import { SORTED_SET } from '../type';

const RESULT_IS_NAN = new ReplyError('ERR resulting score is not a number (NaN)');

export enum AddOption {
  None = 0,
  Nx = 1 << 0,
  Xx = 1 << 1,
  Gt = 1 << 2,
  Lt = 1 << 3,
  Ch = 1 << 4,
  Incr = 1 << 5,
  /** Otherwise a member whose score is set, and not added to, loses its deadline. */
  KeepTtl = 1 << 6,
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

/** The work of one command that adds members, whose arguments have been checked. */
export class Addition {
  private readonly set: SortedSet | undefined;
  private added = 0;
  private rescored = 0;
  /** Those of which only the deadline has changed. */
  private retimed = 0;
  private readonly changedNames: Slice[] | undefined;
  /** Those of them that have a deadline from here. Empty if no names are wanted. */
  private timedNames: Slice[] | undefined = undefined;

  /** `existing` was opened for writing, and none of the members to come is due in it. */
  constructor(
    private readonly db: Database,
    private readonly key: Slice,
    existing: SortedSet | undefined,
    private readonly options: AddOption,
    memberCount: number,
  ) {
    this.set = existing ?? (options & AddOption.Xx ? undefined : db.create(key, SORTED_SET));
    this.set?.expect(memberCount);
    this.changedNames = db.wantsMembers ? [] : undefined;
  }

  get changes(): number {
    return this.added + this.rescored + this.retimed;
  }

  /** Returns the member's score, or undefined if an option forbade the write. The name must last until `finish`. */
  add(name: Slice, given: number, deadline: number = NO_DEADLINE): number | undefined {
    const { set, options } = this;
    if (!set) return undefined;
    if (set.find(name)) return options & AddOption.Nx ? undefined : this.update(set, name, given, deadline);
    if (options & AddOption.Xx) return undefined;
    try {
      set.add(name, given);
      if (deadline !== NO_DEADLINE) set.setDeadline(name, deadline);
    } catch (error) {
      // A member that was meant to expire must not stay for good.
      set.delete(name);
      throw abandon(this.db, set, error);
    }
    this.added++;
    this.note(name, deadline);
    return given;
  }

  /** Reports the changes, and returns the count to reply with. */
  finish(): number {
    const { db, key, changes, options, timedNames } = this;
    const event = options & AddOption.Incr ? SortedSetEvent.Zincr : SortedSetEvent.Zadd;
    if (changes > 0) db.changed(key, event, changes, this.changedNames);
    if (timedNames) db.changed(key, SortedSetEvent.Zexpire, 0, timedNames);
    return options & AddOption.Ch ? this.added + this.rescored : this.added;
  }

  private update(set: SortedSet, name: Slice, given: number, deadline: number): number | undefined {
    const { options } = this;
    const old = set.score;
    const score = options & AddOption.Incr ? old + given : given;
    if (Number.isNaN(score)) throw RESULT_IS_NAN;
    if ((options & AddOption.Gt && score <= old) || (options & AddOption.Lt && score >= old))
      return undefined;
    if (score !== old) set.rescore(name, score);
    const keepsDeadline = (options & (AddOption.Incr | AddOption.KeepTtl)) !== 0;
    const isRetimed = !keepsDeadline && set.setDeadline(name, deadline);
    if (score !== old) this.rescored++;
    else if (isRetimed) this.retimed++;
    else return score;
    this.note(name, deadline);
    return score;
  }

  private note(name: Slice, deadline: number): void {
    this.changedNames?.push(name);
    if (deadline === NO_DEADLINE) return;
    this.timedNames ??= [];
    if (this.changedNames) this.timedNames.push(name);
  }
}
