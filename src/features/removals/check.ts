import type { Slice } from '../../base/bytes/slice';

const WORD_BYTES = 4;
/** Odd, so that multiplying loses nothing. */
const MULTIPLIER = 0x1e3779b1;

/** A quick hash of a key and its database, which tells apart keys whose keyed hashes are equal. */
export function checkOf(db: number, { block, start, length }: Slice): number {
  const end = start + length;
  let check = Math.imul(db, MULTIPLIER) ^ length;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES)
    check = Math.imul(check ^ block.getInt32(at, true), MULTIPLIER);
  for (; at < end; at++) check = Math.imul(check ^ block.getUint8(at), MULTIPLIER);
  return check;
}
