// What stands in the text for a large value: the value's own first byte, the number of its part, and a byte that ends
// no JSON. A large string's part is its text, and that of an array or object is the head of a `Tree`.
//
// Whatever holds a large value is large too, so a reference is only ever the root or the value of a leaf's item.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import type { PartId } from './parts';

export const REFERENCE_BYTES = 6;
const MARK = 0x01;

export function referenceTo(id: PartId, firstByte: number): Slice {
  const reference = Slice.of(Buffer.allocUnsafe(REFERENCE_BYTES));
  reference.block.setUint8(0, firstByte);
  reference.block.setInt32(1, id, true);
  reference.block.setUint8(REFERENCE_BYTES - 1, MARK);
  return reference;
}

// These take the end of a value.

export function isReference(block: Block, end: number): boolean {
  return block.getUint8(end - 1) === MARK;
}

export function referredPart(block: Block, end: number): PartId {
  return block.getInt32(end - REFERENCE_BYTES + 1, true);
}

export function referredFirstByte(block: Block, end: number): number {
  return block.getUint8(end - REFERENCE_BYTES);
}
