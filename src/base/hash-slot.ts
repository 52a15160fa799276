// Which of a cluster's slots a key is in: CRC-16/XMODEM of the key, or of its hash tag.

import type { Block } from './bytes/block';
import type { Slice } from './bytes/slice';
import { once } from './once';

export const SLOT_COUNT = 16_384;

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const POLYNOMIAL = 0x1021;
const TOP_BIT = 0x8000;
const WORD_BYTES = 4;
const LOW_BITS = 0x01010101;
const HIGH_BITS = 0x80808080;

/** At `256 * n + byte`, the checksum of the byte with n zeros behind it, so that a step can take a whole word. */
const checksums = once(() => {
  const table = new Uint16Array(WORD_BYTES * 256);
  for (let i = 0; i < table.length; i++) {
    let crc = i < 256 ? i << 8 : table[i - 256];
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & TOP_BIT ? POLYNOMIAL : 0);
    table[i] = crc;
  }
  return table;
});

export function crc16(block: Block, start: number, end: number): number {
  const table = checksums();
  let crc = 0;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) {
    const word = block.getInt32(at) ^ (crc << 16);
    crc =
      table[768 + (word >>> 24)] ^
      table[512 + ((word >>> 16) & 0xff)] ^
      table[256 + ((word >>> 8) & 0xff)] ^
      table[word & 0xff];
  }
  for (; at < end; at++) crc = ((crc << 8) & 0xffff) ^ table[(crc >>> 8) ^ block.getUint8(at)];
  return crc;
}

/** `end` if the byte is not there. */
function find(byte: number, block: Block, start: number, end: number): number {
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) {
    const differences = block.getInt32(at, true) ^ Math.imul(byte, LOW_BITS);
    const hasZeroByte = (differences - LOW_BITS) & ~differences & HIGH_BITS;
    if (hasZeroByte) break;
  }
  while (at < end && block.getUint8(at) !== byte) at++;
  return at;
}

/** The hash tag is what is between the first braces, if anything is. */
export function slotAt(block: Block, start: number, end: number): number {
  const tagStart = find(OPEN_BRACE, block, start, end) + 1;
  const tagEnd = tagStart < end ? find(CLOSE_BRACE, block, tagStart, end) : end;
  const isTagged = tagEnd < end && tagEnd > tagStart;
  return crc16(block, isTagged ? tagStart : start, isTagged ? tagEnd : end) & (SLOT_COUNT - 1);
}

export function slotOf({ block, start, length }: Slice): number {
  return slotAt(block, start, start + length);
}
