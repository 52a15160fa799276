// A HyperLogLog is a string in Redis's format, so that values move between the two:
//
//   "HYLL", an encoding byte, 3 unused bytes, the cached count in 8 bytes (its top bit set when stale), registers

import { ReplyError } from '../../base/errors';

/** "HYLL", read as a big-endian word. */
export const MAGIC = 0x48594c4c;
export const ENCODING_AT = 4;
export const CACHE_AT = 8;
export const HEADER_BYTES = 16;

export enum Encoding {
  Dense,
  Sparse,
}

/** The low bits of an element's hash choose its register, and the rest give its rank. */
export const INDEX_BITS = 14;
export const RANK_BITS: number = 64 - INDEX_BITS;
export const REGISTERS: number = 1 << INDEX_BITS;
export const REGISTER_BITS = 6;
export const DENSE_BYTES: number = HEADER_BYTES + (REGISTERS * REGISTER_BITS) / 8;

export const CORRUPTED: ReplyError = new ReplyError('INVALIDOBJ Corrupted HLL object detected');
