// Slot sizes go up by 8 bytes to 128, then in eight steps to each doubling, so at most an eighth is wasted.

export const ALIGNMENT_BITS = 3;
const STEP_BITS = 3;
const STEPS = 1 << STEP_BITS;
const MAX_LINEAR_BYTES = 128;

/** The class of the smallest slot that holds this many bytes (at least one). */
export function sizeClassOf(bytes: number): number {
  const last = bytes - 1;
  if (bytes <= MAX_LINEAR_BYTES) return last >>> ALIGNMENT_BITS;
  const shift = 31 - Math.clz32(last) - STEP_BITS;
  return (shift - ALIGNMENT_BITS) * STEPS + (last >>> shift);
}

export function slotBytesOf(sizeClass: number): number {
  if (sizeClass < STEPS) return (sizeClass + 1) << ALIGNMENT_BITS;
  return ((sizeClass % STEPS) + STEPS + 1) << ((sizeClass >>> STEP_BITS) - 1 + ALIGNMENT_BITS);
}
