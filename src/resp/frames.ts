// Frames for a long run of stored elements, written with no checks into room that `ReplyWriter.reserve` has made.
// Each function returns the offset after its frame, and may leave stray bytes beyond that.

import type { Block } from '../base/bytes/block';
import { DOUBLE_ROOM_BYTES, writeDouble } from '../base/numbers/double-text';
import { writeInt64 } from '../base/numbers/int64';
import { Marker, type Protocol } from './writer';

const CRLF = 0x0a0d;
const CRLF_BYTES = 2;
const ZERO = 0x30;
const WORD_BYTES = 4;
/** With a count of one digit. */
const HEADER_BYTES = 4;

/** The room that a frame needs beyond its content. */
export const FRAME_ROOM_BYTES: number = HEADER_BYTES + 1 + WORD_BYTES;
export const DOUBLE_FRAME_ROOM_BYTES: number = FRAME_ROOM_BYTES + DOUBLE_ROOM_BYTES;

/** For a count below 100. */
export function writeShortHeader(block: Block, at: number, marker: Marker, count: number): number {
  if (count < 10) {
    block.setInt32(at, marker | ((ZERO + count) << 8) | (CRLF << 16), true);
    return at + HEADER_BYTES;
  }
  const tens = (count / 10) | 0;
  block.setUint8(at, marker);
  block.setInt32(at + 1, (ZERO + tens) | ((ZERO + count - tens * 10) << 8) | (CRLF << 16), true);
  return at + HEADER_BYTES + 1;
}

/** For fewer than 100 bytes in an arena: it copies whole words, so it may read three bytes past them. */
export function writeShortBulk(
  block: Block,
  at: number,
  source: Block,
  from: number,
  length: number,
): number {
  const start = writeShortHeader(block, at, Marker.Bulk, length);
  for (let i = 0; i < length; i += WORD_BYTES)
    block.setInt32(start + i, source.getInt32(from + i, true), true);
  block.setUint16(start + length, CRLF, true);
  return start + length + CRLF_BYTES;
}

/** What `ReplyWriter.double` writes. */
export function writeDoubleFrame(block: Block, at: number, value: number, protocol: Protocol): number {
  const start = protocol === 3 ? at + 1 : at + HEADER_BYTES;
  let end =
    value > 0 && (value | 0) === value
      ? writeInt64(block, start, value | 0)
      : writeDouble(block, start, value);
  if (protocol === 3) {
    block.setUint8(at, Marker.Double);
  } else {
    const length = end - start;
    if (length >= 10) {
      // The header takes a byte more.
      for (let word = start + ((length - 1) & -WORD_BYTES); word >= start; word -= WORD_BYTES) {
        block.setInt32(word + 1, block.getInt32(word, true), true);
      }
      end++;
    }
    writeShortHeader(block, at, Marker.Bulk, length);
  }
  block.setUint16(end, CRLF, true);
  return end + CRLF_BYTES;
}
