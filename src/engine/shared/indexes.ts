// Lists and sorted sets count their elements from 0 at the start, or from -1 at the end.

/** Undefined if there is no such element. */
export function resolveIndex(index: number, size: number): number | undefined {
  const resolved = index < 0 ? size + index : index;
  return resolved >= 0 && resolved < size ? resolved : undefined;
}

/** Where a range that starts at this index begins, from 0 to `size`. */
export function startOfRange(start: number, size: number): number {
  return Math.min(size, Math.max(0, start < 0 ? size + start : start)) | 0;
}

/** The place after a range that runs through this index, from 0 to `size`. */
export function endOfRange(stop: number, size: number): number {
  return Math.min(size, Math.max(0, stop < 0 ? size + stop + 1 : stop + 1)) | 0;
}
