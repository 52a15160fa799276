// Between the ranks that members are stored at, and those that they have once the due ones are left out.
//
// Near either end of the set it walks, and asks about each member. Once that would cost more than finding all of the
// due members does, it finds them. So a command's extra work is never more than a few steps for each one that is due.

import type { Entry } from '../../../store/entries/entry';
import { forEachDueName } from '../../../store/members/due';
import { SortedSet } from '../sorted-set';
import type { Deadlines } from './deadlines';

/** Good until the set is next written. */
export class DueRanks {
  readonly count: number;
  private readonly stored: SortedSet;
  private stepsLeft: number;
  /** The stored ranks of the due members, in order. */
  private listed: Int32Array | undefined = undefined;

  constructor(
    entry: Entry,
    private readonly deadlines: Deadlines,
  ) {
    this.stored = new SortedSet(entry);
    this.count = deadlines.members.size - deadlines.members.liveSize;
    this.stepsLeft = this.count;
  }

  /** How many live members are stored below this rank. */
  toLive(storedRank: number): number {
    const { size } = this.stored;
    if (!this.mayWalk(Math.min(storedRank, size - storedRank))) {
      return storedRank - this.countListed((rank) => rank < storedRank);
    }
    if (storedRank <= size - storedRank) return storedRank - this.countBetween(0, storedRank);
    return storedRank - this.count + this.countBetween(storedRank, size);
  }

  /** There must be a live member of this rank. */
  toStored(liveRank: number): number {
    const fromTop = this.stored.size - this.count - 1 - liveRank;
    if (!this.mayWalk(Math.min(liveRank, fromTop))) {
      return liveRank + this.countListed((rank, dueBelow) => rank - dueBelow <= liveRank);
    }
    return liveRank <= fromTop ? this.walkPast(liveRank, false) : this.walkPast(fromTop, true);
  }

  private mayWalk(steps: number): boolean {
    this.stepsLeft -= steps;
    return this.stepsLeft >= 0;
  }

  private countBetween(from: number, to: number): number {
    let due = 0;
    this.stored.walk(from, to, false, (name) => {
      if (this.deadlines.isDue(name)) due++;
    });
    this.deadlines.addArrears(due);
    return due;
  }

  /** From one end, past this many live members to the next. Returns its stored rank. */
  private walkPast(liveCount: number, reverse: boolean): number {
    const { stored, deadlines } = this;
    let due = 0;
    stored.seek(reverse ? stored.size - 1 : 0);
    for (let left = liveCount; ; stored.step(reverse)) {
      if (deadlines.isDue(stored.name)) due++;
      else if (left-- === 0) break;
    }
    this.stepsLeft -= due;
    deadlines.addArrears(due);
    return stored.rank;
  }

  /** How many of the due members pass a test that the lowest of them do. */
  private countListed(passes: (rank: number, dueBelow: number) => boolean): number {
    this.listed ??= this.list();
    let low = 0;
    for (let high = this.count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (passes(this.listed[middle], middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private list(): Int32Array {
    const { stored, deadlines, count } = this;
    const ranks = new Int32Array(count);
    let found = 0;
    forEachDueName(deadlines.members, (name) => {
      stored.find(name);
      ranks[found++] = stored.rank;
    });
    deadlines.addArrears(count);
    return ranks.sort();
  }
}
