// Bytes behind their length: the unit that packed collections and member records are made of.

import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { readVarint, varintBytes, writeVarint } from '../../base/bytes/varint';

/** The room that `length` bytes take with their length in front. */
export function sizedBytes(length: number): number {
  return varintBytes(length) + length;
}

export function readSized(block: Block, at: number): Slice {
  const length = readVarint(block, at);
  return new Slice(block, at + varintBytes(length), length);
}

/** Returns the offset after it. */
export function skipSized(block: Block, at: number): number {
  return at + sizedBytes(readVarint(block, at));
}

export function sizedEquals(block: Block, at: number, bytes: Slice): boolean {
  const length = readVarint(block, at);
  return bytes.equalsAt(block, at + varintBytes(length), length);
}

/** Returns the offset after it. */
export function writeSized(block: Block, at: number, bytes: Slice): number {
  const start = writeVarint(block, at, bytes.length);
  bytes.copyTo(block, start);
  return start + bytes.length;
}
