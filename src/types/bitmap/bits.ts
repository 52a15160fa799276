// A string as a row of bits. Bit 0 is the highest bit of the first byte, and bits past the end read as 0.
// Bit offsets go beyond 2^31, so they are divided, never shifted.

import { type Block, equalBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { countBitsInWord } from '../../base/numbers/words';
import { bounded, bytesBeforeWord, WORDS_PER_CALL, wordsOf } from './words';

const WORD_BYTES = 4;
const GROUP_WORDS = 8;
/** The lengths in which a search passes over equal bytes natively, before it goes on by the word. */
const STRIDES = [8192, 1024];
// The places of the counters in `countInGroups`: each is worth 2 to the power of its place.
enum Place {
  Ones,
  Twos,
  Fours,
  Eights,
}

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

/** The carries from adding three words bit by bit; the sums are their XOR. Small enough to be always inlined. */
function carries(a: bigint, b: bigint, c: bigint): bigint {
  return (a & b) | ((a ^ b) & c);
}

/** Harley and Seal's method: counters for each bit position, of which only the overflow has to be counted. */
function countInGroups(words: BigInt64Array): number {
  // From Node's pool, as a buffer of their own would cost as much as counting a few kilobytes.
  const { buffer, byteOffset, length } = Buffer.allocUnsafe((Place.Eights + 1) * words.BYTES_PER_ELEMENT);
  const halves = new Int32Array(buffer, byteOffset, length / WORD_BYTES).fill(0);
  const counters = new BigInt64Array(buffer, byteOffset, Place.Eights + 1);
  let count = 0;
  for (let from = 0; from < words.length; from += WORDS_PER_CALL) {
    count += addGroups(words, from, Math.min(words.length, from + WORDS_PER_CALL), counters, halves);
  }
  for (let place = Place.Fours; place >= Place.Ones; place--) count = 2 * count + countAt(halves, place);
  return count;
}

/** Adds words to the counters, of which `halves` is another view. Returns how many eights overflowed. */
function addGroups(
  words: BigInt64Array,
  from: number,
  to: number,
  counters: BigInt64Array,
  halves: Int32Array,
): number {
  let count = 0;
  for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
    const w0 = words[i];
    const w1 = words[i + 1];
    const w2 = words[i + 2];
    const w3 = words[i + 3];
    const w4 = words[i + 4];
    const w5 = words[i + 5];
    const w6 = words[i + 6];
    const w7 = words[i + 7];
    let ones = counters[Place.Ones];
    const twos = counters[Place.Twos];
    const fours = counters[Place.Fours];
    const a = carries(w0, w1, ones);
    ones ^= w0 ^ w1;
    const b = carries(w2, w3, ones);
    ones ^= w2 ^ w3;
    const c = carries(w4, w5, ones);
    ones ^= w4 ^ w5;
    const d = carries(w6, w7, ones);
    ones ^= w6 ^ w7;
    const first = carries(a, b, twos);
    const second = carries(c, d, twos ^ (a ^ b));
    counters[Place.Ones] = ones;
    counters[Place.Twos] = twos ^ (a ^ b) ^ (c ^ d);
    counters[Place.Fours] = fours ^ (first ^ second);
    counters[Place.Eights] = carries(first, second, fours);
    count = (count + countAt(halves, Place.Eights)) | 0;
  }
  return count;
}

function countAt(halves: Int32Array, place: number): number {
  return countBitsInWord(halves[2 * place]) + countBitsInWord(halves[2 * place + 1]);
}

function countInShort({ block, start, length }: Slice): number {
  const end = start + length;
  let count = 0;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) count += countBitsInWord(block.getInt32(at, true));
  for (; at < end; at++) count += countBitsInWord(block.getUint8(at));
  return count;
}

function countInBytes(bytes: Slice): number {
  const head = Math.min(bytes.length, bytesBeforeWord(bytes));
  const words = wordsOf(bytes.part(head), GROUP_WORDS);
  if (words.length === 0) return countInShort(bytes);
  const tail = bytes.part(head + words.byteLength);
  return countInShort(bytes.part(0, head)) + countInGroups(words) + countInShort(tail);
}

/** Counts the set bits from `first` through `last`, which must both be in the string. */
export function countBits(bytes: Slice, first: number, last: number): number {
  const before = bytes.byteAt(byteOf(first)) >>> (8 - (first & 7));
  const after = bytes.byteAt(byteOf(last)) & (maskOf(last) - 1);
  const whole = countInBytes(bytes.part(byteOf(first), byteOf(last) + 1 - byteOf(first)));
  return whole - countBitsInWord(before) - countBitsInWord(after);
}

/** The first place from `start` that holds another byte than `filler`, which is 0 or -1; or else `end`. */
function skipFiller(block: Block, start: number, end: number, filler: number): number {
  let at = start;
  for (const stride of STRIDES) {
    // Bytes are all alike if they equal themselves moved along by one.
    while (at + stride < end && block.getInt8(at) === filler && equalBytes(block, at, block, at + 1, stride))
      at += stride;
  }
  while (at + WORD_BYTES <= end && block.getInt32(at, true) === filler) at += WORD_BYTES;
  while (at < end && block.getInt8(at) === filler) at++;
  return at;
}

/** The offset of the first bit with this value from `first` through `last`, or -1. Both must be in the string. */
export function findBit(bytes: Slice, value: boolean, first: number, last: number): number {
  const { block, start } = bytes;
  const skipped = value ? 0 : -1;
  const end = start + byteOf(last) + 1;
  let at = start + byteOf(first);
  let candidates = (block.getUint8(at) ^ skipped) & (0xff >>> (first & 7));
  if (candidates === 0) {
    at = skipFiller(block, at + 1, end, skipped);
    if (at === end) return -1;
    candidates = (block.getUint8(at) ^ skipped) & 0xff;
  }
  const offset = (at - start) * 8 + Math.clz32(candidates << 24);
  return offset <= last ? offset : -1;
}
