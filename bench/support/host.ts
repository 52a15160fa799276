// A virtual machine's host can take its cores away, which inflates every figure that was being measured.

import { readFileSync } from 'node:fs';

const STEAL_FIELD = 8;
const MS_PER_TICK = 10;
const MAX_STOLEN_SHARE = 0.03;

/** So far, of all cores together. */
export function stolenMs(): number {
  return Number(readFileSync('/proc/stat', 'utf8').split(/\s+/)[STEAL_FIELD]) * MS_PER_TICK;
}

/** Measures again if the host interfered, and returns the least disturbed try, whatever its result. */
export async function undisturbed<Result>(
  maxTries: number,
  measure: (tries: number) => Promise<Result>,
): Promise<Result> {
  let best: { result: Result; share: number } | undefined;
  for (let tries = 0; tries < maxTries && !(best && best.share <= MAX_STOLEN_SHARE); tries++) {
    const [stolenBefore, startedAt] = [stolenMs(), performance.now()];
    const result = await measure(tries);
    const share = (stolenMs() - stolenBefore) / (performance.now() - startedAt);
    if (!best || share < best.share) best = { result, share };
  }
  return best?.result as Result;
}
