// How many bytes Redis would spend on an entry. Nodes here are smaller than its listpacks, but they are closed
// by its measure, so that approximate trimming removes the same entries on both servers.

import type { Slice } from '../../base/bytes/slice';
import { varintBytes } from '../../base/bytes/varint';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { addWrapping, type StreamId } from './id';

const FRAME_BYTES = 7;
/** The elements of every entry besides its fields and values: flags and the two halves of the ID. */
const FIXED_ELEMENTS = 3;

export function integerBytes(value: Int64): number {
  if (typeof value === 'bigint') return 10;
  if (value >= 0 && value < 2 ** 7) return 2;
  const magnitude = value < 0 ? -value - 1 : value;
  if (magnitude < 2 ** 12) return 3;
  if (magnitude < 2 ** 15) return 4;
  if (magnitude < 2 ** 23) return 5;
  return magnitude < 2 ** 31 ? 6 : 10;
}

function elementBytes(word: Slice): number {
  const integer = parseInt64(word);
  if (integer !== undefined) return integerBytes(integer);
  const { length } = word;
  const bytes = length + (length < 2 ** 6 ? 1 : length < 2 ** 12 ? 2 : 5);
  return bytes + varintBytes(bytes);
}

/** A node with no entries yet, without its two counters. */
export function listpackHeadBytes(words: readonly Slice[]): number {
  let bytes = FRAME_BYTES + integerBytes(words.length / 2) + integerBytes(0);
  for (let i = 0; i < words.length; i += 2) bytes += elementBytes(words[i]);
  return bytes;
}

export function listpackEntryBytes(
  id: StreamId,
  nodeId: StreamId,
  words: readonly Slice[],
  hasOwnFields: boolean,
): number {
  const pairs = words.length / 2;
  let bytes =
    integerBytes(0) +
    integerBytes(addWrapping(id.ms, -nodeId.ms)) +
    integerBytes(addWrapping(id.sequence, -nodeId.sequence)) +
    (hasOwnFields ? integerBytes(pairs) : 0) +
    integerBytes(FIXED_ELEMENTS + (hasOwnFields ? words.length + 1 : pairs));
  const stride = hasOwnFields ? 1 : 2;
  for (let i = stride - 1; i < words.length; i += stride) bytes += elementBytes(words[i]);
  return bytes;
}
