import type { Slice } from '../../base/bytes/slice';

export const SLOT_COUNT = 16_384;

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
/** CRC-16/XMODEM. */
const POLYNOMIAL = 0x1021;
const TOP_BIT = 0x8000;

function indexOf(bytes: Slice, byte: number, from: number): number {
  for (let i = from; i < bytes.length; i++) if (bytes.byteAt(i) === byte) return i;
  return -1;
}

/** What is between the first braces, if anything is; otherwise the whole key. */
function hashTagOf(key: Slice): Slice {
  const open = indexOf(key, OPEN_BRACE, 0);
  const close = open < 0 ? -1 : indexOf(key, CLOSE_BRACE, open);
  return close > open + 1 ? key.part(open + 1, close - open - 1) : key;
}

export function slotOf(key: Slice): number {
  const tag = hashTagOf(key);
  let crc = 0;
  for (let i = 0; i < tag.length; i++) {
    crc ^= tag.byteAt(i) << 8;
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & TOP_BIT ? POLYNOMIAL : 0);
  }
  return crc & (SLOT_COUNT - 1);
}

/** The slot of every key that a glob can match, if they all have the same. */
export function slotOfPattern(pattern: Slice): number | undefined {
  const tag = hashTagOf(pattern);
  const decisive = pattern.part(0, tag.start - pattern.start + tag.length);
  return /[*?[\\]/.test(decisive.toString()) ? undefined : slotOf(pattern);
}
