// An input of more than MAX_MEDIUM_BYTES goes through eight 64-bit lanes, in stripes of a word for each.

import { Block } from '../bytes/block';
import type { Slice } from '../bytes/slice';
import { upperProduct } from '../numbers/wide-product';
import {
  avalanche,
  mix,
  PRIME32_1,
  PRIME32_2,
  PRIME32_3,
  PRIME64_1,
  PRIME64_2,
  PRIME64_3,
  PRIME64_4,
  PRIME64_5,
  SECRET,
  secretAt,
} from './mixing';
import { carry, Word } from './word';

const SEEDS = [PRIME32_3, PRIME64_1, PRIME64_2, PRIME64_3, PRIME64_4, PRIME32_2, PRIME64_5, PRIME32_1];
const WORD_BYTES = 8;
const STRIPE_BYTES = 64;
const STRIPES_PER_ROUND = 16;
const ROUND_BYTES = STRIPES_PER_ROUND * STRIPE_BYTES;

// Places in the secret.
const SCRAMBLE_AT = 128;
const LAST_STRIPE_AT = 121;
export const LOW_MERGE_AT = 11;
export const HIGH_MERGE_AT = 117;

/** Making a block costs more than hashing a kilobyte, and nothing in this one outlasts a hash. */
const LANES = Block.allocate(STRIPE_BYTES);

/** The lanes are good until the next call. */
export function fillLanes({ block, start, length }: Slice): Block {
  for (let i = 0; i < SEEDS.length; i++) SEEDS[i].write(LANES, i * WORD_BYTES);
  const end = start + length;
  let at = start;
  for (; end - at > ROUND_BYTES; at += ROUND_BYTES) {
    addStripes(block, at, STRIPES_PER_ROUND, 0);
    scramble();
  }
  addStripes(block, at, ((end - at - 1) / STRIPE_BYTES) | 0, 0);
  addStripes(block, end - STRIPE_BYTES, 1, LAST_STRIPE_AT);
  return LANES;
}

export function mergeLanes(lanes: Block, secret: number, first: Word): Word {
  let sum = first;
  for (let at = 0; at < STRIPE_BYTES; at += 2 * WORD_BYTES) sum = sum.plus(mix(lanes, at, secret + at));
  return avalanche(sum);
}

/** A lane at a time, and without words, so that its halves stay in registers. Nearly all the time is spent here. */
function addStripes(block: Block, start: number, count: number, secret: number): void {
  const keys = SECRET.block;
  for (let lane = 0; lane < STRIPE_BYTES; lane += WORD_BYTES) {
    let low = LANES.getInt32(lane, true);
    let high = LANES.getInt32(lane + 4, true);
    for (let i = 0; i < count; i++) {
      const stripe = start + i * STRIPE_BYTES;
      const key = SECRET.start + secret + i * WORD_BYTES + lane;
      const a = block.getInt32(stripe + lane, true) ^ keys.getInt32(key, true);
      const b = block.getInt32(stripe + lane + 4, true) ^ keys.getInt32(key + 4, true);
      const product = Math.imul(a, b);
      low = (low + product) | 0;
      high = (high + upperProduct(a, b) + carry(low, product)) | 0;
      const neighbour = stripe + (lane ^ WORD_BYTES);
      const term = block.getInt32(neighbour, true);
      low = (low + term) | 0;
      high = (high + block.getInt32(neighbour + 4, true) + carry(low, term)) | 0;
    }
    LANES.setInt32(lane, low, true);
    LANES.setInt32(lane + 4, high, true);
  }
}

function scramble(): void {
  for (let lane = 0; lane < STRIPE_BYTES; lane += WORD_BYTES) {
    const keyed = Word.read(LANES, lane)
      .xorShifted(47)
      .xor(secretAt(SCRAMBLE_AT + lane));
    keyed.times(PRIME32_1).write(LANES, lane);
  }
}
