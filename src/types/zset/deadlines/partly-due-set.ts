// A sorted set seen without the due members that it still holds: on a replica, while writes are paused, or while
// more fall due at once than one access removes. A set with none is never opened as this, so it pays nothing for it.

import type { Slice } from '../../../base/bytes/slice';
import type { ReplyWriter } from '../../../resp/writer';
import { replyWithRun, type Shown } from '../leaf/replying';
import { type ScoreVisitor, SortedSet } from '../sorted-set';
import type { Deadlines } from './deadlines';
import { DueRanks } from './due-ranks';

/** Its size and ranks are those of the live members, of which there may be none. */
export class PartlyDueSet extends SortedSet {
  private dueRanks: DueRanks | undefined = undefined;

  override get hidesMembers(): boolean {
    return true;
  }

  override get size(): number {
    return this.storedSize - this.due.count;
  }

  override get rank(): number {
    return this.due.toLive(super.rank);
  }

  override findLive(name: Slice): boolean {
    return this.find(name) && !this.timed.isDue(name);
  }

  override seek(rank: number): void {
    super.seek(this.due.toStored(rank));
  }

  override step(reverse: boolean): void {
    for (super.step(reverse); this.timed.isDue(this.name); super.step(reverse)) this.timed.addArrears(1);
  }

  override countBelowScore(score: number, orEqual: boolean): number {
    return this.due.toLive(super.countBelowScore(score, orEqual));
  }

  override countBelowName(name: Slice, orEqual: boolean): number {
    return this.due.toLive(super.countBelowName(name, orEqual));
  }

  override replyWith(reply: ReplyWriter, from: number, to: number, reverse: boolean, shown: Shown): void {
    this.walk(from, to, reverse, () => replyWithRun(reply, this.leaf, 1, reverse, shown));
  }

  override scan(cursor: number, count: number, visit: ScoreVisitor): number {
    return new SortedSet(this.entry).scan(cursor, count, (name, score) => {
      if (!this.timed.isDue(name)) visit(name, score);
    });
  }

  override add(name: Slice, score: number): void {
    this.dueRanks = undefined;
    super.add(name, score);
  }

  override rescore(name: Slice, score: number): void {
    this.dueRanks = undefined;
    super.rescore(name, score);
  }

  override setDeadline(name: Slice, deadline: number): boolean {
    this.dueRanks = undefined;
    return super.setDeadline(name, deadline);
  }

  override delete(name: Slice): boolean {
    this.dueRanks = undefined;
    return super.delete(name);
  }

  override deleteRange(from: number, to: number): void {
    for (const name of this.namesBetween(from, to)) this.delete(name);
  }

  /** The due members keep it in being. */
  private get timed(): Deadlines {
    return this.deadlines as Deadlines;
  }

  private get due(): DueRanks {
    this.dueRanks ??= new DueRanks(this.entry, this.timed);
    return this.dueRanks;
  }
}
