// Node's own timers and date, out of reach of a test's fake timers. Those replace the globals and the exports of
// `node:timers`, so the functions are taken once, at load.

import * as timers from 'node:timers';

/** Fakes may be older than this module. Vitest's and Jest's keep what they replaced on their `clock`. */
function original<Original extends object>(current: Original, name: string): Original {
  return (current as { clock?: Record<string, Original> }).clock?.[`_${name}`] ?? current;
}

/** The longest that a timer can wait: with more, it fires at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

export const realNow: () => number = original(Date, 'Date').now;
export const setTimeout = original(timers.setTimeout, 'setTimeout');
export const clearTimeout = original(timers.clearTimeout, 'clearTimeout');
export const setInterval = original(timers.setInterval, 'setInterval');
export const clearInterval = original(timers.clearInterval, 'clearInterval');
export const setImmediate = original(timers.setImmediate, 'setImmediate');
export const clearImmediate = original(timers.clearImmediate, 'clearImmediate');

export function sleep(durationMs: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, durationMs));
}
