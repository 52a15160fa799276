// BITOP's inner loops. They are spelled out because V8 neither unrolls a loop nor keeps a bigint in a register
// across a call to an unknown function.

import type { BitOperation } from './operations';
import { bounded } from './words';

export const GROUP_WORDS = 4;

/** Those that take one pass over two operands. NOT ignores the second. */
export type PairOperation = Exclude<BitOperation, BitOperation.Diff1 | BitOperation.AndOr | BitOperation.One>;

type WordLoop = (result: BigInt64Array, a: BigInt64Array, b: BigInt64Array, from: number, to: number) => void;

/** By `BitOperation`. */
export const WORD_LOOPS: readonly WordLoop[] = [
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] & b[i];
      result[i + 1] = a[i + 1] & b[i + 1];
      result[i + 2] = a[i + 2] & b[i + 2];
      result[i + 3] = a[i + 3] & b[i + 3];
    }
  },
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] | b[i];
      result[i + 1] = a[i + 1] | b[i + 1];
      result[i + 2] = a[i + 2] | b[i + 2];
      result[i + 3] = a[i + 3] | b[i + 3];
    }
  },
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] ^ b[i];
      result[i + 1] = a[i + 1] ^ b[i + 1];
      result[i + 2] = a[i + 2] ^ b[i + 2];
      result[i + 3] = a[i + 3] ^ b[i + 3];
    }
  },
  (result, a, _b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] ^ -1n;
      result[i + 1] = a[i + 1] ^ -1n;
      result[i + 2] = a[i + 2] ^ -1n;
      result[i + 3] = a[i + 3] ^ -1n;
    }
  },
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] & (b[i] ^ -1n);
      result[i + 1] = a[i + 1] & (b[i + 1] ^ -1n);
      result[i + 2] = a[i + 2] & (b[i + 2] ^ -1n);
      result[i + 3] = a[i + 3] & (b[i + 3] ^ -1n);
    }
  },
];
