import type { Clock, Timer } from '../base/time/clock';
import { runSlice } from '../base/time/slices';

/** Something too large to free in one go. */
export interface Reclaimable {
  /** Frees about `count` more allocations, and returns whether all is gone. It is good for nothing else after. */
  dismantle(count: number): boolean;
}

const STEP_COUNT = 256;
/** Frees large things in slices, between clients' turns. */
export class Reclaimer {
  /** How many things have been freed in the background. */
  finished = 0;
  private readonly queue: Reclaimable[] = [];
  private timer: Timer | undefined;

  constructor(private readonly clock: Clock) {}

  get pending(): number {
    return this.queue.length;
  }

  /** Frees a small thing at once. */
  discard(garbage: Reclaimable): void {
    if (!garbage.dismantle(STEP_COUNT)) this.defer(garbage);
  }

  defer(garbage: Reclaimable): void {
    this.queue.push(garbage);
    this.timer ??= this.clock.soon(() => this.work());
  }

  /** Frees a little now, for when memory is needed. Returns whether there was anything to do. */
  step(): boolean {
    const garbage = this.queue.pop();
    if (!garbage) return false;
    if (garbage.dismantle(STEP_COUNT)) this.finished++;
    else this.queue.push(garbage);
    return true;
  }

  stop(): void {
    this.timer?.cancel();
    this.queue.length = 0;
  }

  private work(): void {
    runSlice(this.clock, () => this.step());
    this.timer = this.queue.length > 0 ? this.clock.soon(() => this.work()) : undefined;
  }
}
