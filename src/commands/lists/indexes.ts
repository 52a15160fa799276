// List commands count from 0 at the head, or from -1 at the tail.

/** Undefined if there is no such element. */
export function resolveIndex(index: number, size: number): number | undefined {
  const resolved = index < 0 ? size + index : index;
  return resolved >= 0 && resolved < size ? resolved : undefined;
}

/** The elements from `start` through `stop` that exist. */
export function resolveRange(start: number, stop: number, size: number): { from: number; count: number } {
  const from = Math.min(size, start < 0 ? Math.max(0, size + start) : start);
  const last = Math.min(size - 1, stop < 0 ? size + stop : stop);
  return { from, count: Math.max(0, last - from + 1) };
}
