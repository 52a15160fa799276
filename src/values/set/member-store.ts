import type { Slice } from '../../base/slice';

/** A member's place in its store, good until the store is next written. */
export type MemberRef = number;
export const NO_MEMBER: MemberRef = 0;

export type MemberVisitor = (member: Slice) => void;

/** Both packed forms start with their count. */
export const COUNT_BYTES = 2;

/** The three ways to hold a set's members. */
export interface MemberStore {
  readonly encoding: string;
  readonly size: number;
  find(member: Slice): MemberRef;
  /** The slice is good until any value is next read or written. */
  memberAt(ref: MemberRef): Slice;
  /** Adds a member that is not there, unless this form cannot hold it. */
  tryAdd(member: Slice): boolean;
  remove(ref: MemberRef, member: Slice): void;
  draw(): MemberRef;
  list(): MemberRef[];
  /** Visits about `count` members, and returns the next cursor or 0. The slices last until the next write. */
  scan(cursor: number, count: number, visit: MemberVisitor): number;
}
