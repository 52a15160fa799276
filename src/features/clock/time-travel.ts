import type { Timeline } from '../../base/time/clock';
import { DateClock } from '../../base/time/date-clock';
import { FakeTimeline } from '../../base/time/fake-timers';
import { ManualClock } from '../../base/time/manual-clock';
import { runSlice } from '../../base/time/slices';
import type { Host } from './host';
import type { Party } from './party';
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
  private isAlone = true;

  constructor(
    readonly engine: Host,
    readonly quiet: Quiet,
  ) {}

  /** For a server that shares its clock with others. The party goes on when this server stops. */
  join(party: Party): void {
    party.engines.add(this.engine);
    this.quiet.party = party;
    this.isAlone = false;
  }

  advance(durationMs: number, quietMs?: number): Promise<number> {
    return this.move((now) => now + durationMs, quietMs);
  }

  set(timeMs: number, quietMs?: number): Promise<number> {
    return this.move(() => timeMs, quietMs);
  }

  /** To the next deadline of a key, a field or a blocked client. With none, the clock stays. */
  next(quietMs?: number): Promise<number> {
    return this.move((now) => {
      let deadline = Infinity;
      for (const { keyspace, blocking } of this.quiet.party.engines) {
        // A replica that is cut off from its primary keeps what is due.
        if (this.isAlone || keyspace.nextDeadline > now) deadline = Math.min(deadline, keyspace.nextDeadline);
        for (const { until } of blocking.waits) deadline = Math.min(deadline, until);
      }
      return deadline > MAX_TIME_MS ? now : Math.max(now, deadline);
    }, quietMs);
  }

  stop(): void {
    const { party } = this.quiet;
    party.engines.delete(this.engine);
    party.isOver ||= this.isAlone;
  }

  private move(destination: (now: number) => number, quietMs?: number): Promise<number> {
    const { party } = this.quiet;
    const move = party.lastMove.then(() => this.travel(destination, quietMs));
    party.lastMove = move.catch(() => {});
    return move;
  }

  private async travel(destination: (now: number) => number, quietMs?: number): Promise<number> {
    const { clock } = this.engine;
    const { party } = this.quiet;
    const timeline = this.openTimeline();
    await this.quiet.wait(quietMs);
    const [startMs, timeMs] = [clock.now(), destination(clock.now())];
    if (timeMs > MAX_TIME_MS) throw new RangeError('The clock cannot go past the last valid date');
    if (timeMs < startMs) {
      timeline.goBack(timeMs);
      for (const { blocking } of party.engines) blocking.rewind(startMs - timeMs);
    }
    while (!party.isOver && this.goToNextStop(timeline, timeMs)) await this.quiet.wait(quietMs);
    return clock.now();
  }

  /** Goes on until something happens that a client may act on. Returns false at the end, if nothing did. */
  private goToNextStop(timeline: Timeline, timeMs: number): boolean {
    if (timeline instanceof FakeTimeline) return timeline.stepToward(timeMs);
    const engines = [...this.quiet.party.engines];
    let hasStepped = false;
    const stepUnheard = (): boolean => {
      if (!timeline.stepToward(timeMs)) return false;
      hasStepped = true;
      return !engines.some(({ outbox }) => outbox.hasWaiting);
    };
    runSlice(this.engine.clock, stepUnheard, SLICE_MS);
    return hasStepped;
  }

  private openTimeline(): Timeline {
    const { clock } = this.engine;
    if (clock instanceof ManualClock) return clock;
    if (clock instanceof DateClock) return new FakeTimeline(clock);
    throw new Error("This server's clock cannot be moved: start it with { clock: 'manual' }");
  }
}
