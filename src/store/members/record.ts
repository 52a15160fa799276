// One member in a bucket: a byte for the length of its name, one for that of its value, then the name and the value.
//
// A long name or value lies in a slot of its own, so records stay short whatever they hold. In its place is a stub:
// the slot's handle and the length, and for a name also its hash, so that a search need not follow every stub.

import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';
import { type SlotVisitor, visitHandleAt } from '../entries/slots';
import type { Storage } from '../entries/storage';

export const RECORD_HEADER_BYTES = 2;
/** As a length, it stands for a stub. */
export const LONG = 0xff;
export const MAX_RECORD_BYTES: number = RECORD_HEADER_BYTES + 2 * (LONG - 1);

const STUB_LENGTH_AT = 4;
const STUB_HASH_AT = 8;
const VALUE_STUB_BYTES = 8;
const NAME_STUB_BYTES = 12;

export function nameBytes(length: number): number {
  return length < LONG ? length : NAME_STUB_BYTES;
}

export function valueBytes(length: number): number {
  return length < LONG ? length : VALUE_STUB_BYTES;
}

export function recordBytes(nameLength: number, valueLength: number): number {
  return RECORD_HEADER_BYTES + nameBytes(nameLength) + valueBytes(valueLength);
}

export function recordEnd(block: Block, at: number): number {
  const lengths = block.getUint16(at, true);
  return at + recordBytes(lengths & LONG, lengths >>> 8);
}

export function valueStartOf(block: Block, at: number): number {
  return at + RECORD_HEADER_BYTES + nameBytes(block.getUint8(at));
}

function sliceAt(memory: Memory, block: Block, start: number, length: number): Slice {
  if (length < LONG) return new Slice(block, start, length);
  const handle = block.getInt32(start, true);
  return new Slice(memory.block(handle), offsetOf(handle), block.getInt32(start + STUB_LENGTH_AT, true));
}

export function nameAt(memory: Memory, block: Block, at: number): Slice {
  return sliceAt(memory, block, at + RECORD_HEADER_BYTES, block.getUint8(at));
}

export function valueAt(memory: Memory, block: Block, at: number): Slice {
  return sliceAt(memory, block, valueStartOf(block, at), block.getUint8(at + 1));
}

export function hashOf({ hasher }: Storage, block: Block, at: number): number {
  const length = block.getUint8(at);
  const start = at + RECORD_HEADER_BYTES;
  return length < LONG ? hasher.at(block, start, length) : block.getInt32(start + STUB_HASH_AT, true);
}

/** The slot that a long name or value needs, with its bytes; NULL for a short one. */
export function setAside(memory: Memory, bytes: Slice): Handle {
  if (bytes.length < LONG) return NULL;
  const handle = memory.allocate(bytes.length);
  bytes.copyTo(memory.block(handle), offsetOf(handle));
  return handle;
}

function writeStub(block: Block, start: number, handle: Handle, length: number): void {
  block.setInt32(start, handle, true);
  block.setInt32(start + STUB_LENGTH_AT, length, true);
}

/** `aside` is what `setAside` gave. */
export function writeName({ hasher }: Storage, block: Block, at: number, name: Slice, aside: Handle): void {
  const start = at + RECORD_HEADER_BYTES;
  block.setUint8(at, Math.min(name.length, LONG));
  if (aside === NULL) return name.copyTo(block, start);
  writeStub(block, start, aside, name.length);
  block.setInt32(start + STUB_HASH_AT, hasher.of(name), true);
}

/** The name must be in place. */
export function writeValue(block: Block, at: number, value: Slice, aside: Handle): void {
  block.setUint8(at + 1, Math.min(value.length, LONG));
  if (aside === NULL) value.copyTo(block, valueStartOf(block, at));
  else writeStub(block, valueStartOf(block, at), aside, value.length);
}

export function visitStubs(block: Block, at: number, visit: SlotVisitor): void {
  if (block.getUint8(at) === LONG) visitHandleAt(block, at + RECORD_HEADER_BYTES, visit);
  if (block.getUint8(at + 1) === LONG) visitHandleAt(block, valueStartOf(block, at), visit);
}

/** The slot of a long name; NULL for a short one. */
export function nameSlotOf(block: Block, at: number): Handle {
  return block.getUint8(at) === LONG ? block.getInt32(at + RECORD_HEADER_BYTES, true) : NULL;
}

export function valueSlotOf(block: Block, at: number): Handle {
  return block.getUint8(at + 1) === LONG ? block.getInt32(valueStartOf(block, at), true) : NULL;
}
