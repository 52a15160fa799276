// The dense encoding: six bits a register, low bits first. Four registers, a group, share three bytes, and four
// groups, a row, share three words.

import { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Histogram } from './estimate';
import { DENSE_BYTES, HEADER_BYTES, REGISTER_BITS } from './format';

const MASK = (1 << REGISTER_BITS) - 1;
const GROUP_BYTES = 3;
const ROW_BYTES = 12;
const PAIR_BITS = 2 * REGISTER_BITS;
const PAIR_MASK = (1 << PAIR_BITS) - 1;
/** The top bit of each register in a group. */
const TOPS = 0b100000_100000_100000_100000;

/** Registers outside any key, all 0, behind a blank header. */
export function emptyDense(): Slice {
  return new Slice(new Block(Buffer.alloc(DENSE_BYTES)), 0, DENSE_BYTES);
}

/** A group with the byte before it, which the header guarantees is there, makes one word. */
function wordAt({ start }: Slice, register: number): number {
  return start + HEADER_BYTES - 1 + (register >>> 2) * GROUP_BYTES;
}

function shiftOf(register: number): number {
  return 8 + (register & 3) * REGISTER_BITS;
}

export function readDense(bytes: Slice, register: number): number {
  return (bytes.block.getInt32(wordAt(bytes, register), true) >>> shiftOf(register)) & MASK;
}

/** Returns whether the register was lower. */
export function raiseDense(bytes: Slice, register: number, rank: number): boolean {
  const gain = rank - readDense(bytes, register);
  if (gain <= 0) return false;
  const at = wordAt(bytes, register);
  bytes.block.setInt32(at, bytes.block.getInt32(at, true) + (gain << shiftOf(register)), true);
  return true;
}

export function copyDense(source: Slice, target: Slice): void {
  source.part(HEADER_BYTES).copyTo(target.block, target.start + HEADER_BYTES);
}

/** Counts pairs of neighbours first: that takes half the steps, and fewer of them wait for the same counter. */
export function tallyDense({ block, start }: Slice, histogram: Histogram): void {
  const pairs = new Uint16Array(1 << PAIR_BITS);
  for (let at = start + HEADER_BYTES; at < start + DENSE_BYTES; at += ROW_BYTES) {
    const first = block.getInt32(at, true);
    const second = block.getInt32(at + 4, true);
    const third = block.getInt32(at + 8, true);
    tallyGroup(pairs, first);
    tallyGroup(pairs, secondGroup(first, second));
    tallyGroup(pairs, thirdGroup(second, third));
    tallyGroup(pairs, third >>> 8);
  }
  // Real registers are low, so the last counters are seldom reached.
  for (let pair = 0, left = (DENSE_BYTES - HEADER_BYTES) * 8; left > 0; pair++) {
    const count = pairs[pair];
    if (count === 0) continue;
    histogram[pair & MASK] += count;
    histogram[pair >>> REGISTER_BITS] += count;
    left -= count * PAIR_BITS;
  }
}

function tallyGroup(pairs: Uint16Array, group: number): void {
  pairs[group & PAIR_MASK]++;
  pairs[(group >>> PAIR_BITS) & PAIR_MASK]++;
}

// A group is the low 24 bits of a number, whatever lies above them.

function secondGroup(firstWord: number, secondWord: number): number {
  return (firstWord >>> 24) | (secondWord << 8);
}

function thirdGroup(secondWord: number, thirdWord: number): number {
  return (secondWord >>> 16) | (thirdWord << 16);
}

/** The greater of each pair of registers, with no branch to mispredict, and nothing above the group. */
function maxOfGroups(a: number, b: number): number {
  const restIsAtLeast = (a | TOPS) - (b & ~TOPS);
  const differing = a ^ b;
  const isAtLeast = ((differing & a) | (~differing & restIsAtLeast)) & TOPS;
  const fromA = (isAtLeast << 1) - (isAtLeast >>> (REGISTER_BITS - 1));
  return (b ^ (differing & fromA)) & 0xffffff;
}

/** Raises each of the target's registers to the source's. */
export function mergeDense(source: Slice, target: Slice): void {
  const [from, to] = [source.block, target.block];
  const distance = source.start - target.start;
  for (let at = target.start + HEADER_BYTES, end = target.start + DENSE_BYTES; at < end; at += ROW_BYTES) {
    const a0 = from.getInt32(at + distance, true);
    const a1 = from.getInt32(at + distance + 4, true);
    const a2 = from.getInt32(at + distance + 8, true);
    const b0 = to.getInt32(at, true);
    const b1 = to.getInt32(at + 4, true);
    const b2 = to.getInt32(at + 8, true);
    const second = maxOfGroups(secondGroup(a0, a1), secondGroup(b0, b1));
    const third = maxOfGroups(thirdGroup(a1, a2), thirdGroup(b1, b2));
    to.setInt32(at, maxOfGroups(a0, b0) | (second << 24), true);
    to.setInt32(at + 4, (second >>> 8) | (third << 16), true);
    to.setInt32(at + 8, (third >>> 16) | (maxOfGroups(a2 >>> 8, b2 >>> 8) << 8), true);
  }
}
