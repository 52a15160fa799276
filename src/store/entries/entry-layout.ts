// A key and its value share one slot:
//
//   byte 0      flags: four of the store's, and four whose meaning is up to the type
//   bytes 1-3   when or how often the key was used, for eviction
//   byte 4      the type's code
//   byte 5      key length, or LONG_KEY
//   bytes 6-7   value length
//   4 bytes     if TIMED or MEMBERS_TIMED: its position in the heap of keys' deadlines
//   4 bytes     if MEMBERS_TIMED: its position in the heap of members' deadlines
//   4 bytes     if LONG_KEY: the key's real length
//   the key, then the value

import { type Block, equalBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';

export const HEADER_BYTES = 8;
export const TYPE_AT = 4;
export const VALUE_LENGTH_AT = 6;
export const KEY_POSITION_AT: number = HEADER_BYTES;
export const MEMBERS_POSITION_AT: number = HEADER_BYTES + 4;

/** For a running snapshot. */
export const MARK = 1 << 0;
/** The value may refer to other slots; see `ValueType.visitSlots`. */
export const OWNS_SLOTS = 1 << 1;
/** These two exclude each other, and each is also the number of bytes that it adds. */
export const TIMED = 4;
export const MEMBERS_TIMED = 8;
export const POSITIONS_MASK: number = TIMED | MEMBERS_TIMED;
export const FIRST_TYPE_FLAG = 1 << 4;
export const VALUE_FLAGS_MASK: number = 0xf0 | OWNS_SLOTS;
export const ACCESS_SHIFT = 8;

export const MAX_INLINE_BYTES = 0xffff;

export const OTHER_KEY = -1;

const KEY_LENGTH_AT = 5;
const LONG_KEY = 0xff;
const LONG_KEY_BYTES = 4;

export function keyStartOf(block: Block, offset: number): number {
  const start = offset + HEADER_BYTES + (block.getUint8(offset) & POSITIONS_MASK);
  return block.getUint8(offset + KEY_LENGTH_AT) === LONG_KEY ? start + LONG_KEY_BYTES : start;
}

export function keyLengthOf(block: Block, offset: number): number {
  const length = block.getUint8(offset + KEY_LENGTH_AT);
  return length === LONG_KEY ? block.getInt32(keyStartOf(block, offset) - LONG_KEY_BYTES, true) : length;
}

/** Where the entry's key ends if it is this one, and otherwise OTHER_KEY. */
export function endOfKey(block: Block, offset: number, key: Slice): number {
  const { length } = key;
  if (length >= LONG_KEY) return endOfLongKey(block, offset, key);
  const start = offset + HEADER_BYTES + (block.getUint8(offset) & POSITIONS_MASK);
  const isSame =
    block.getUint8(offset + KEY_LENGTH_AT) === length &&
    equalBytes(key.block, key.start, block, start, length);
  return isSame ? start + length : OTHER_KEY;
}

function endOfLongKey(block: Block, offset: number, key: Slice): number {
  const start = keyStartOf(block, offset);
  return key.equalsAt(block, start, keyLengthOf(block, offset)) ? start + key.length : OTHER_KEY;
}

/** Where the value starts, from the start of the slot. */
export function valueOffsetFor(flags: number, keyLength: number): number {
  return HEADER_BYTES + (flags & POSITIONS_MASK) + (keyLength < LONG_KEY ? 0 : LONG_KEY_BYTES) + keyLength;
}

/** Writes all that comes before the key, and returns where the value starts. `head` is bytes 0 to 3. */
export function writeHeader(
  block: Block,
  offset: number,
  head: number,
  typeCode: number,
  keyLength: number,
  valueLength: number,
): number {
  block.setInt32(offset, head, true);
  block.setInt32(
    offset + TYPE_AT,
    typeCode | (Math.min(keyLength, LONG_KEY) << 8) | (valueLength << 16),
    true,
  );
  if (head & POSITIONS_MASK) block.setInt32(offset + KEY_POSITION_AT, 0, true);
  if (head & MEMBERS_TIMED) block.setInt32(offset + MEMBERS_POSITION_AT, 0, true);
  const valueStart = offset + valueOffsetFor(head, keyLength);
  if (keyLength >= LONG_KEY) block.setInt32(valueStart - keyLength - LONG_KEY_BYTES, keyLength, true);
  return valueStart;
}
