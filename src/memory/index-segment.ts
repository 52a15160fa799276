// One segment of a `HashIndex`: a small table with linear probing and no tombstones.
//
// It is a header (its count, then how many top bits its hashes share) and slots (hash, then handle). The low bits
// of a hash pick its first slot. Positions count 32-bit words in `memory.words(segment)`.

import { type Handle, NULL, offsetOf } from './memory';

export const WORD_BYTES: number = Int32Array.BYTES_PER_ELEMENT;
export const HEADER_WORDS = 2;
export const DEPTH_AT = 1;
export const SLOT_WORDS = 2;
export const HANDLE_AT = 1;
export const MAX_SLOTS = 1023;

const HOME_BITS = 15;
const HOME_MASK = (1 << HOME_BITS) - 1;

export function homeOf(hash: number, slots: number): number {
  return Math.imul(hash & HOME_MASK, slots) >>> HOME_BITS;
}

export function startOf(segment: Handle): number {
  return offsetOf(segment) >>> 2;
}

export function slotAt(segment: Handle, slot: number): number {
  return startOf(segment) + HEADER_WORDS + (slot << 1);
}

function addToCount(words: Int32Array, segment: Handle, change: number): void {
  words[startOf(segment)] += change;
}

export function place(words: Int32Array, segment: Handle, slots: number, hash: number, handle: Handle): void {
  let slot = homeOf(hash, slots);
  while (words[slotAt(segment, slot) + HANDLE_AT] !== NULL) slot = slot + 1 === slots ? 0 : slot + 1;
  const at = slotAt(segment, slot);
  words[at] = hash;
  words[at + HANDLE_AT] = handle;
  addToCount(words, segment, 1);
}

export function slotHolding(
  words: Int32Array,
  segment: Handle,
  slots: number,
  hash: number,
  handle: Handle,
): number {
  let slot = homeOf(hash, slots);
  while (words[slotAt(segment, slot) + HANDLE_AT] !== handle || words[slotAt(segment, slot)] !== hash) {
    slot = slot + 1 === slots ? 0 : slot + 1;
  }
  return slot;
}

/** Empties a slot, pulling back later ones that a probe would otherwise no longer reach. */
export function vacate(words: Int32Array, segment: Handle, slots: number, emptied: number): void {
  let gap = emptied;
  for (let slot = gap + 1 === slots ? 0 : gap + 1; ; slot = slot + 1 === slots ? 0 : slot + 1) {
    const at = slotAt(segment, slot);
    const handle = words[at + HANDLE_AT];
    if (handle === NULL) break;
    const hash = words[at];
    const home = homeOf(hash, slots);
    const staysReachable = gap < slot ? gap < home && home <= slot : gap < home || home <= slot;
    if (staysReachable) continue;
    words[slotAt(segment, gap)] = hash;
    words[slotAt(segment, gap) + HANDLE_AT] = handle;
    gap = slot;
  }
  words[slotAt(segment, gap) + HANDLE_AT] = NULL;
  addToCount(words, segment, -1);
}
