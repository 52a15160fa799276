// Sets of small integers, as one bit for each.

import { trailingZeros } from '../../../base/numbers/words';

export const BITS_PER_WORD = 32;

export function emptyBits(end: number): Int32Array {
  return new Int32Array(Math.ceil(end / BITS_PER_WORD));
}

export function hasBit(bits: Int32Array, id: number): boolean {
  return (bits[id >>> 5] & (1 << id)) !== 0;
}

export function setBit(bits: Int32Array, id: number): void {
  bits[id >>> 5] |= 1 << id;
}

export function clearBit(bits: Int32Array, id: number): void {
  bits[id >>> 5] &= ~(1 << id);
}

/** Puts the members in `target`, in order, and returns the part that they fill. */
export function listBits(bits: Int32Array, target: Int32Array): Int32Array {
  let count = 0;
  for (let i = 0; i < bits.length; i++) {
    for (let word = bits[i]; word !== 0; word &= word - 1)
      target[count++] = i * BITS_PER_WORD + trailingZeros(word);
  }
  return target.subarray(0, count);
}
