// MurmurHash64A. A 64-bit number is a pair of 32-bit halves here, as bigints are slow.

import type { Block } from './bytes/block';
import type { Slice } from './bytes/slice';

/** Each half is a signed 32-bit integer. */
export interface Hash64 {
  readonly high: number;
  readonly low: number;
}

const MULTIPLIER_HIGH = 0xc6a4a793 | 0;
const MULTIPLIER_LOW = 0x5bd1e995;
/** The hash shifts right by 47 bits, which leaves only this shift of the high half. */
const MIX_SHIFT = 47 - 32;
const WORD_BYTES = 8;
const HALF_BYTES = 4;
const HALF_RANGE = 2 ** 32;

function productLow(low: number): number {
  return Math.imul(low, MULTIPLIER_LOW);
}

function productHigh(high: number, low: number): number {
  // A double's product is off by far less than 2^31, so without the exact lower half it rounds to the upper.
  const carried = (((low >>> 0) * MULTIPLIER_LOW - (productLow(low) >>> 0)) / HALF_RANGE + 0.5) | 0;
  return (carried + Math.imul(high, MULTIPLIER_LOW) + Math.imul(low, MULTIPLIER_HIGH)) | 0;
}

/** A little-endian half word, with zeros for its bytes from `end` on. */
function readUpTo(block: Block, at: number, end: number): number {
  if (at + HALF_BYTES <= end) return block.getInt32(at, true);
  let half = 0;
  for (let i = end - 1; i >= at; i--) half = (half << 8) | block.getUint8(i);
  return half;
}

export function murmur64({ block, start, length }: Slice, seedHigh: number, seedLow: number): Hash64 {
  let high = productHigh(0, length) ^ seedHigh;
  let low = productLow(length) ^ seedLow;
  const end = start + length;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) {
    const wordLow = block.getInt32(at, true);
    const mixedHigh = productHigh(block.getInt32(at + HALF_BYTES, true), wordLow);
    const mixedLow = productLow(wordLow) ^ (mixedHigh >>> MIX_SHIFT);
    low ^= productLow(mixedLow);
    high = productHigh(high ^ productHigh(mixedHigh, mixedLow), low);
    low = productLow(low);
  }
  if (at < end) {
    low ^= readUpTo(block, at, end);
    high ^= readUpTo(block, at + HALF_BYTES, end);
    high = productHigh(high, low);
    low = productLow(low);
  }
  low ^= high >>> MIX_SHIFT;
  high = productHigh(high, low);
  low = productLow(low) ^ (high >>> MIX_SHIFT);
  return { high, low };
}
