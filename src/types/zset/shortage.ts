import { OUT_OF_MEMORY } from '../../base/errors';

/** For the `catch` around a step that only saves memory or time: a write must not fail halfway for its sake. */
export function ignoreShortage(error: unknown): void {
  if (error !== OUT_OF_MEMORY) throw error;
}
