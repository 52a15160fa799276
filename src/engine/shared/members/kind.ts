import type { Slice } from '../../../base/bytes/slice';
import type { NamedMembers } from '../../../store/context';
import type { ValueType } from '../../../store/entries/value-type';
import type { KeyEvent, MemberRemoval } from '../../../store/events';
import type { MemberSyntax } from './syntax';

/** What the deadline commands need of a collection. */
export interface TimedMembers extends NamedMembers {
  /** NO_DEADLINE for a member without one; undefined for no member, or for one that is due. */
  deadlineOf(name: Slice): number | undefined;
  /** The member exists. NO_DEADLINE removes its deadline. */
  setDeadline(name: Slice, deadline: number): void;
}

/** Hash fields, set members or sorted-set members. */
export interface MemberKind<View extends TimedMembers = TimedMembers> {
  /** It must have `members`. */
  readonly type: ValueType<View>;
  /** What the commands' names start with: the H of HEXPIRE. */
  readonly prefix: string;
  readonly syntax: MemberSyntax;
  readonly events: {
    readonly expire: KeyEvent;
    readonly persist: KeyEvent;
    /** That of the type's own removal, which a deadline in the past amounts to. */
    readonly remove: MemberRemoval;
  };
  /** Whether `expired_subkeys` counts a member that is given a deadline in the past. */
  readonly countsLapsed?: boolean;
}
