import type { Slice } from '../../../base/bytes/slice';

const MULTIPLIER = 0x5bd1e995;
const WORD_BYTES = 4;

/** MurmurHash2, as a signed 32-bit integer. */
export function murmur32({ block, start, length }: Slice, seed: number): number {
  const end = start + length;
  let hash = seed ^ length;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) {
    const word = Math.imul(block.getInt32(at, true), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (at < end) {
    for (let shift = 0; at < end; at++, shift += 8) hash ^= block.getUint8(at) << shift;
    hash = Math.imul(hash, MULTIPLIER);
  }
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return hash ^ (hash >>> 15);
}
