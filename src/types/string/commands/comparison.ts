// The conditions on a key's string that SET and DELEX take.

import { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { xxh3 } from '../../../base/xxh3';
import type { Args } from '../../../resp/args';
import type { Entry } from '../../../store/entries/entry';
import type { Storage } from '../../../store/entries/storage';
import { contentOf } from '../string';

export const COMPARISONS = 'IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest';

const DIGEST_CHARS = 16;
const HALF_CHARS = DIGEST_CHARS / 2;
const HEX_DIGITS = '0123456789abcdef';
const UPPER_A = 0x41;
const LOWER_CASE_BIT = 0x20;
const BAD_DIGEST = new ReplyError(`ERR must be exactly ${DIGEST_CHARS} hexadecimal characters`);

export interface Comparison {
  readonly word: string;
  readonly isOfDigest: boolean;
  /** A missing key equals nothing. */
  readonly wantsEqual: boolean;
}

const ALL: readonly Comparison[] = [
  { word: 'IFEQ', isOfDigest: false, wantsEqual: true },
  { word: 'IFNE', isOfDigest: false, wantsEqual: false },
  { word: 'IFDEQ', isOfDigest: true, wantsEqual: true },
  { word: 'IFDNE', isOfDigest: true, wantsEqual: false },
];

export function comparisonAt(args: Args, index: number): Comparison | undefined {
  for (const comparison of ALL) if (args.is(index, comparison.word)) return comparison;
  return undefined;
}

/** Whether any word from this one on names a comparison. */
export function hasComparison(args: Args, from: number): boolean {
  return args.range(from).some((_, i) => comparisonAt(args, from + i));
}

/** In lower case, and good for as long as the text of `storage.digits` is. */
export function digestOf({ digitBlock }: Storage, content: Slice): Slice {
  const { high, low } = xxh3().hash64(content);
  for (let i = 0; i < HALF_CHARS; i++) {
    const shift = (HALF_CHARS - 1 - i) * 4;
    digitBlock.setUint8(i, HEX_DIGITS.charCodeAt((high >>> shift) & 0xf));
    digitBlock.setUint8(HALF_CHARS + i, HEX_DIGITS.charCodeAt((low >>> shift) & 0xf));
  }
  return new Slice(digitBlock, 0, DIGEST_CHARS);
}

function spells(operand: Slice, digest: Slice): boolean {
  for (let i = 0; i < DIGEST_CHARS; i++) {
    const byte = operand.byteAt(i);
    if ((byte >= UPPER_A ? byte | LOWER_CASE_BIT : byte) !== digest.byteAt(i)) return false;
  }
  return true;
}

/** The entry must be a string's. */
export function holds(
  { isOfDigest, wantsEqual }: Comparison,
  entry: Entry | undefined,
  operand: Slice,
): boolean {
  if (!entry) return !wantsEqual;
  if (!isOfDigest) return contentOf(entry).equals(operand) === wantsEqual;
  if (operand.length !== DIGEST_CHARS) throw BAD_DIGEST;
  return spells(operand, digestOf(entry.storage, contentOf(entry))) === wantsEqual;
}
