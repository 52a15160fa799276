// Which of a cluster's slots a key is in: CRC-16/XMODEM of the key, or of its hash tag.

import type { Block } from './bytes/block';
import type { Slice } from './bytes/slice';

export const SLOT_COUNT = 16_384;

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const POLYNOMIAL = 0x1021;
const TOP_BIT = 0x8000;
const WORD_BYTES = 4;
const LOW_BITS = 0x01010101;
const HIGH_BITS = LOW_BITS << 7;
const FOUND_BRACE = -1;

/**
 * At `256 * n + byte`, the checksum of the byte with n zeros behind it, so that a step can take a whole word. It is
 * filled on first use, and is a constant so that V8 compiles its address in.
 */
const CHECKSUMS = new Uint16Array(WORD_BYTES * 256);

function fillChecksums(): void {
  for (let i = 0; i < CHECKSUMS.length; i++) {
    let crc = i < 256 ? i << 8 : CHECKSUMS[i - 256];
    for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & TOP_BIT ? POLYNOMIAL : 0);
    CHECKSUMS[i] = crc;
  }
}

function hasByte(word: number, byte: number): boolean {
  const differences = word ^ Math.imul(byte, LOW_BITS);
  return ((differences - LOW_BITS) & ~differences & HIGH_BITS) !== 0;
}

/** FOUND_BRACE if there is an opening brace, and `stopsAtBrace`: looking for it in the same pass costs least. */
export function crc16(block: Block, start: number, end: number, stopsAtBrace = false): number {
  if (CHECKSUMS[1] === 0) fillChecksums();
  let crc = 0;
  let at = start;
  for (; at + WORD_BYTES <= end; at += WORD_BYTES) {
    const word = block.getInt32(at);
    if (hasByte(word, OPEN_BRACE) && stopsAtBrace) return FOUND_BRACE;
    const mixed = word ^ (crc << 16);
    crc =
      CHECKSUMS[768 + (mixed >>> 24)] ^
      CHECKSUMS[512 + ((mixed >>> 16) & 0xff)] ^
      CHECKSUMS[256 + ((mixed >>> 8) & 0xff)] ^
      CHECKSUMS[mixed & 0xff];
  }
  for (; at < end; at++) {
    const byte = block.getUint8(at);
    if (byte === OPEN_BRACE && stopsAtBrace) return FOUND_BRACE;
    crc = ((crc << 8) & 0xffff) ^ CHECKSUMS[(crc >>> 8) ^ byte];
  }
  return crc;
}

/** `end` if the byte is not there. */
function find(byte: number, block: Block, start: number, end: number): number {
  let at = start;
  while (at + WORD_BYTES <= end && !hasByte(block.getInt32(at), byte)) at += WORD_BYTES;
  while (at < end && block.getUint8(at) !== byte) at++;
  return at;
}

/** The hash tag is what is between the first braces, if anything is. */
function checksumWithBrace(block: Block, start: number, end: number): number {
  const tagStart = find(OPEN_BRACE, block, start, end) + 1;
  const tagEnd = find(CLOSE_BRACE, block, tagStart, end);
  return tagEnd < end && tagEnd > tagStart ? crc16(block, tagStart, tagEnd) : crc16(block, start, end);
}

export function slotAt(block: Block, start: number, end: number): number {
  const crc = crc16(block, start, end, true);
  return (crc === FOUND_BRACE ? checksumWithBrace(block, start, end) : crc) & (SLOT_COUNT - 1);
}

export function slotOf({ block, start, length }: Slice): number {
  return slotAt(block, start, start + length);
}
