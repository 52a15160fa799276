// A string as a row of bits. Bit 0 is the highest bit of the first byte, and bits past the end read as 0.
// Bit offsets go beyond 2^31, so they are divided, never shifted.

import type { Block } from '../../base/block';
import type { Slice } from '../../base/slice';

const WORD_BYTES = 4;
/** Shorter strings are not worth a view of their words. */
const MIN_WORDWISE_BYTES = 256;
const GROUP_WORDS = 8;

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

function countInWord(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = ((pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333)) | 0;
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The carries from adding three words bit by bit; the sums are their XOR. */
function carries(a: number, b: number, c: number): number {
  return (a & b) | ((a ^ b) & c);
}

/** Harley and Seal's method: a counter for each bit position, of which only the overflow has to be counted. */
function countInGroups(words: Int32Array): number {
  let [ones, twos, fours, eights] = [0, 0, 0, 0];
  for (let i = 0; i < words.length; i += GROUP_WORDS) {
    const a = carries(words[i], words[i + 1], ones);
    ones ^= words[i] ^ words[i + 1];
    const b = carries(words[i + 2], words[i + 3], ones);
    ones ^= words[i + 2] ^ words[i + 3];
    const c = carries(words[i + 4], words[i + 5], ones);
    ones ^= words[i + 4] ^ words[i + 5];
    const d = carries(words[i + 6], words[i + 7], ones);
    ones ^= words[i + 6] ^ words[i + 7];
    const first = carries(a, b, twos);
    const second = carries(c, d, twos ^ a ^ b);
    twos ^= a ^ b ^ c ^ d;
    eights += countInWord(carries(first, second, fours));
    fours ^= first ^ second;
  }
  return 8 * eights + 4 * countInWord(fours) + 2 * countInWord(twos) + countInWord(ones);
}

function countInBytes(block: Block, start: number, end: number): number {
  if (end - start >= MIN_WORDWISE_BYTES) {
    const aligned = start + (-(block.byteOffset + start) & (WORD_BYTES - 1));
    const length = Math.floor((end - aligned) / (WORD_BYTES * GROUP_WORDS)) * GROUP_WORDS;
    const words = new Int32Array(block.buffer, block.byteOffset + aligned, length);
    return (
      countInBytes(block, start, aligned) +
      countInGroups(words) +
      countInBytes(block, aligned + length * WORD_BYTES, end)
    );
  }
  let count = 0;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) count += countInWord(block.getInt32(at, true));
  for (; at < end; at++) count += countInWord(block.getUint8(at));
  return count;
}

/** Counts the set bits from `first` through `last`, which must both be in the string. */
export function countBits(bytes: Slice, first: number, last: number): number {
  const before = bytes.byteAt(byteOf(first)) >>> (8 - (first & 7));
  const after = bytes.byteAt(byteOf(last)) & (maskOf(last) - 1);
  const whole = countInBytes(bytes.block, bytes.start + byteOf(first), bytes.start + byteOf(last) + 1);
  return whole - countInWord(before) - countInWord(after);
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
