// Searching and adding up a run of bytes, four at a time. Both may read up to three bytes past the run.

import type { Block } from '../../../base/bytes/block';

const WORD_BYTES = 4;
const LOW_BITS = 0x01010101;
const HIGH_BITS = 0x80808080 | 0;
/** The low seven bits of every other byte. */
const LANES = 0x007f007f;

/** Where the byte first is from `from` on; `to` or more if it is nowhere before that. */
export function findByte(block: Block, from: number, to: number, byte: number): number {
  const pattern = Math.imul(byte, LOW_BITS);
  for (let at = from; at < to; at += WORD_BYTES) {
    const differences = block.getInt32(at, true) ^ pattern;
    // Only a zero byte borrows, so the lowest mark is on the first match.
    const marks = ((differences - LOW_BITS) | 0) & ~differences & HIGH_BITS;
    if (marks !== 0) return at + ((31 - Math.clz32(marks & ~((marks - 1) | 0))) >>> 3);
  }
  return to;
}

/** Adds the low seven bits of each byte. The sum must be below 65,536. */
export function sumBytes(block: Block, from: number, to: number): number {
  let sums = 0;
  let at = from;
  for (; at + WORD_BYTES <= to; at += WORD_BYTES) {
    const word = block.getInt32(at, true);
    sums = (sums + (word & LANES) + ((word >>> 8) & LANES)) | 0;
  }
  const rest = block.getInt32(at, true) & ((1 << ((to - at) << 3)) - 1);
  sums = (sums + (rest & LANES) + ((rest >>> 8) & LANES)) | 0;
  return (sums & 0xffff) + (sums >>> 16);
}
