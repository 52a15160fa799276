// Stepping over canonical text: JSON that is known to be well formed, spelled the one way that JSON.GET spells it.
// Each function stops at `limit` if it has found no end before.

import type { Block } from '../../../base/bytes/block';
import { trailingZeros } from '../../../base/numbers/words';
import { BACKSLASH, COMMA, HIGH_BITS, isClosing, isOpening, ONES, QUOTE, SPACE } from './characters';

const WORD_BYTES = 4;
const QUOTES = QUOTE * ONES;
const BACKSLASHES = BACKSLASH * ONES;
const SPACES = SPACE * ONES;

/** Where the next quote, backslash or control character is. It reads a word at a time. */
export function endOfPlainRun(block: Block, from: number, limit: number): number {
  let at = from;
  for (; at + WORD_BYTES <= limit; at += WORD_BYTES) {
    const word = block.getInt32(at, true);
    // A subtraction borrows from the high bit of the first ASCII byte that is too small for it.
    const borrows = ((word ^ QUOTES) - ONES) | ((word ^ BACKSLASHES) - ONES) | (word - SPACES);
    const found = borrows & ~word & HIGH_BITS;
    if (found !== 0) return at + (trailingZeros(found) >> 3);
  }
  for (; at < limit; at++) {
    const byte = block.getUint8(at);
    if (byte === QUOTE || byte === BACKSLASH || byte < SPACE) break;
  }
  return at;
}

/** From its opening quote to after its closing one. */
export function endOfString(block: Block, start: number, limit: number): number {
  for (let at = start + 1; ; at += 2) {
    at = endOfPlainRun(block, at, limit);
    if (at >= limit) return limit;
    if (block.getUint8(at) === QUOTE) return at + 1;
  }
}

export function endOfValue(block: Block, start: number, limit: number): number {
  const first = block.getUint8(start);
  if (first === QUOTE) return endOfString(block, start, limit);
  if (isOpening(first)) return endOfContainer(block, start, limit);
  let at = start + 1;
  for (; at < limit; at++) {
    const byte = block.getUint8(at);
    if (byte === COMMA || isClosing(byte)) break;
  }
  return at;
}

function endOfContainer(block: Block, start: number, limit: number): number {
  let at = start + 1;
  for (let depth = 1; depth > 0 && at < limit; ) {
    const byte = block.getUint8(at);
    at = byte === QUOTE ? endOfString(block, at, limit) : at + 1;
    if (isOpening(byte)) depth++;
    else if (isClosing(byte)) depth--;
  }
  return at;
}
