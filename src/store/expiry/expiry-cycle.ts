import type { Clock, Timer } from '../../base/time/clock';
import { runSlice } from '../../base/time/slices';
import { NO_DEADLINE } from '../../memory/deadline-heap';
import type { Keyspace } from '../keyspace';

/** Keys or members to remove between looks at the clock. */
const REMOVALS_PER_CHECK = 64;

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

  stop(): void {
    this.timer?.cancel();
    this.aimedAt = -Infinity;
  }

  private readonly fire = (): void => {
    this.timer = undefined;
    this.aimedAt = NO_DEADLINE;
    this.turn(() => runSlice(this.clock, this.sweep));
  };

  /** Returns whether more may be due. */
  private readonly sweep = (): boolean => {
    const { expiry } = this.keyspace;
    for (let removals = 0; removals < REMOVALS_PER_CHECK; ) {
      const removed = expiry.isActive ? expiry.sweepNext() : 0;
      if (removed === 0) return false;
      removals += removed;
    }
    return true;
  };
}
