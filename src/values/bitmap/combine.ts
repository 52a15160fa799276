import type { Slice } from '../../base/slice';
import { wordsOf } from './words';

export enum BitOperation {
  And,
  Or,
  Xor,
  Not,
}

/** A loop's own checks cost as much as a word's work, so each round does this many. */
const GROUP_WORDS = 4;

type WordLoop = (result: BigInt64Array, a: BigInt64Array, b: BigInt64Array, words: number) => void;

/** By `BitOperation`. */
const WORD_LOOPS: readonly WordLoop[] = [
  (result, a, b, words) => {
    for (let i = 0; i < words; i += GROUP_WORDS) {
      result[i] = a[i] & b[i];
      result[i + 1] = a[i + 1] & b[i + 1];
      result[i + 2] = a[i + 2] & b[i + 2];
      result[i + 3] = a[i + 3] & b[i + 3];
    }
  },
  (result, a, b, words) => {
    for (let i = 0; i < words; i += GROUP_WORDS) {
      result[i] = a[i] | b[i];
      result[i + 1] = a[i + 1] | b[i + 1];
      result[i + 2] = a[i + 2] | b[i + 2];
      result[i + 3] = a[i + 3] | b[i + 3];
    }
  },
  (result, a, b, words) => {
    for (let i = 0; i < words; i += GROUP_WORDS) {
      result[i] = a[i] ^ b[i];
      result[i + 1] = a[i + 1] ^ b[i + 1];
      result[i + 2] = a[i + 2] ^ b[i + 2];
      result[i + 3] = a[i + 3] ^ b[i + 3];
    }
  },
  (result, a, _b, words) => {
    for (let i = 0; i < words; i += GROUP_WORDS) {
      result[i] = a[i] ^ -1n;
      result[i + 1] = a[i + 1] ^ -1n;
      result[i + 2] = a[i + 2] ^ -1n;
      result[i + 3] = a[i + 3] ^ -1n;
    }
  },
];

/** Returns how many bytes that covered. */
function applyToWords(operation: BitOperation, ...slices: [result: Slice, a: Slice, b: Slice]): number {
  const [result, a, b] = slices.map((bytes) => wordsOf(bytes, GROUP_WORDS));
  const words = Math.min(result.length, a.length, b.length) | 0;
  WORD_LOOPS[operation](result, a, b, words);
  return words * result.BYTES_PER_ELEMENT;
}

function applyToByte(operation: BitOperation, a: number, b: number): number {
  if (operation === BitOperation.And) return a & b;
  if (operation === BitOperation.Or) return a | b;
  return operation === BitOperation.Xor ? a ^ b : ~a;
}

/** `a` may be the result so far. */
function apply(operation: BitOperation, result: Slice, a: Slice, b: Slice): void {
  const { block, start, length } = result;
  const shared = Math.min(a.length, b.length);
  for (let i = applyToWords(operation, result, a, b); i < shared; i++) {
    block.setUint8(start + i, applyToByte(operation, a.byteAt(i), b.byteAt(i)));
  }
  const longer = a.length >= b.length ? a : b;
  if (operation === BitOperation.And) block.bytes.fill(0, start + shared, start + length);
  else if (longer !== result) longer.part(shared).copyTo(block, start + shared);
}

/** `result` is zeroed and as long as the longest operand. Shorter operands count as padded with zeros. */
export function combine(operation: BitOperation, result: Slice, [first, ...others]: readonly Slice[]): void {
  if (operation === BitOperation.Not) apply(operation, result, first, first);
  else if (others.length === 0) first.copyTo(result.block, result.start);
  for (let i = 0; i < others.length; i++) apply(operation, result, i === 0 ? first : result, others[i]);
}
