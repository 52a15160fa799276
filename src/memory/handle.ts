// A handle names a slot in 32 bits: its arena's number above its offset in units of 8 bytes. That addresses 32 GiB.
// The upper half of that has negative handles, so compare a handle only for equality.

import { ALIGNMENT_BITS } from './size-classes';

export type Handle = number;
export const NULL: Handle = 0;

export const OFFSET_BITS = 22;
const OFFSET_MASK = (1 << OFFSET_BITS) - 1;
export const MAX_ARENAS: number = 2 ** (32 - OFFSET_BITS);
export const ARENA_BYTES: number = 1 << (OFFSET_BITS + ALIGNMENT_BITS);

/** Where the slot starts in `memory.block(handle)`. */
export function offsetOf(handle: Handle): number {
  return (handle & OFFSET_MASK) << ALIGNMENT_BITS;
}

export function handleAt(arenaId: number, offset: number): Handle {
  return (arenaId << OFFSET_BITS) | (offset >>> ALIGNMENT_BITS);
}
