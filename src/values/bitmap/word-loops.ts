// BITOP's inner loops. They are spelled out because V8 neither unrolls a loop nor keeps a bigint in a register
// across a call to an unknown function, and because a round's own checks cost as much as two words' work.

import { bounded } from './words';

export const GROUP_WORDS = 16;

type WordLoop = (result: BigInt64Array, a: BigInt64Array, b: BigInt64Array, from: number, to: number) => void;

/** By `BitOperation`. */
export const WORD_LOOPS: readonly WordLoop[] = [
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] & b[i];
      result[i + 1] = a[i + 1] & b[i + 1];
      result[i + 2] = a[i + 2] & b[i + 2];
      result[i + 3] = a[i + 3] & b[i + 3];
      result[i + 4] = a[i + 4] & b[i + 4];
      result[i + 5] = a[i + 5] & b[i + 5];
      result[i + 6] = a[i + 6] & b[i + 6];
      result[i + 7] = a[i + 7] & b[i + 7];
      result[i + 8] = a[i + 8] & b[i + 8];
      result[i + 9] = a[i + 9] & b[i + 9];
      result[i + 10] = a[i + 10] & b[i + 10];
      result[i + 11] = a[i + 11] & b[i + 11];
      result[i + 12] = a[i + 12] & b[i + 12];
      result[i + 13] = a[i + 13] & b[i + 13];
      result[i + 14] = a[i + 14] & b[i + 14];
      result[i + 15] = a[i + 15] & b[i + 15];
    }
  },
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] | b[i];
      result[i + 1] = a[i + 1] | b[i + 1];
      result[i + 2] = a[i + 2] | b[i + 2];
      result[i + 3] = a[i + 3] | b[i + 3];
      result[i + 4] = a[i + 4] | b[i + 4];
      result[i + 5] = a[i + 5] | b[i + 5];
      result[i + 6] = a[i + 6] | b[i + 6];
      result[i + 7] = a[i + 7] | b[i + 7];
      result[i + 8] = a[i + 8] | b[i + 8];
      result[i + 9] = a[i + 9] | b[i + 9];
      result[i + 10] = a[i + 10] | b[i + 10];
      result[i + 11] = a[i + 11] | b[i + 11];
      result[i + 12] = a[i + 12] | b[i + 12];
      result[i + 13] = a[i + 13] | b[i + 13];
      result[i + 14] = a[i + 14] | b[i + 14];
      result[i + 15] = a[i + 15] | b[i + 15];
    }
  },
  (result, a, b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] ^ b[i];
      result[i + 1] = a[i + 1] ^ b[i + 1];
      result[i + 2] = a[i + 2] ^ b[i + 2];
      result[i + 3] = a[i + 3] ^ b[i + 3];
      result[i + 4] = a[i + 4] ^ b[i + 4];
      result[i + 5] = a[i + 5] ^ b[i + 5];
      result[i + 6] = a[i + 6] ^ b[i + 6];
      result[i + 7] = a[i + 7] ^ b[i + 7];
      result[i + 8] = a[i + 8] ^ b[i + 8];
      result[i + 9] = a[i + 9] ^ b[i + 9];
      result[i + 10] = a[i + 10] ^ b[i + 10];
      result[i + 11] = a[i + 11] ^ b[i + 11];
      result[i + 12] = a[i + 12] ^ b[i + 12];
      result[i + 13] = a[i + 13] ^ b[i + 13];
      result[i + 14] = a[i + 14] ^ b[i + 14];
      result[i + 15] = a[i + 15] ^ b[i + 15];
    }
  },
  (result, a, _b, from, to) => {
    for (let i = bounded(from), end = bounded(to); i < end; i += GROUP_WORDS) {
      result[i] = a[i] ^ -1n;
      result[i + 1] = a[i + 1] ^ -1n;
      result[i + 2] = a[i + 2] ^ -1n;
      result[i + 3] = a[i + 3] ^ -1n;
      result[i + 4] = a[i + 4] ^ -1n;
      result[i + 5] = a[i + 5] ^ -1n;
      result[i + 6] = a[i + 6] ^ -1n;
      result[i + 7] = a[i + 7] ^ -1n;
      result[i + 8] = a[i + 8] ^ -1n;
      result[i + 9] = a[i + 9] ^ -1n;
      result[i + 10] = a[i + 10] ^ -1n;
      result[i + 11] = a[i + 11] ^ -1n;
      result[i + 12] = a[i + 12] ^ -1n;
      result[i + 13] = a[i + 13] ^ -1n;
      result[i + 14] = a[i + 14] ^ -1n;
      result[i + 15] = a[i + 15] ^ -1n;
    }
  },
];
