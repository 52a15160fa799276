// An item's bits in a layer are (a + i·b) mod 2^64 mod the layer's bits, for two hashes a and b and each i from 0.
// Bigints are slow, so only a and b are divided. Each further position is the last plus b's remainder, less that of
// 2^64 whenever the 64-bit sum would have wrapped.

import type { Slice } from '../../../base/bytes/slice';
import { type Hash64, murmur64 } from '../../../base/murmur64';
import { murmur32 } from '../shared/murmur32';

const WIDE_SEED_HIGH = 0xc6a4a793 | 0;
const WIDE_SEED_LOW = 0x5bd1e995;
const NARROW_SEED = 0x9747b28c | 0;
const QUARTER_RANGE = 2 ** 16;

export interface HashPair {
  readonly a: Hash64;
  readonly b: Hash64;
}

export function hashWide(item: Slice): HashPair {
  const a = murmur64(item, WIDE_SEED_HIGH, WIDE_SEED_LOW);
  return { a, b: murmur64(item, a.high, a.low) };
}

export function hashNarrow(item: Slice): HashPair {
  const low = murmur32(item, NARROW_SEED);
  return { a: { high: 0, low }, b: { high: 0, low: murmur32(item, low) } };
}

/** Exact below 2^53, and several times quicker than `%` on doubles. */
function reduce(value: number, modulus: number): number {
  const rest = value - Math.floor(value / modulus) * modulus;
  return rest < 0 ? rest + modulus : rest;
}

/** It takes in 16 bits at a time, so that a modulus of up to 2^36 keeps every step below 2^53. */
function remainder({ high, low }: Hash64, modulus: number): number {
  const upper = reduce((high >>> 0) * QUARTER_RANGE + (low >>> 16), modulus);
  return reduce(upper * QUARTER_RANGE + (low & 0xffff), modulus);
}

/** 2^64 mod the bits, for `walkBits`. */
export function wrapFor(bits: number): number {
  return Number(2n ** 64n % BigInt(bits));
}

/** 1 if adding two 32-bit words, and perhaps a carry, has overflowed to give this sum. */
function carryOf(x: number, y: number, sum: number): number {
  return ((x & y) | ((x | y) & ~sum)) >>> 31;
}

export interface BitVisitor {
  readonly count: number;
  /** Returns whether to go on. */
  visit(index: number, position: number): boolean;
}

/** Returns whether the visitor went on to the end. */
export function walkBits({ a, b }: HashPair, bits: number, wrap: number, visitor: BitVisitor): boolean {
  let position = remainder(a, bits);
  if (!visitor.visit(0, position)) return false;
  const step = remainder(b, bits);
  const changeOnWrap = step < wrap ? bits - wrap : -wrap;
  let { high, low } = a;
  for (let index = 1; index < visitor.count; index++) {
    const nextLow = (low + b.low) | 0;
    const nextHigh = (high + b.high + carryOf(low, b.low, nextLow)) | 0;
    // Arithmetic stands for branches here, as each would be taken at random.
    position += step + carryOf(high, b.high, nextHigh) * changeOnWrap;
    position -= Number(position >= bits) * bits;
    if (!visitor.visit(index, position)) return false;
    high = nextHigh;
    low = nextLow;
  }
  return true;
}
