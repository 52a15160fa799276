// A key and its value share one slot:
//
//   byte 0      type (3 bits), TIMED, form (2 bits), VARIANT, MARK
//   bytes 1-3   when or how often the key was used, for eviction
//   bytes 4-5   key length, or LONG_KEY
//   bytes 6-7   value length
//   8 bytes     if TIMED: heap positions of the key's deadline and of its members' earliest
//   4 bytes     if LONG_KEY: the key's real length
//   the key, then the value

import type { Block } from '../base/block';

export const HEADER_BYTES = 8;
export const TYPE_MASK = 0b111;
/** Both the flag and the number of bytes that it adds. */
export const TIMED = 8;
export const FORM_MASK = 0b11_0000;
export const VARIANT = 1 << 6;
export const MARK = 1 << 7;
export const VALUE_LENGTH_AT = 6;

const KEY_LENGTH_AT = 4;
const LONG_KEY = 0xffff;
const LONG_KEY_BYTES = 4;

/** What the value's bytes are. */
export enum Form {
  /** The content itself. */
  Inline = 0,
  /** The handle and length of a long string. */
  Blob = 1 << 4,
  /** The number of a `LargeValue`. */
  Large = 2 << 4,
}

/** No packed collection may grow past this, whatever the settings say. */
export const MAX_INLINE_BYTES = 0xffff;

export function keyStartOf(block: Block, offset: number): number {
  const start = offset + HEADER_BYTES + (block.getUint8(offset) & TIMED);
  return block.getUint16(offset + KEY_LENGTH_AT, true) === LONG_KEY ? start + LONG_KEY_BYTES : start;
}

export function keyLengthOf(block: Block, offset: number): number {
  const length = block.getUint16(offset + KEY_LENGTH_AT, true);
  return length === LONG_KEY ? block.getInt32(keyStartOf(block, offset) - LONG_KEY_BYTES, true) : length;
}

export function entryBytes(flags: number, keyLength: number, valueLength: number): number {
  return (
    HEADER_BYTES + (flags & TIMED) + (keyLength < LONG_KEY ? 0 : LONG_KEY_BYTES) + keyLength + valueLength
  );
}

/** Writes all that comes before the key, and returns where that starts. `head` is bytes 0 to 3. */
export function writeHeader(
  block: Block,
  offset: number,
  head: number,
  keyLength: number,
  valueLength: number,
): number {
  block.setInt32(offset, head, true);
  block.setInt32(offset + KEY_LENGTH_AT, Math.min(keyLength, LONG_KEY) | (valueLength << 16), true);
  if (head & TIMED) {
    block.setInt32(offset + HEADER_BYTES, 0, true);
    block.setInt32(offset + HEADER_BYTES + 4, 0, true);
  }
  const keyStart = offset + entryBytes(head, keyLength, 0) - keyLength;
  if (keyLength >= LONG_KEY) block.setInt32(keyStart - LONG_KEY_BYTES, keyLength, true);
  return keyStart;
}
