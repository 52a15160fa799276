// The conditions on a key's string that SET and DELEX take.

import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { xxh3 } from '../../../base/xxh3';
import type { Args } from '../../../resp/args';

export const COMPARISONS = 'IFEQ ifeq-value | IFNE ifne-value | IFDEQ ifdeq-digest | IFDNE ifdne-digest';

const DIGEST_CHARS = 16;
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

/** In lower case. */
export function digestOf(content: Slice): string {
  return xxh3().hash64(content).toHex();
}

export function holds(
  { isOfDigest, wantsEqual }: Comparison,
  content: Slice | undefined,
  operand: Slice,
): boolean {
  if (!content) return !wantsEqual;
  if (!isOfDigest) return content.equals(operand) === wantsEqual;
  if (operand.length !== DIGEST_CHARS) throw BAD_DIGEST;
  return (digestOf(content) === operand.toString().toLowerCase()) === wantsEqual;
}
