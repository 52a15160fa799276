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
import { varintBytes, writeVarint } from '../../base/bytes/varint';
import { INT32_MAX } from '../../base/numbers/int64';

export enum EntryFlag {
  Deleted = 1 << 0,
  OwnFields = 1 << 1,
  WideId = 1 << 2,
}

/** What one millisecond adds to a head. */
export const MS_WEIGHT = 8;
/** The base of the seven-bit digits, and the bit that says another follows. */
export const DIGIT_RANGE = 0x80;

const LONG = 0xff;
const LONG_SIZE_BYTES = 5;

/** Like `varintBytes`, for any safe natural number. */
export function naturalBytes(value: number): number {
  return value <= INT32_MAX ? varintBytes(value | 0) : 1 + naturalBytes(Math.floor(value / DIGIT_RANGE));
}

export function writeNatural(block: Block, at: number, value: number): number {
  if (value <= INT32_MAX) return writeVarint(block, at, value | 0);
  block.setUint8(at, value | DIGIT_RANGE);
  return writeNatural(block, at + 1, Math.floor(value / DIGIT_RANGE));
}

/** The size of an entry with this many bytes between its two sizes. */
export function entryBytes(innerBytes: number): number {
  return innerBytes + 2 < LONG ? innerBytes + 2 : innerBytes + 2 * LONG_SIZE_BYTES;
}

/** Writes both sizes, and returns where the head goes. */
export function writeSizes(block: Block, entry: number, bytes: number): number {
  block.setUint8(entry, Math.min(bytes, LONG));
  block.setUint8(entry + bytes - 1, Math.min(bytes, LONG));
  if (bytes < LONG) return entry + 1;
  block.setInt32(entry + 1, bytes, true);
  block.setInt32(entry + bytes - LONG_SIZE_BYTES, bytes, true);
  return entry + LONG_SIZE_BYTES;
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
