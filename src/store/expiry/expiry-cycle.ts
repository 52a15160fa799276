import type { Clock, Timer } from '../../base/time/clock';
import { runSlice, runUntil } from '../../base/time/slices';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Keyspace } from '../keyspace';

/** Keys or members to remove between looks at the clock. */
const REMOVALS_PER_CHECK = 64;
/** A removal can take several times as long as a write, with its events. This only stops FLUSHDB and its like. */
const MAX_CHARGE_FACTOR = 16;

/**
 * Active expiry. One timer aims at the next deadline; when it fires, the cycle takes from the roots of the
 * heaps, so all that it looks at is due. It works for about a millisecond, lets clients in, and goes on.
 */
export class ExpiryCycle {
  private timer: Timer | undefined;
  private aimedAt = NO_DEADLINE;

  /** `turn` runs work as the server runs a client's: with the clock read before and replies sent after. */
  constructor(
    private readonly keyspace: Keyspace,
    private readonly clock: Clock,
    private readonly turn: (work: () => void) => void,
  ) {}

  /** Call after anything that may have brought the next deadline forward. */
  aim(): void {
    const { expiry, storage } = this.keyspace;
    const nextDeadline = expiry.nextRemoval;
    if (nextDeadline >= this.aimedAt || !expiry.isActive) return;
    this.timer?.cancel();
    const isOverdue = nextDeadline <= storage.dueThrough && (this.clock.graceMs > 0 || expiry.isWaiting);
    this.aimedAt = isOverdue ? -Infinity : nextDeadline;
    this.timer = isOverdue
      ? this.clock.soon(this.fire)
      : this.clock.at(nextDeadline + this.clock.graceMs, this.fire);
  }

  /** For when a client waits for it: a timer may be late, as after a change of the system's time. */
  hurry(): void {
    if (this.aimedAt === -Infinity) return;
    this.timer?.cancel();
    this.aimedAt = -Infinity;
    this.timer = this.clock.soon(this.fire);
  }

  /**
   * Makes a writer pay: for each change that it has made since `startedAt`, one thing that is due goes. So however
   * busy clients keep the server, nothing piles up, and the cycle's own slices are left to clear what has.
   */
  charge(changes: number, startedAt: number): void {
    const { expiry, storage } = this.keyspace;
    if (expiry.nextRemoval > storage.dueThrough) return;
    const now = this.clock.elapsedMs();
    let owed = changes;
    runUntil(this.clock, now + (now - startedAt) * MAX_CHARGE_FACTOR, () => {
      const count = Math.min(owed, REMOVALS_PER_CHECK);
      const removed = this.remove(count);
      owed -= removed;
      return owed > 0 && removed >= count;
    });
  }

  stop(): void {
    this.timer?.cancel();
    this.aimedAt = -Infinity;
  }

  private readonly fire = (): void => {
    this.timer = undefined;
    this.aimedAt = NO_DEADLINE;
    this.turn(() => this.sweep());
  };

  private sweep(): void {
    const { clock, keyspace } = this;
    const startedAt = clock.elapsedMs();
    if (runSlice(clock, () => this.remove(REMOVALS_PER_CHECK) >= REMOVALS_PER_CHECK))
      keyspace.stats.unfinishedSweeps++;
    keyspace.stats.sweepMs += clock.elapsedMs() - startedAt;
  }

  /** Returns how many keys and members went: fewer than `count` only if no more can. */
  private remove(count: number): number {
    const { expiry } = this.keyspace;
    let removals = 0;
    while (removals < count && expiry.isActive) {
      const removed = expiry.sweepNext();
      if (removed === 0) break;
      removals += removed;
    }
    return removals;
  }
}
