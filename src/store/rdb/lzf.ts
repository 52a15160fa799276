// LZF, the compression of strings in a snapshot. A control byte below 32 is followed by that many literals plus
// one. Any other is a match: 3 bits of length (7 means "add the next byte"), then 13 bits of distance.

import { type Block, copyBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { ensure } from './format';

const MAX_LITERALS = 32;
const MAX_DISTANCE = 1 << 13;
const LENGTH_SHIFT = 5;
const LONG_MATCH = 7;
const LENGTH_BIAS = 2;
const MAX_MATCH = LENGTH_BIAS + LONG_MATCH + 255;
const MAX_MATCH_CODE_BYTES = 3;
/** The compressor looks for matches of a whole word, though the format allows three bytes. */
const WORD_BYTES = 4;
const HASH_BITS = 12;
const HASH_MULTIPLIER = 0x9e3779b1;
const DAMAGED = 'a compressed string is damaged';

/** No input grows more than this many times. */
export const MAX_EXPANSION: number = MAX_MATCH / MAX_MATCH_CODE_BYTES;

/** Fills all of `target`, or throws. */
export function decompress(source: Slice, target: Slice): void {
  const input = source.block.bytes;
  const output = target.block.bytes;
  const inputEnd = source.start + source.length;
  const outputEnd = target.start + target.length;
  let to = target.start;
  for (let at = source.start; at < inputEnd; ) {
    const control = input[at++];
    if (control < MAX_LITERALS) {
      const count = control + 1;
      ensure(at + count <= inputEnd && to + count <= outputEnd, DAMAGED);
      copyBytes(source.block, at, target.block, to, count);
      at += count;
      to += count;
      continue;
    }
    let length = control >> LENGTH_SHIFT;
    if (length === LONG_MATCH) length += input[at++];
    let from = to - ((control % MAX_LITERALS) << 8) - input[at++] - 1;
    const end = to + length + LENGTH_BIAS;
    ensure(at <= inputEnd && from >= target.start && end <= outputEnd, DAMAGED);
    while (to < end) output[to++] = output[from++];
  }
  ensure(to === outputEnd, DAMAGED);
}

export class Compressor {
  /** Where each hash of a word was last seen. Never cleared: a stale position fails the comparison. */
  private readonly seenAt = new Int32Array(1 << HASH_BITS);

  /** Writes at the start of `target`, and returns the length, or 0 if that would pass `limit`. */
  compress({ block, start, length }: Slice, target: Block, limit: number): number {
    const { seenAt } = this;
    const end = start + length;
    let literalsFrom = start;
    let to = 0;
    for (let at = start; at + WORD_BYTES <= end; ) {
      const word = block.getInt32(at, true);
      const hash = Math.imul(word, HASH_MULTIPLIER) >>> (32 - HASH_BITS);
      const from = start + seenAt[hash];
      seenAt[hash] = at - start;
      if (from >= at || at - from > MAX_DISTANCE || block.getInt32(from, true) !== word) {
        at++;
        continue;
      }
      if (to + literalBytes(at - literalsFrom) + MAX_MATCH_CODE_BYTES > limit) return 0;
      const matched = matchLength(block, from, at, Math.min(MAX_MATCH, end - at));
      to = writeMatch(target, writeLiterals(block, literalsFrom, at, target, to), at - from, matched);
      at += matched;
      literalsFrom = at;
    }
    if (to + literalBytes(end - literalsFrom) > limit) return 0;
    return writeLiterals(block, literalsFrom, end, target, to);
  }
}

/** The first word is known to be the same. */
function matchLength(block: Block, from: number, at: number, longest: number): number {
  let length = WORD_BYTES;
  while (
    length + WORD_BYTES <= longest &&
    block.getInt32(from + length, true) === block.getInt32(at + length, true)
  )
    length += WORD_BYTES;
  while (length < longest && block.getUint8(from + length) === block.getUint8(at + length)) length++;
  return length;
}

function literalBytes(count: number): number {
  return count + Math.ceil(count / MAX_LITERALS);
}

function writeLiterals(source: Block, from: number, end: number, target: Block, start: number): number {
  let to = start;
  for (let at = from; at < end; at += MAX_LITERALS) {
    const count = Math.min(MAX_LITERALS, end - at);
    target.setUint8(to, count - 1);
    copyBytes(source, at, target, to + 1, count);
    to += 1 + count;
  }
  return to;
}

function writeMatch(target: Block, start: number, distance: number, matched: number): number {
  const length = matched - LENGTH_BIAS;
  let to = start;
  target.setUint8(to++, (Math.min(length, LONG_MATCH) << LENGTH_SHIFT) | ((distance - 1) >> 8));
  if (length >= LONG_MATCH) target.setUint8(to++, length - LONG_MATCH);
  target.setUint8(to++, distance - 1);
  return to;
}
