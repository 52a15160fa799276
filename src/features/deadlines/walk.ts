// A database's deadlines in the order of their times, by a best-first walk over the two heaps and, below those, over
// each collection's own order. It costs what it passes, and changes nothing.

import type { Slice } from '../../base/bytes/slice';
import type { DeadlineHeap } from '../../memory/deadline-heap';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { DeadlineBranch } from '../../store/entries/value-type';
import { type Deadline, memberDeadlinesOf } from './deadline';
import { Frontier } from './frontier';

export type KeyFilter = (key: Slice) => boolean;

/** A subtree, by its earliest deadline. Opening it adds its parts to the frontier. */
interface Node {
  readonly deadline: number;
  open(): Deadline | undefined;
}

/** Good until the database is next written. */
export class DeadlineWalk {
  /** All that is earlier than this has been passed. Infinity at the end. */
  reached: number = -Infinity;
  /** How many keys and members it has looked at. */
  looks = 0;
  private readonly frontier = new Frontier<Node>();

  constructor(
    private readonly db: Database,
    private readonly accepts: KeyFilter,
  ) {
    const { deadlines, memberDeadlines } = db.table;
    this.addHeap(deadlines, 0, (entry, time) => ({ time, key: entry.key.toString(), member: undefined }));
    this.addHeap(memberDeadlines, 0, (entry) => this.addCollection(entry));
  }

  /** Goes one node on, and returns the deadline there, if that is one of a key that is accepted. */
  step(): Deadline | undefined {
    const node = this.frontier.take();
    this.reached = node?.deadline ?? Infinity;
    return node?.open();
  }

  private addHeap(
    heap: DeadlineHeap,
    index: number,
    read: (entry: Entry, time: number) => Deadline | undefined,
  ): void {
    if (index >= heap.size) return;
    const deadline = heap.nthDeadline(index);
    const open = (): Deadline | undefined => {
      heap.forEachChild(index, (child) => this.addHeap(heap, child, read));
      this.looks++;
      const entry = this.db.table.open(heap.nth(index));
      return this.accepts(entry.key) ? read(entry, deadline) : undefined;
    };
    this.frontier.add({ deadline, open });
  }

  private addCollection(entry: Entry): undefined {
    const members = memberDeadlinesOf(this.db, entry);
    if (members) this.addBranch(entry.key.toString(), members.deadlineOrder);
  }

  private addBranch(key: string, branch: DeadlineBranch): void {
    const { deadline } = branch;
    const open = (): Deadline | undefined => {
      const name = branch.open((part) => this.addBranch(key, part));
      if (!name) return undefined;
      this.looks++;
      return { time: deadline, key, member: name.toString() };
    };
    if (Number.isFinite(deadline)) this.frontier.add({ deadline, open });
  }
}
