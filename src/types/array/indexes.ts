// An array's indexes are unsigned 64-bit integers. As with any `Int64`, only those beyond 2^53 are bigints.

import type { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';

export type Index = Int64;

/** One past the last index, which is as far as a length or the insertion cursor goes. */
export const INDEX_LIMIT: bigint = 2n ** 64n - 1n;
export const LAST_INDEX: bigint = INDEX_LIMIT - 1n;

/** How many neighbouring indexes share a leaf: one for each bit of a word. */
export const LEAF_PLACES = 32;

/** Redis falls back on C's strtoull. */
const LOOSE_INDEX = /^[ \t-\r]*(?:\+?(\d+)|-0+)$/;
const MAX_LOOSE_CHARS = 128;
/** A double holds any number of this many digits. */
const MAX_SHORT_DIGITS = 15;
const ZERO = 0x30;

/** Up to INDEX_LIMIT. */
export function parseIndex(word: Slice): Index | undefined {
  let short = word.length > 0 && word.length <= MAX_SHORT_DIGITS ? 0 : NaN;
  for (let i = 0; i < word.length && short >= 0; i++) {
    const digit = word.byteAt(i) - ZERO;
    short = digit >= 0 && digit <= 9 ? short * 10 + digit : NaN;
  }
  return short >= 0 ? short : parseLooseIndex(word);
}

function parseLooseIndex(word: Slice): Index | undefined {
  const match = word.length <= MAX_LOOSE_CHARS ? LOOSE_INDEX.exec(word.toString()) : null;
  if (!match) return undefined;
  const index = BigInt(match[1] ?? 0);
  return index <= INDEX_LIMIT ? narrow(index) : undefined;
}

export function isBeyondLast(index: Index): boolean {
  return typeof index === 'bigint' && index > LAST_INDEX;
}

export function plus(index: Index, step: number): Index {
  if (typeof index === 'number' && index + step <= Number.MAX_SAFE_INTEGER) return index + step;
  return narrow(BigInt(index) + BigInt(step));
}

export function modulo(index: Index, size: Index): Index {
  if (index < size) return index;
  return typeof index === 'number' && typeof size === 'number'
    ? index % size
    : narrow(BigInt(index) % BigInt(size));
}

/** Rounded beyond 2^53. */
export function distance(a: Index, b: Index): number {
  return Math.abs(typeof a === 'number' && typeof b === 'number' ? a - b : Number(BigInt(a) - BigInt(b)));
}

/** Which of the groups of this many neighbours the index is in. The size is a power of two. */
export function groupOf(index: Index, size: number): Int64 {
  return typeof index === 'number' ? Math.floor(index / size) : narrow(index / BigInt(size));
}

export function firstInGroup(group: Int64, size: number): Index {
  if (typeof group === 'number' && group * size <= Number.MAX_SAFE_INTEGER) return group * size;
  return BigInt(group) * BigInt(size);
}

/** Where the index is in its leaf. */
export function placeOf(index: Index): number {
  return typeof index === 'number' ? index & (LEAF_PLACES - 1) : Number(index % BigInt(LEAF_PLACES));
}
