import type { Slice } from '../../base/bytes/slice';
import { GROUP_WORDS, WORD_LOOPS } from './word-loops';
import { WORDS_PER_CALL, wordsOf } from './words';

export enum BitOperation {
  And,
  Or,
  Xor,
  Not,
}

const SHORT_WORD_BYTES = 4;

/** Returns how many bytes that covered. */
function applyToWords(operation: BitOperation, result: Slice, a: Slice, b: Slice): number {
  const aWords = wordsOf(a, GROUP_WORDS);
  const bWords = wordsOf(b, GROUP_WORDS);
  const resultWords = wordsOf(result, GROUP_WORDS);
  const words = Math.min(resultWords.length, aWords.length, bWords.length);
  for (let from = 0; from < words; from += WORDS_PER_CALL) {
    WORD_LOOPS[operation](resultWords, aWords, bWords, from, Math.min(words, from + WORDS_PER_CALL));
  }
  return words * resultWords.BYTES_PER_ELEMENT;
}

function applyToBits(operation: BitOperation, a: number, b: number): number {
  if (operation === BitOperation.And) return a & b;
  if (operation === BitOperation.Or) return a | b;
  return operation === BitOperation.Xor ? a ^ b : ~a;
}

/** `a` may be the result so far. */
function apply(operation: BitOperation, result: Slice, a: Slice, b: Slice): void {
  const { block, start, length } = result;
  const shared = Math.min(a.length, b.length);
  let i = applyToWords(operation, result, a, b);
  for (; i + SHORT_WORD_BYTES <= shared; i += SHORT_WORD_BYTES) {
    const bits = applyToBits(
      operation,
      a.block.getInt32(a.start + i, true),
      b.block.getInt32(b.start + i, true),
    );
    block.setInt32(start + i, bits, true);
  }
  for (; i < shared; i++) block.setUint8(start + i, applyToBits(operation, a.byteAt(i), b.byteAt(i)));
  if (shared === length) return;
  const longer = a.length >= b.length ? a : b;
  if (operation === BitOperation.And) block.bytes.fill(0, start + shared, start + length);
  else if (longer !== result) longer.part(shared).copyTo(block, start + shared);
}

/** `result` is zeroed and as long as the longest operand. Shorter operands count as padded with zeros. */
export function combine(operation: BitOperation, result: Slice, operands: readonly Slice[]): void {
  const first = operands[0];
  if (operation === BitOperation.Not) apply(operation, result, first, first);
  else if (operands.length === 1) first.copyTo(result.block, result.start);
  for (let i = 1; i < operands.length; i++) apply(operation, result, i === 1 ? first : result, operands[i]);
}
