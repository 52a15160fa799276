// One run through a database's deadlines, earliest first, with a bound on the work of each call.
//
// The heaps cannot be entered at a given time, and change between calls. So a call first walks them from the start,
// which settles most questions. Where that would go too far, the listing scans the keys instead, a part with each
// call, keeps the earliest that it has not given yet, and gives them once the scan is over.

import { Slice } from '../../base/bytes/slice';
import type { Database } from '../../store/database';
import { compareDeadlines, type Deadline, memberDeadlinesOf } from './deadline';
import { Earliest } from './earliest';
import { DeadlineWalk, type KeyFilter } from './walk';

/** Keys and members that one call may look at in vain: in order, and in a scan, where a look is cheaper. */
const MAX_WALK_LOOKS = 2000;
const MAX_SCAN_LOOKS = 5000;
const SCAN_STEP = 250;
/** What finding and opening a collection counts as. */
const KEY_LOOKUP_LOOKS = 8;

export class Listing {
  /** Whether nothing is left but `ready`. */
  private isExhausted = false;
  private ready: Deadline[] = [];
  /** The last that was made ready. */
  private after: Deadline | undefined = undefined;
  private scan: Iterator<number, void> | undefined = undefined;
  private walksTooFar = false;

  /** `horizon` is the latest time to list. */
  constructor(
    readonly db: Database,
    private readonly accepts: KeyFilter,
    private readonly horizon: number,
  ) {}

  get isOver(): boolean {
    return this.isExhausted && this.ready.length === 0;
  }

  /**
   * The first `count` and no more, with equal times in any order, which spares a look at all of them. Undefined if too
   * many that are due stand before them.
   */
  head(count: number): Deadline[] | undefined {
    const walk = new DeadlineWalk(this.db, this.accepts);
    const found: Deadline[] = [];
    while (found.length < count && this.goesOn(walk)) {
      // Each member may take a look at its key too.
      if (walk.looks - 2 * found.length > MAX_WALK_LOOKS) return undefined;
      const deadline = walk.step();
      if (deadline && this.wants(deadline)) found.push(deadline);
    }
    this.isExhausted = true;
    return found;
  }

  /** Up to `count` more, and none while it is still looking. */
  next(count: number): Deadline[] {
    if (this.ready.length === 0 && !this.walksTooFar) this.walkOn(count);
    if (this.ready.length === 0 && !this.isExhausted) this.scanOn();
    return this.ready.splice(0, count);
  }

  private goesOn({ reached }: DeadlineWalk): boolean {
    return reached <= this.horizon && reached !== Infinity;
  }

  private wants(deadline: Deadline): boolean {
    const { time } = deadline;
    if (time <= this.db.table.storage.dueThrough || time > this.horizon) return false;
    return !this.after || compareDeadlines(deadline, this.after) > 0;
  }

  private walkOn(count: number): void {
    const walk = new DeadlineWalk(this.db, this.accepts);
    const found: Deadline[] = [];
    const hasEnough = (): boolean => found.length >= count && found[count - 1].time < walk.reached;
    while (this.goesOn(walk) && !hasEnough() && !this.walksTooFar) {
      const deadline = walk.step();
      if (deadline && this.wants(deadline)) found.push(deadline);
      this.walksTooFar = walk.looks > MAX_WALK_LOOKS;
    }
    // At the time where it stopped there may be others, whose names come first.
    this.makeReady(new Earliest(found.filter(({ time }) => time < walk.reached)), !this.goesOn(walk));
  }

  private scanOn(): void {
    this.scan ??= this.scanAll();
    for (let looks = 0; looks < MAX_SCAN_LOOKS; ) {
      const step = this.scan.next();
      if (step.done) {
        this.scan = undefined;
        return;
      }
      looks += step.value;
    }
  }

  /** Yields how much it has looked at. It holds nothing of the data across a yield. */
  private *scanAll(): Generator<number, void> {
    const { db } = this;
    const kept = new Earliest([]);
    const offer = (deadline: Deadline): void => {
      if (this.wants(deadline)) kept.add(deadline);
    };
    let cursor = 0;
    do {
      const collections: string[] = [];
      cursor = db.table.index.scan(cursor, SCAN_STEP, (handle) => {
        const entry = db.table.open(handle);
        if (!entry.isTimed || !this.accepts(entry.key)) return;
        const [time, membersTime] = [db.table.deadlineOf(entry), db.table.memberDeadlineOf(entry)];
        if (kept.mayTake(time)) offer({ time, key: entry.key.toString(), member: undefined });
        if (kept.mayTake(membersTime)) collections.push(entry.key.toString());
      });
      yield SCAN_STEP;
      for (const key of collections) yield* this.scanMembers(key, kept, offer);
    } while (cursor !== 0);
    this.makeReady(kept, true);
  }

  private *scanMembers(
    key: string,
    kept: Earliest,
    offer: (deadline: Deadline) => void,
  ): Generator<number, void> {
    let cursor = 0;
    do {
      const entry = this.db.table.find(Slice.of(key));
      const members = entry && memberDeadlinesOf(this.db, entry);
      if (!members) return;
      let looks = KEY_LOOKUP_LOOKS;
      cursor = members.scan(cursor, SCAN_STEP, (name, _value, time) => {
        looks++;
        if (kept.mayTake(time)) offer({ time, key, member: name.toString() });
      });
      yield cursor === 0 ? looks : Math.max(looks, SCAN_STEP);
    } while (cursor !== 0);
  }

  private makeReady(kept: Earliest, areAll: boolean): void {
    this.ready = kept.sort();
    this.after = this.ready.at(-1) ?? this.after;
    this.isExhausted = areAll && !kept.hasDropped;
  }
}
