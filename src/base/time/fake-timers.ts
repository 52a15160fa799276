import type { Timeline } from './clock';
import type { DateClock } from './date-clock';
import { MAX_DELAY_MS } from './real-time';

/** More timers at one moment than this are a loop. */
const MAX_STEPS_AT_ONCE = 100_000;

/** The clock of @sinonjs/fake-timers, which is also what Vitest and Jest install. */
interface Fakes {
  readonly now: number;
  setTimeout(callback: () => void, delayMs: number): unknown;
  clearTimeout(timer: unknown): void;
  next(): void;
  setSystemTime(timeMs: number): void;
}

export function installedFakes(scope: DateClock['scope']): Fakes | undefined {
  return (scope.Date as { clock?: Fakes }).clock;
}

/** The app's fake timers and the server's own, as one row. */
export class FakeTimeline implements Timeline {
  private readonly fakes: Fakes;
  private stepsAtOnce = 0;

  constructor(private readonly clock: DateClock) {
    const fakes = installedFakes(clock.scope);
    if (!fakes) {
      throw new Error(
        "This server's clock follows Date, which it can move only under the fake timers of Vitest, Jest or " +
          "@sinonjs/fake-timers. Turn those on, or start it with { clock: 'manual' }",
      );
    }
    this.fakes = fakes;
  }

  stepToward(timeMs: number): boolean {
    const { fakes, clock } = this;
    const startMs = fakes.now;
    // The test may have ended, or its fakes may also move by themselves.
    if (installedFakes(clock.scope) !== fakes || startMs > timeMs) return false;
    const stopMs = Math.min(timeMs, clock.nextTimerMs, startMs + MAX_DELAY_MS);
    const hasRunTimer = !clock.isBehind && this.runTimerBy(stopMs);
    const isServerDue = clock.isBehind;
    clock.catchUp();
    this.stepsAtOnce = fakes.now === startMs ? this.stepsAtOnce + 1 : 0;
    if (this.stepsAtOnce > MAX_STEPS_AT_ONCE) {
      throw new Error('The clock cannot move on: the app keeps setting timers of 0 ms');
    }
    return hasRunTimer || isServerDue || fakes.now < timeMs;
  }

  goBack(timeMs: number): void {
    this.fakes.setSystemTime(timeMs);
  }

  /** The fakes do not tell when their next timer is due, so one of ours keeps them from going too far. */
  private runTimerBy(stopMs: number): boolean {
    const { fakes } = this;
    let isTheirs = true;
    const stop = fakes.setTimeout(() => {
      isTheirs = false;
    }, stopMs - fakes.now);
    try {
      fakes.next();
    } finally {
      if (isTheirs) fakes.clearTimeout(stop);
    }
    return isTheirs;
  }
}
