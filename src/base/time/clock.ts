import { performance } from 'node:perf_hooks';
import {
  clearImmediate,
  clearInterval,
  clearTimeout,
  realNow,
  setImmediate,
  setInterval,
  setTimeout,
} from './real-time';

export interface Timer {
  cancel(): void;
}

/** The server's only source of time. Data follows `now` and `at`; the rest paces work in real time. */
export interface Clock {
  /** Unix time in whole milliseconds. */
  now(): number;
  /**
   * How far past a deadline `now()` must be before it is due. Real time is rounded down to the millisecond,
   * so without a grace of 1 a TTL could end up to a millisecond early.
   */
  readonly graceMs: number;
  /** Calls back once `now()` has reached the time. */
  at(timeMs: number, callback: () => void): Timer;
  /** Real, monotonic, fractional milliseconds, for measuring work. */
  elapsedMs(): number;
  /** Calls back once waiting clients have had their turn. */
  soon(callback: () => void): Timer;
  /** Calls back at a real interval, without keeping the process alive. */
  every(intervalMs: number, callback: () => void): Timer;
}

/** A time that can be moved. */
export interface Timeline {
  /** Moves to the first timer on the way and runs it. With none left, moves to the time and returns false. */
  stepToward(timeMs: number): boolean;
  /** Runs no timer. */
  goBack(timeMs: number): void;
}

/** Timers run on monotonic time, so a long one checks this often whether the system's time was changed. */
const MAX_SLEEP_MS = 1000;

/** The machine's time, whatever a test has done to `Date` and the timers. */
export class SystemClock implements Clock {
  readonly graceMs: number = 1;

  now(): number {
    return realNow();
  }

  at(timeMs: number, callback: () => void): Timer {
    const sleep = (): NodeJS.Timeout =>
      setTimeout(wake, Math.max(0, Math.min(timeMs - this.now(), MAX_SLEEP_MS)));
    const wake = (): void => {
      if (this.now() >= timeMs) callback();
      else timeout = sleep();
    };
    let timeout = sleep();
    return { cancel: () => clearTimeout(timeout) };
  }

  elapsedMs(): number {
    return performance.now();
  }

  soon(callback: () => void): Timer {
    const immediate = setImmediate(callback);
    return { cancel: () => clearImmediate(immediate) };
  }

  every(intervalMs: number, callback: () => void): Timer {
    const interval = setInterval(callback, intervalMs).unref();
    return { cancel: () => clearInterval(interval) };
  }
}
