// XXH3's 64-bit hash. The shifts, and the places in the secret, are those of its specification.

import type { Slice } from '../bytes/slice';
import { fillLanes, LOW_MERGE_AT, mergeLanes } from './lanes';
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
  PRIME64_1,
  PRIME64_2,
  PRIME64_3,
  secretAt,
  small,
} from './mixing';
import { Word } from './word';

export function hash64(input: Slice): Word {
  const { length } = input;
  if (length < 4) return hashFewBytes(input);
  if (length <= 8) return hashOneWord(input);
  if (length <= MAX_SHORT_BYTES) return hashTwoWords(input);
  const first = small(length).times(PRIME64_1);
  if (length <= MAX_SMALL_BYTES) return hashSmall(input, first);
  if (length <= MAX_MEDIUM_BYTES) return hashMedium(input, first);
  return mergeLanes(fillLanes(input), LOW_MERGE_AT, first);
}

function hashFewBytes(input: Slice): Word {
  const word = input.length === 0 ? maskAt(56) : small(packBytes(input) ^ secretAt(0).low ^ secretAt(0).high);
  return word.xorShifted(33).times(PRIME64_2).xorShifted(29).times(PRIME64_3).xorShifted(32);
}

function packBytes(input: Slice): number {
  const { length } = input;
  return (
    (input.byteAt(length >> 1) << 24) | (input.byteAt(0) << 16) | (length << 8) | input.byteAt(length - 1)
  );
}

function hashOneWord({ block, start, length }: Slice): Word {
  const word = new Word(block.getInt32(start, true), block.getInt32(start + length - 4, true)).xor(maskAt(8));
  const mixed = word.xor(word.rotatedLeft(49)).xor(word.rotatedLeft(24)).times(PRIME_MX2);
  const withLength = mixed.xor(mixed.shiftedRight(35).plus(small(length)));
  return withLength.times(PRIME_MX2).xorShifted(28);
}

function hashTwoWords({ block, start, length }: Slice): Word {
  const first = Word.read(block, start).xor(maskAt(24));
  const last = Word.read(block, start + length - 8).xor(maskAt(40));
  return avalanche(small(length).plus(first.swapped).plus(last).plus(first.timesFolded(last)));
}

/** From both ends toward the middle. */
function hashSmall({ block, start, length }: Slice, first: Word): Word {
  let sum = first;
  for (let done = 0; 2 * done < length; done += 16) {
    sum = sum.plus(mix(block, start + done, 2 * done));
    sum = sum.plus(mix(block, start + length - done - 16, 2 * done + 16));
  }
  return avalanche(sum);
}

function hashMedium({ block, start, length }: Slice, first: Word): Word {
  let sum = first;
  for (let at = 0; at < MAX_SMALL_BYTES; at += 16) sum = sum.plus(mix(block, start + at, at));
  sum = avalanche(sum);
  for (let at = MAX_SMALL_BYTES; at + 16 <= length; at += 16)
    sum = sum.plus(mix(block, start + at, at - MAX_SMALL_BYTES + MEDIUM_REST_AT));
  return avalanche(sum.plus(mix(block, start + length - 16, MEDIUM_LAST_AT)));
}
