import { ManualClock } from '../../base/time/manual-clock';
import { runSlice } from '../../base/time/slices';
import { deliverReplies } from '../../engine/clients/delivery';
import type { Host } from './host';

/** The last moment that a `Date` can hold. */
export const MAX_TIME_MS = 8.64e15;
/** After this much work, subscribers get to read, so that a mass expiry does not overflow their buffers. */
const SLICE_MS = 5;

/** Moves a manual clock. Moves run one after another; each gives the time that it ended at. */
export class TimeTravel {
  private lastMove: Promise<unknown> = Promise.resolve();
  private isStopped = false;

  constructor(readonly engine: Host) {}

  advance(durationMs: number): Promise<number> {
    return this.move((now) => now + durationMs);
  }

  set(timeMs: number): Promise<number> {
    return this.move(() => timeMs);
  }

  /** To the next deadline of a key, a field or a blocked client. With none, the clock stays. */
  next(): Promise<number> {
    return this.move((now) => {
      const { keyspace, blocking } = this.engine;
      let deadline = keyspace.nextDeadline;
      for (const { options } of blocking.waits) deadline = Math.min(deadline, options.until);
      return deadline > MAX_TIME_MS ? now : Math.max(now, deadline);
    });
  }

  stop(): void {
    this.isStopped = true;
  }

  private move(destination: (now: number) => number): Promise<number> {
    const move = this.lastMove.then(() => this.travel(destination));
    this.lastMove = move.catch(() => {});
    return move;
  }

  private async travel(destination: (now: number) => number): Promise<number> {
    const { engine } = this;
    const { clock } = engine;
    if (!(clock instanceof ManualClock)) {
      throw new Error("This server's clock cannot be moved: start it with { clock: 'manual' }");
    }
    await deliverReplies(engine);
    const timeMs = destination(clock.now());
    if (timeMs > MAX_TIME_MS) throw new RangeError('The clock cannot go past the last valid date');
    for (let isUnderway = true; isUnderway && !this.isStopped; await deliverReplies(engine)) {
      isUnderway = runSlice(clock, () => clock.stepToward(timeMs), SLICE_MS);
    }
    return clock.now();
  }
}
