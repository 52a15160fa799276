// BITOP on rows of bytes. Every operation is made of passes over two rows.

import { Slice } from '../../base/bytes/slice';
import { BitOperation, singlesOutFirst } from './operations';
import { GROUP_WORDS, type PairOperation, WORD_LOOPS } from './word-loops';
import { WORDS_PER_CALL, wordsOf } from './words';

/** No more than two of them are in use at a time: an even one and an odd one, or the result and any. */
export interface Operands {
  readonly length: number;
  at(index: number): Slice | undefined;
}

const { And, Or, Xor, Not, Diff } = BitOperation;
const SHORT_WORD_BYTES = 4;
/** ONE goes through its operands this much at a time. */
const WINDOW_BYTES = 32 * 1024;

/** Returns how many bytes that covered. */
function applyToWords(operation: PairOperation, result: Slice, a: Slice, b: Slice): number {
  const aWords = wordsOf(a, GROUP_WORDS);
  if (aWords.length === 0) return 0;
  const bWords = wordsOf(b, GROUP_WORDS);
  const resultWords = wordsOf(result, GROUP_WORDS);
  const words = Math.min(resultWords.length, aWords.length, bWords.length);
  for (let from = 0; from < words; from += WORDS_PER_CALL) {
    WORD_LOOPS[operation](resultWords, aWords, bWords, from, Math.min(words, from + WORDS_PER_CALL));
  }
  return words * resultWords.BYTES_PER_ELEMENT;
}

/** For bytes that are few, or not aligned. Masks pick the terms of a sum, so that the loops need not branch. */
function applyToRest(operation: PairOperation, result: Slice, a: Slice, b: Slice, from: number): void {
  const ofBoth = operation === Xor || operation === Not ? 0 : -1;
  const ofA = operation === And ? 0 : -1;
  const ofB = operation === Or || operation === Xor ? -1 : 0;
  const constant = operation === Not ? -1 : 0;
  const { block, start } = result;
  const { block: aBlock, start: aStart } = a;
  const { block: bBlock, start: bStart } = b;
  const end = Math.min(a.length, b.length);
  let i = from;
  for (; i + SHORT_WORD_BYTES <= end; i += SHORT_WORD_BYTES) {
    const y = bBlock.getInt32(bStart + i, true);
    const bits = (aBlock.getInt32(aStart + i, true) & ((y & ofBoth) ^ ofA)) ^ (y & ofB) ^ constant;
    block.setInt32(start + i, bits, true);
  }
  for (; i < end; i++) {
    const y = bBlock.getUint8(bStart + i);
    block.setUint8(start + i, (aBlock.getUint8(aStart + i) & ((y & ofBoth) ^ ofA)) ^ (y & ofB) ^ constant);
  }
}

/** Makes the result, from an offset on, the same as the source. */
function copyFrom(offset: number, result: Slice, source: Slice): void {
  const { block, start, length } = result;
  if (source === result) return;
  if (offset < source.length) source.part(offset).copyTo(block, start + offset);
  if (source.length < length) block.bytes.fill(0, start + Math.max(offset, source.length), start + length);
}

/** Either operand may be the result so far. */
function apply(operation: PairOperation, result: Slice, a: Slice, b: Slice): void {
  applyToRest(operation, result, a, b, applyToWords(operation, result, a, b));
  const shared = Math.min(a.length, b.length);
  if (shared === result.length) return;
  if (operation === And) copyFrom(shared, result, Slice.empty());
  else copyFrom(shared, result, operation === Diff || a.length >= b.length ? a : b);
}

/** Returns the outcome, which is `result` unless there is just one operand from `first` on. */
function fold(operation: PairOperation, result: Slice, operands: Operands, first: number): Slice {
  let outcome = operands.at(first) as Slice;
  for (let i = first + 1; i < operands.length; i++) {
    apply(operation, result, outcome, operands.at(i) as Slice);
    outcome = result;
  }
  return outcome;
}

/** For three operands or more: takes from their XOR the bits that have ever cancelled out. */
function keepSingles(result: Slice, operands: Operands): void {
  const spare = Slice.of(Buffer.allocUnsafe(2 * Math.min(result.length, WINDOW_BYTES)));
  for (let from = 0; from < result.length; from += WINDOW_BYTES) {
    const window = windowOf(result, from);
    const cancelled = spare.part(0, window.length);
    const overlap = spare.part(window.length, window.length);
    let sum = windowOf(operands.at(0) as Slice, from);
    for (let i = 1; i < operands.length; i++, sum = window) {
      const operand = windowOf(operands.at(i) as Slice, from);
      // What the last operand cancels cannot come back.
      if (i < operands.length - 1) {
        apply(And, i === 1 ? cancelled : overlap, sum, operand);
        if (i > 1) apply(Or, cancelled, cancelled, overlap);
      }
      apply(Xor, window, sum, operand);
    }
    apply(Diff, window, window, cancelled);
  }
}

function windowOf(bytes: Slice, from: number): Slice {
  return bytes.part(from, Math.max(0, Math.min(WINDOW_BYTES, bytes.length - from)));
}

/** Fills `result`, which is no shorter than any operand, and for NOT no longer. Operands count as padded with zeros. */
export function combine(operation: BitOperation, result: Slice, operands: Operands): void {
  if (operation === Not) {
    const only = operands.at(0) as Slice;
    apply(Not, result, only, only);
  } else if (singlesOutFirst(operation)) {
    const others = fold(Or, result, operands, 1);
    const first = operands.at(0) as Slice;
    if (operation === BitOperation.Diff1) apply(Diff, result, others, first);
    else apply(operation === Diff ? Diff : And, result, first, others);
  } else if (operation === BitOperation.One && operands.length > 2) {
    keepSingles(result, operands);
  } else {
    const pairwise = operation === BitOperation.One ? Xor : (operation as PairOperation);
    copyFrom(0, result, fold(pairwise, result, operands, 0));
  }
}
