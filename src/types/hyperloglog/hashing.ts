// MurmurHash64A, with Redis's seed. A 64-bit number is a pair of 32-bit halves here, as bigints are slow.

import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { upperProduct } from '../../base/numbers/wide-product';
import { INDEX_BITS, RANK_BITS, REGISTER_BITS, REGISTERS } from './format';

const SEED = 0xadc83b19 | 0;
const MULTIPLIER_HIGH = 0xc6a4a793 | 0;
const MULTIPLIER_LOW = 0x5bd1e995;
/** The hash shifts right by 47 bits, which leaves only this shift of the high half. */
const MIX_SHIFT = 47 - 32;
const WORD_BYTES = 8;
const HALF_BYTES = 4;

function productLow(low: number): number {
  return Math.imul(low, MULTIPLIER_LOW);
}

function productHigh(high: number, low: number): number {
  const carried = upperProduct(low, MULTIPLIER_LOW);
  return (carried + Math.imul(high, MULTIPLIER_LOW) + Math.imul(low, MULTIPLIER_HIGH)) | 0;
}

/** A little-endian half word, with zeros for its bytes from `end` on. */
function readUpTo(block: Block, at: number, end: number): number {
  if (at + HALF_BYTES <= end) return block.getInt32(at, true);
  let half = 0;
  for (let i = end - 1; i >= at; i--) half = (half << 8) | block.getUint8(i);
  return half;
}

function trailingZeros(word: number): number {
  return 31 - Math.clz32(word & -word);
}

/** An element's register and rank, as one number for `registerOf` and `rankOf`. */
export function observe({ block, start, length }: Slice): number {
  let high = productHigh(0, length);
  let low = productLow(length) ^ SEED;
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
  return ((low & (REGISTERS - 1)) << REGISTER_BITS) | (zerosAboveIndex(high, low) + 1);
}

function zerosAboveIndex(high: number, low: number): number {
  if (low >>> INDEX_BITS !== 0) return trailingZeros(low >>> INDEX_BITS);
  return high === 0 ? RANK_BITS : 32 - INDEX_BITS + trailingZeros(high);
}

export function registerOf(observation: number): number {
  return observation >>> REGISTER_BITS;
}

export function rankOf(observation: number): number {
  return observation & ((1 << REGISTER_BITS) - 1);
}
