// One entry in a node:
//
//   its size;
//   its head: flags, below the milliseconds since the node's first ID;
//   its sequence number, which counts from that ID's within the same millisecond; or if WideId, all 16 bytes of the ID;
//   the number of fields, if OwnFields;
//   each value, after its field's name if OwnFields;
//   its size again, for reading backward.
//
// A size is one byte, or LONG with four more on its inner side. Other numbers take seven bits a byte. A value starts
// with twice its length, unless it spells a natural number n: then it is just 2n + 1.

import type { Block } from '../../base/bytes/block';
import { writeVarint } from '../../base/bytes/varint';
import { INT32_MAX } from '../../base/numbers/int64';

export enum EntryFlag {
  Deleted = 1 << 0,
  OwnFields = 1 << 1,
  WideId = 1 << 2,
}

/** What one millisecond adds to a head. */
export const MS_WEIGHT = 8;
/** With this many since the node's first ID, a head would not be a safe number. */
export const WIDE_MS: number = 2 ** 53 / MS_WEIGHT;
/** The base of the seven-bit digits, and the bit that says another follows. */
export const DIGIT_RANGE = 0x80;

const LONG = 0xff;
const LONG_SIZE_BYTES = 5;
/** A head and a wide ID, which is more than any head and sequence number. */
const MAX_ID_BYTES = 17;

/** Like `writeVarint`, for any safe natural number. */
export function writeNatural(block: Block, at: number, value: number): number {
  if (value <= INT32_MAX) return writeVarint(block, at, value | 0);
  block.setUint8(at, value | DIGIT_RANGE);
  return writeNatural(block, at + 1, Math.floor(value / DIGIT_RANGE));
}

/** The room for an entry with at most this many bytes of fields and values. That decides the form of its sizes. */
export function roomForEntry(maxPairBytes: number): number {
  const bytes = MAX_ID_BYTES + maxPairBytes;
  return bytes + 2 < LONG ? bytes + 2 : bytes + 2 * LONG_SIZE_BYTES;
}

/** The bytes of each size of an entry that was given this room. */
export function sizeBytes(room: number): number {
  return room < LONG ? 1 : LONG_SIZE_BYTES;
}

/** For an entry that was given this room, and whose last value ends at `valuesEnd`. Returns its size. */
export function writeSizes(block: Block, entry: number, valuesEnd: number, room: number): number {
  const bytes = valuesEnd + sizeBytes(room) - entry;
  const mark = room < LONG ? bytes : LONG;
  block.setUint8(entry, mark);
  block.setUint8(entry + bytes - 1, mark);
  if (room >= LONG) {
    block.setInt32(entry + 1, bytes, true);
    block.setInt32(valuesEnd, bytes, true);
  }
  return bytes;
}

export function headOf(block: Block, entry: number): number {
  return block.getUint8(entry) < LONG ? entry + 1 : entry + LONG_SIZE_BYTES;
}

export function entryAfter(block: Block, entry: number): number {
  const size = block.getUint8(entry);
  return entry + (size < LONG ? size : block.getInt32(entry + 1, true));
}

/** The entry that ends here. */
export function entryBefore(block: Block, end: number): number {
  const size = block.getUint8(end - 1);
  return end - (size < LONG ? size : block.getInt32(end - LONG_SIZE_BYTES, true));
}

export function isDeleted(block: Block, entry: number): boolean {
  return (block.getUint8(headOf(block, entry)) & EntryFlag.Deleted) !== 0;
}

export function markDeleted(block: Block, entry: number): void {
  const head = headOf(block, entry);
  block.setUint8(head, block.getUint8(head) | EntryFlag.Deleted);
}
