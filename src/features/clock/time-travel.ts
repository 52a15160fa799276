import type { Timeline } from '../../base/time/clock';
import { DateClock } from '../../base/time/date-clock';
import { FakeTimeline } from '../../base/time/fake-timers';
import { ManualClock } from '../../base/time/manual-clock';
import { runSlice } from '../../base/time/slices';
import type { Host } from './host';
import type { Quiet } from './quiet';

/** The last moment that a `Date` can hold. */
export const MAX_TIME_MS = 8.64e15;
/** Deadlines that nobody hears of are passed for this long before clients get a turn. */
const SLICE_MS = 5;

/**
 * Moves a manual clock, or the fake timers that a date clock follows. Moves run one after another; each gives the
 * time that it ended at. `quietMs` is for `Quiet.wait`, at each stop.
 */
export class TimeTravel {
  private lastMove: Promise<unknown> = Promise.resolve();
  private isStopped = false;

  constructor(
    readonly engine: Host,
    readonly quiet: Quiet,
  ) {}

  advance(durationMs: number, quietMs?: number): Promise<number> {
    return this.move((now) => now + durationMs, quietMs);
  }

  set(timeMs: number, quietMs?: number): Promise<number> {
    return this.move(() => timeMs, quietMs);
  }

  /** To the next deadline of a key, a field or a blocked client. With none, the clock stays. */
  next(quietMs?: number): Promise<number> {
    return this.move((now) => {
      const { keyspace, blocking } = this.engine;
      let deadline = keyspace.nextDeadline;
      for (const { until } of blocking.waits) deadline = Math.min(deadline, until);
      return deadline > MAX_TIME_MS ? now : Math.max(now, deadline);
    }, quietMs);
  }

  stop(): void {
    this.isStopped = true;
  }

  private move(destination: (now: number) => number, quietMs?: number): Promise<number> {
    const move = this.lastMove.then(() => this.travel(destination, quietMs));
    this.lastMove = move.catch(() => {});
    return move;
  }

  private async travel(destination: (now: number) => number, quietMs?: number): Promise<number> {
    const { clock, blocking } = this.engine;
    const timeline = this.openTimeline();
    await this.quiet.wait(quietMs);
    const [startMs, timeMs] = [clock.now(), destination(clock.now())];
    if (timeMs > MAX_TIME_MS) throw new RangeError('The clock cannot go past the last valid date');
    if (timeMs < startMs) {
      timeline.goBack(timeMs);
      blocking.rewind(startMs - timeMs);
    }
    while (!this.isStopped && this.goToNextStop(timeline, timeMs)) await this.quiet.wait(quietMs);
    return clock.now();
  }

  /** Goes on until something happens that a client may act on. Returns false at the end, if nothing did. */
  private goToNextStop(timeline: Timeline, timeMs: number): boolean {
    const { engine } = this;
    if (timeline instanceof FakeTimeline) return timeline.stepToward(timeMs);
    let hasStepped = false;
    const stepUnheard = (): boolean => {
      if (!timeline.stepToward(timeMs)) return false;
      hasStepped = true;
      return !engine.outbox.hasWaiting;
    };
    runSlice(engine.clock, stepUnheard, SLICE_MS);
    return hasStepped;
  }

  private openTimeline(): Timeline {
    const { clock } = this.engine;
    if (clock instanceof ManualClock) return clock;
    if (clock instanceof DateClock) return new FakeTimeline(clock);
    throw new Error("This server's clock cannot be moved: start it with { clock: 'manual' }");
  }
}
