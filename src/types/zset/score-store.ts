import type { Slice } from '../../base/bytes/slice';

/** A member's place in its store, good until the store is next written. */
export type MemberRef = number;
export const NO_MEMBER: MemberRef = 0;

/** The name is good until the set is next written. */
export type ScoreVisitor = (name: Slice, score: number) => void;

export type ScoreTest = (score: number) => boolean;

/**
 * The two ways to hold a sorted set. Members are ordered by score, then by name; a rank counts from 0, and a
 * range of ranks runs from `from` up to, not including, `to`, within the store.
 */
export interface ScoreStore {
  readonly size: number;
  find(name: Slice): MemberRef;
  nameAt(member: MemberRef): Slice;
  scoreAt(member: MemberRef): number;
  rankAt(member: MemberRef): number;
  /** How many members have a lower score, or with `orEqual` no higher one. */
  countBelowScore(score: number, orEqual: boolean): number;
  /** The same by name, which means something only where all scores are equal. */
  countBelowName(name: Slice, orEqual: boolean): number;
  /** Adds a member, or moves the one that was found under this name to a different score. */
  put(found: MemberRef, name: Slice, score: number): void;
  remove(member: MemberRef, name: Slice): void;
  removeRange(from: number, to: number): void;
  walk(from: number, to: number, reverse: boolean, visit: ScoreVisitor): void;
  /** A forward walk that reads a member's name only if its score passes the test. */
  walkWhere(from: number, to: number, test: ScoreTest, visit: ScoreVisitor): void;
  /** Visits about `count` members, and returns the next cursor or 0. */
  scan(cursor: number, count: number, visit: ScoreVisitor): number;
  list(): MemberRef[];
  /** A member at random. */
  draw(): MemberRef;
}

/** What a copy is made from. */
export type ScoreSource = Pick<ScoreStore, 'size' | 'walk'>;
