// A string as a row of bits. Bit 0 is the highest bit of the first byte, and bits past the end read as 0.
// Bit offsets go beyond 2^31, so they are divided, never shifted.

import type { Block } from '../../base/block';
import type { Slice } from '../../base/slice';

const WORD_BYTES = 4;
/** Per-byte counts of this many words add up without a carry between bytes. */
const WORDS_PER_SUM = 31;

export function byteOf(bitOffset: number): number {
  return Math.floor(bitOffset / 8);
}

function maskOf(bitOffset: number): number {
  return 0x80 >>> (bitOffset & 7);
}

export function getBit(bytes: Slice, offset: number): boolean {
  return byteOf(offset) < bytes.length && (bytes.byteAt(byteOf(offset)) & maskOf(offset)) !== 0;
}

export function flipBit(bytes: Slice, offset: number): void {
  bytes.block.setUint8(bytes.start + byteOf(offset), bytes.byteAt(byteOf(offset)) ^ maskOf(offset));
}

/** The count of set bits in each byte of a word. */
function countPerByte(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
  return (nibbles + (nibbles >>> 4)) & 0x0f0f0f0f;
}

function countInBytes(block: Block, start: number, end: number): number {
  let count = 0;
  let at = start;
  while (at + WORD_BYTES <= end) {
    const last = Math.min(end - WORD_BYTES, at + (WORDS_PER_SUM - 1) * WORD_BYTES);
    let sums = 0;
    for (; at <= last; at += WORD_BYTES) sums = (sums + countPerByte(block.getInt32(at, true))) | 0;
    count += (sums & 0xff) + ((sums >>> 8) & 0xff) + ((sums >>> 16) & 0xff) + (sums >>> 24);
  }
  for (; at < end; at++) count += countPerByte(block.getUint8(at));
  return count;
}

/** Counts the set bits from `first` through `last`, which must both be in the string. */
export function countBits(bytes: Slice, first: number, last: number): number {
  const before = bytes.byteAt(byteOf(first)) >>> (8 - (first & 7));
  const after = bytes.byteAt(byteOf(last)) & (maskOf(last) - 1);
  const whole = countInBytes(bytes.block, bytes.start + byteOf(first), bytes.start + byteOf(last) + 1);
  return whole - countPerByte(before) - countPerByte(after);
}

/** The offset of the first bit with this value from `first` through `last`, or -1. Both must be in the string. */
export function findBit(bytes: Slice, value: boolean, first: number, last: number): number {
  const { block, start } = bytes;
  const skipped = value ? 0 : -1;
  const end = start + byteOf(last) + 1;
  let at = start + byteOf(first);
  let candidates = (block.getUint8(at) ^ skipped) & (0xff >>> (first & 7));
  if (candidates === 0) {
    at++;
    while (at + WORD_BYTES <= end && block.getInt32(at, true) === skipped) at += WORD_BYTES;
    while (at < end && block.getInt8(at) === skipped) at++;
    if (at === end) return -1;
    candidates = (block.getUint8(at) ^ skipped) & 0xff;
  }
  const offset = (at - start) * 8 + Math.clz32(candidates << 24);
  return offset <= last ? offset : -1;
}
