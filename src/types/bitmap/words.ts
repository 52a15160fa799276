// Long strings are read 64 bits at a time. V8 compiles logic on a BigInt64Array's elements to plain machine
// instructions, with no bigint made, as long as no such value is carried from one round of a loop to the next,
// or crosses a call that is not inlined.

import type { Slice } from '../../base/bytes/slice';

/**
 * A loop over words is called for this many at a time. V8 compiles a function whose first call runs long while
 * that call is still in its loop, and the code that it then keeps is a quarter slower.
 */
export const WORDS_PER_CALL = 1024;

const WORD_BYTES = 8;
/** Shorter strings are not worth a view of their words. */
const MIN_WORDWISE_BYTES = 1024;
/** More than the longest string has. */
const MAX_WORDS = 0xfffffff;
const NO_WORDS = new BigInt64Array(0);

/** How many bytes come before the first that starts a word. */
export function bytesBeforeWord({ block, start }: Slice): number {
  return -(block.byteOffset + start) & (WORD_BYTES - 1);
}

/** The whole groups of words that the bytes begin with: none if they are few, or start inside a word. */
export function wordsOf(bytes: Slice, groupWords: number): BigInt64Array {
  const { block, start, length } = bytes;
  if (length < MIN_WORDWISE_BYTES || bytesBeforeWord(bytes) !== 0) return NO_WORDS;
  const groups = Math.floor(length / (WORD_BYTES * groupWords));
  return new BigInt64Array(block.buffer, block.byteOffset + start, groups * groupWords);
}

/** The same index, in a form from which V8 can tell that counting on from it does not overflow. */
export function bounded(index: number): number {
  return index & MAX_WORDS;
}
