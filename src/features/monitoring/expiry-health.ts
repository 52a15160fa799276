import { Histogram } from '../../base/numbers/histogram';
import type { DeadlineHeap } from '../../memory/deadline-heap';
import type { Handle } from '../../memory/memory';
import type { MemberExpiry } from '../../store/entries/value-type';
import type { Keyspace } from '../../store/keyspace';

const LATENESS_PERIOD_MS = 30_000;
/** Of one heap. With more than this many due, their number is estimated, so that INFO stays quick in a backlog. */
const MAX_COUNTED = 5000;

/** Milliseconds from each deadline to its removal, over the last one or two periods. */
export class Lateness {
  private older: Histogram | undefined = undefined;
  private newer: Histogram | undefined = undefined;

  constructor(private newerSince: number) {}

  get recent(): Histogram {
    const both = new Histogram();
    for (const part of [this.older, this.newer]) if (part) both.add(part);
    return both;
  }

  record(ms: number): void {
    this.newer ??= new Histogram();
    this.newer.record(ms);
  }

  /** Call now and then, with the real time. */
  age(elapsedMs: number): void {
    if (elapsedMs - this.newerSince < LATENESS_PERIOD_MS) return;
    this.older = this.newer;
    this.newer = undefined;
    this.newerSince = elapsedMs;
  }
}

/** The keys, fields and members that are due and have yet to be removed. */
export function countDue({ databases, storage: { dueThrough } }: Keyspace): number {
  let count = 0;
  for (const { table } of databases) {
    count += sumOverDue(table.deadlines, dueThrough, () => 1);
    count += sumOverDue(table.memberDeadlines, dueThrough, (handle) => {
      const entry = table.open(handle);
      const { size, liveSize } = (table.types.of(entry).members as MemberExpiry).open(entry).timed;
      return size - liveSize;
    });
  }
  return count;
}

function sumOverDue(heap: DeadlineHeap, time: number, weigh: (member: Handle) => number): number {
  const due = heap.earliest <= time ? [0] : [];
  for (let i = 0; i < due.length && due.length <= MAX_COUNTED; i++) {
    heap.forEachChild(due[i], (child) => {
      if (heap.nthDeadline(child) <= time) due.push(child);
    });
  }
  const sum = due.reduce((total, index) => total + weigh(heap.nth(index)), 0);
  if (due.length <= MAX_COUNTED) return sum;

  const step = heap.size / MAX_COUNTED;
  let dueSamples = 0;
  for (let at = step / 2; at < heap.size; at += step)
    if (heap.nthDeadline(Math.floor(at)) <= time) dueSamples++;
  return Math.round(sum * Math.max(1, (dueSamples * step) / due.length));
}
