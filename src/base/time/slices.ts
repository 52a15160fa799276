import type { Clock } from './clock';

/** Background work lets clients in after this long. */
export const SLICE_MS = 1;

export function nextTurn(clock: Clock): Promise<void> {
  return new Promise((resolve) => clock.soon(resolve));
}

/** Repeats a step for one slice of time, or until it returns false. Returns whether there is more to do. */
export function runSlice(clock: Clock, step: () => boolean, sliceMs: number = SLICE_MS): boolean {
  const stopAt = clock.elapsedMs() + sliceMs;
  while (step()) if (clock.elapsedMs() >= stopAt) return true;
  return false;
}
