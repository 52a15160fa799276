import type { Clock } from './clock';

/** Background work lets clients in after this long. */
export const SLICE_MS = 1;

export function nextTurn(clock: Clock): Promise<void> {
  return new Promise((resolve) => clock.soon(resolve));
}

/** Takes real time, even on a clock that a test holds still. */
export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = clock.every(ms, () => resolve(timer.cancel()));
  });
}

/**
 * Repeats a step until it returns false, or `clock.elapsedMs()` reaches `stopAt`, and returns whether there is more
 * to do. Reading the clock can cost more than a step, so that is done once in `stepsPerCheck`.
 */
export function runUntil(clock: Clock, stopAt: number, step: () => boolean, stepsPerCheck = 1): boolean {
  do {
    for (let i = 0; i < stepsPerCheck; i++) if (!step()) return false;
  } while (clock.elapsedMs() < stopAt);
  return true;
}

/** The same for one slice of time from now. */
export function runSlice(clock: Clock, step: () => boolean, sliceMs: number = SLICE_MS): boolean {
  return runUntil(clock, clock.elapsedMs() + sliceMs, step);
}
