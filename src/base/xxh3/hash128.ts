// XXH3's 128-bit hash. The shifts, and the places in the secret, are those of its specification.

import type { Block } from '../bytes/block';
import type { Slice } from '../bytes/slice';
import { fillLanes, HIGH_MERGE_AT, LOW_MERGE_AT, mergeLanes } from './lanes';
import {
  avalanche,
  MAX_MEDIUM_BYTES,
  MAX_SHORT_BYTES,
  MAX_SMALL_BYTES,
  MEDIUM_LAST_AT,
  MEDIUM_REST_AT,
  maskAt,
  mix,
  PRIME_MX2,
  PRIME32_2,
  PRIME64_1,
  PRIME64_2,
  PRIME64_4,
  small,
  ZERO,
} from './mixing';
import { Word } from './word';

export interface Hash128 {
  readonly low: Word;
  readonly high: Word;
}

/** The input must have at least four bytes. */
export function hash128(input: Slice): Hash128 {
  const { length } = input;
  if (length <= 8) return hashOneWord(input);
  if (length <= MAX_SHORT_BYTES) return hashTwoWords(input);
  const first = { low: small(length).times(PRIME64_1), high: ZERO };
  if (length <= MAX_SMALL_BYTES) return finish(sumSmall(input, first), length);
  if (length <= MAX_MEDIUM_BYTES) return finish(sumMedium(input, first), length);
  const lanes = fillLanes(input);
  return {
    low: mergeLanes(lanes, LOW_MERGE_AT, first.low),
    high: mergeLanes(lanes, HIGH_MERGE_AT, small(length).times(PRIME64_2).inverted),
  };
}

function hashOneWord({ block, start, length }: Slice): Hash128 {
  const word = new Word(block.getInt32(start + length - 4, true), block.getInt32(start, true)).xor(
    maskAt(16),
  );
  const factor = PRIME64_1.plus(small(length << 2));
  const product = word.times(factor);
  const high = word.timesHigh(factor).plus(product.shiftedLeft(1));
  const low = product.xor(high.shiftedRight(3)).xorShifted(35).times(PRIME_MX2).xorShifted(28);
  return { low, high: avalanche(high) };
}

function hashTwoWords({ block, start, length }: Slice): Hash128 {
  const last = Word.read(block, start + length - 8);
  const both = Word.read(block, start).xor(last).xor(maskAt(32));
  const masked = last.xor(maskAt(48));
  const spread = new Word(masked.high, 0).plus(small(masked.low).times(PRIME32_2));
  const high = both.timesHigh(PRIME64_1).plus(spread);
  const marked = both.times(PRIME64_1).plus(small(length - 1).shiftedLeft(54));
  const low = marked.xor(high.swapped);
  return {
    low: avalanche(low.times(PRIME64_2)),
    high: avalanche(low.timesHigh(PRIME64_2).plus(high.times(PRIME64_2))),
  };
}

function sumOfWords(block: Block, at: number): Word {
  return Word.read(block, at).plus(Word.read(block, at + 8));
}

/** Takes in 16 bytes from each of two places. */
function mixTwo(
  { low, high }: Hash128,
  block: Block,
  first: number,
  second: number,
  secret: number,
): Hash128 {
  return {
    low: low.plus(mix(block, first, secret)).xor(sumOfWords(block, second)),
    high: high.plus(mix(block, second, secret + 16)).xor(sumOfWords(block, first)),
  };
}

/** From the middle toward both ends. */
function sumSmall({ block, start, length }: Slice, first: Hash128): Hash128 {
  let sum = first;
  for (let at = ((length - 1) >> 5) * 16; at >= 0; at -= 16)
    sum = mixTwo(sum, block, start + at, start + length - at - 16, 2 * at);
  return sum;
}

function sumMedium({ block, start, length }: Slice, first: Hash128): Hash128 {
  let sum = first;
  for (let at = 0; at < MAX_SMALL_BYTES; at += 32) sum = mixTwo(sum, block, start + at, start + at + 16, at);
  sum = { low: avalanche(sum.low), high: avalanche(sum.high) };
  for (let at = MAX_SMALL_BYTES; at + 32 <= length; at += 32)
    sum = mixTwo(sum, block, start + at, start + at + 16, at - MAX_SMALL_BYTES + MEDIUM_REST_AT);
  return mixTwo(sum, block, start + length - 16, start + length - 32, MEDIUM_LAST_AT - 16);
}

function finish({ low, high }: Hash128, length: number): Hash128 {
  const weighted = low.times(PRIME64_1).plus(high.times(PRIME64_4)).plus(small(length).times(PRIME64_2));
  return { low: avalanche(low.plus(high)), high: avalanche(weighted).inverted.plus(small(1)) };
}
