import type { Slice } from '../../../base/bytes/slice';
import type { Entry } from '../../../store/entries/entry';
import type { MemberDeadlines, TimedCollection, TimedMember } from '../../../store/entries/value-type';
import { SortedSet } from '../sorted-set';
import type { Deadlines } from './deadlines';

class DueMember implements TimedMember {
  constructor(
    private readonly set: SortedSet,
    readonly name: Slice,
    readonly deadline: number,
  ) {}

  /** Its score, which few listeners want. */
  get value(): Slice {
    return this.set.get(this.name) as Slice;
  }
}

/** A sorted set as expiry sees it. */
export class ExpiringMembers implements TimedCollection {
  private readonly set: SortedSet;

  constructor(readonly entry: Entry) {
    this.set = new SortedSet(entry);
  }

  get encoding(): string {
    return this.set.encoding;
  }

  get isSpent(): boolean {
    return this.set.isSpent;
  }

  get timed(): MemberDeadlines {
    return (this.set.deadlines as Deadlines).members;
  }

  get hasLive(): boolean {
    const timed = this.set.deadlines?.members;
    return this.set.size > (timed?.size ?? 0) || (timed?.hasLive ?? false);
  }

  deadlineOf(name: Slice): number | undefined {
    return this.set.deadlines?.isDue(name) ? undefined : this.set.deadlineOf(name);
  }

  forEachTimed(visit: (name: Slice, deadline: number) => void): void {
    this.set.deadlines?.members.forEachTimed(visit);
  }

  dueMember(name?: Slice): TimedMember | undefined {
    const due = this.set.deadlines?.members.dueMember(name);
    return due && new DueMember(this.set, due.name, due.deadline);
  }

  removeDue({ name }: TimedMember): void {
    this.set.delete(name);
  }

  takeArrears(): number {
    return this.set.deadlines?.takeArrears() ?? 0;
  }
}
