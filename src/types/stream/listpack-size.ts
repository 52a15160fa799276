// How many bytes Redis would spend on an entry. Nodes here are smaller than its listpacks, but they are closed
// by its measure, so that approximate trimming removes the same entries on both servers.

import { varintBytes } from '../../base/bytes/varint';
import type { Int64 } from '../../base/numbers/int64';
import { addWrapping, type StreamId } from './id';

const FRAME_BYTES = 7;
/** The elements of every entry besides its fields and values: flags and the two halves of the ID. */
const FIXED_ELEMENTS = 3;
const TINY_INTEGER_BYTES = 2;

export function integerBytes(value: Int64): number {
  return typeof value === 'number' && value >= 0 && value < 2 ** 7
    ? TINY_INTEGER_BYTES
    : wideIntegerBytes(value);
}

function wideIntegerBytes(value: Int64): number {
  if (typeof value === 'bigint') return 10;
  const magnitude = value < 0 ? -value - 1 : value;
  if (magnitude < 2 ** 12) return 3;
  if (magnitude < 2 ** 15) return 4;
  if (magnitude < 2 ** 23) return 5;
  return magnitude < 2 ** 31 ? 6 : 10;
}

/** For a word of this length, and the integer that it spells, if any. */
export function wordBytes(length: number, integer: Int64 | undefined): number {
  if (integer !== undefined) return integerBytes(integer);
  const bytes = length + (length < 2 ** 6 ? 1 : length < 2 ** 12 ? 2 : 5);
  return bytes + varintBytes(bytes);
}

/** A node with no entries yet, without its fields' names and its two counters. */
export function headBytes(pairs: number): number {
  return FRAME_BYTES + integerBytes(pairs) + TINY_INTEGER_BYTES;
}

/** An entry without its ID, fields and values. */
export function frameBytes(pairs: number, hasOwnFields: boolean): number {
  if (!hasOwnFields) return TINY_INTEGER_BYTES + integerBytes(FIXED_ELEMENTS + pairs);
  return TINY_INTEGER_BYTES + integerBytes(pairs) + integerBytes(FIXED_ELEMENTS + 2 * pairs + 1);
}

/** An ID that is too far from its node's for numbers to tell the difference exactly. */
export function wideIdBytes(id: StreamId, nodeId: StreamId): number {
  return (
    integerBytes(addWrapping(id.ms, -nodeId.ms)) + integerBytes(addWrapping(id.sequence, -nodeId.sequence))
  );
}
