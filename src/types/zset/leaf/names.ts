// A name in a leaf. A long one lies in a slot of its own, so that leaves stay cheap to shift whatever they hold.
// In its place is a stub: the slot's handle, the length and the hash.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';

export const MAX_SHORT_NAME_BYTES = 64;
export const TAG_SHIFT = 24;
export const TAG_COUNT = 256;

export const STUB_HASH_AT = 8;
const STUB_LENGTH_AT = 4;
const STUB_BYTES = 12;
/** The low seven bits of a length byte say how many bytes the name takes in the leaf. */
export const STORED_BYTES_MASK = 0x7f;
/** The length byte of a stub. */
export const LONG: number = 0x80 | STUB_BYTES;

/** The top byte, so that the order of tags is that of a `HashIndex`'s scan. */
export function tagOf(hash: number): number {
  return hash >>> TAG_SHIFT;
}

export function lengthByteOf(length: number): number {
  return length > MAX_SHORT_NAME_BYTES ? LONG : length;
}

export function storedBytesOf(length: number): number {
  return length > MAX_SHORT_NAME_BYTES ? STUB_BYTES : length;
}

/** The slot that a long name needs, with its bytes; NULL for a short one. */
export function setAside(memory: Memory, name: Slice): Handle {
  if (name.length <= MAX_SHORT_NAME_BYTES) return NULL;
  const slot = memory.allocate(name.length);
  name.copyTo(memory.block(slot), offsetOf(slot));
  return slot;
}

export function writeStub(block: Block, at: number, slot: Handle, length: number, hash: number): void {
  block.setInt32(at, slot, true);
  block.setInt32(at + STUB_LENGTH_AT, length, true);
  block.setInt32(at + STUB_HASH_AT, hash, true);
}

/** The slice knows its hash. */
export function followStub(memory: Memory, block: Block, at: number): Slice {
  const slot = block.getInt32(at, true);
  const name = new Slice(memory.block(slot), offsetOf(slot), block.getInt32(at + STUB_LENGTH_AT, true));
  name.hash = block.getInt32(at + STUB_HASH_AT, true);
  return name;
}
