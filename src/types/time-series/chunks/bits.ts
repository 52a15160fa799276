// Runs of bits, the lowest first. `start` is where they begin in the block, and `position` counts bits from there.

import type { Block } from '../../../base/bytes/block';

export const WORD_BITS = 32;
/** These functions touch this many bytes from the position on, whatever is there. */
export const REACH_BYTES = 5;

/** The next 32 bits. */
export function peekBits(block: Block, start: number, position: number): number {
  const at = start + (position >>> 3);
  const shift = position & 7;
  // In two steps, since JavaScript does not shift by 32.
  return (block.getInt32(at, true) >>> shift) | ((block.getUint8(at + 4) << 1) << (31 - shift));
}

/** From 1 to 32 of a word's lowest bits. */
export function lowBits(word: number, count: number): number {
  return word & (-1 >>> (WORD_BITS - count));
}

/** `bits` must have no more than `count`. What came after them is lost. Returns the position after them. */
export function writeBits(
  block: Block,
  start: number,
  position: number,
  bits: number,
  count: number,
): number {
  const at = start + (position >>> 3);
  const shift = position & 7;
  block.setInt32(at, (block.getUint8(at) & ((1 << shift) - 1)) | (bits << shift), true);
  block.setUint8(at + 4, (bits >>> 1) >>> (31 - shift));
  return position + count;
}
