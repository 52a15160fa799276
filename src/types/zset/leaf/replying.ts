// Members as replies, straight from a leaf's bytes.

import {
  DOUBLE_FRAME_ROOM_BYTES,
  FRAME_ROOM_BYTES,
  writeDoubleFrame,
  writeShortBulk,
  writeShortHeader,
} from '../../../resp/frames';
import { Marker, type ReplyWriter } from '../../../resp/writer';
import type { Leaf } from './leaf';
import { followStub, LONG, MAX_SHORT_NAME_BYTES, STORED_BYTES_MASK } from './names';
import { readScore } from './scores';

/** How a member stands in a reply. */
export enum Shown {
  Name,
  NameThenScore,
  /** An array of both. */
  Pair,
}

const MEMBER_ROOM_BYTES = 2 * FRAME_ROOM_BYTES + MAX_SHORT_NAME_BYTES + DOUBLE_FRAME_ROOM_BYTES;

/** Writes `count` members from the current one on, up or down, and stays at the last of them. */
export function replyWithRun(
  reply: ReplyWriter,
  leaf: Leaf,
  count: number,
  reverse: boolean,
  shown: Shown,
): void {
  const { block, lengthsAt, scoresAt, width } = leaf;
  let { index, nameAt } = leaf;
  let lengthByte = block.getUint8(lengthsAt + index);
  for (let left = count; ; ) {
    reply.reserve(MEMBER_ROOM_BYTES);
    let at = reply.length;
    if (shown === Shown.Pair) at = writeShortHeader(reply.block, at, Marker.Array, 2);
    if (lengthByte === LONG) at = writeLongName(reply, at, leaf, nameAt);
    else at = writeShortBulk(reply.block, at, block, nameAt, lengthByte);
    if (shown !== Shown.Name) {
      at = writeDoubleFrame(
        reply.block,
        at,
        readScore(block, scoresAt + (index << width), width),
        reply.protocol,
      );
    }
    reply.length = at;
    if (--left === 0) break;
    if (!reverse) nameAt += lengthByte & STORED_BYTES_MASK;
    index += reverse ? -1 : 1;
    lengthByte = block.getUint8(lengthsAt + index);
    if (reverse) nameAt -= lengthByte & STORED_BYTES_MASK;
  }
  leaf.index = index;
  leaf.nameAt = nameAt;
}

/** Leaves room for the score. */
function writeLongName(reply: ReplyWriter, at: number, leaf: Leaf, stubAt: number): number {
  reply.length = at;
  reply.bulk(followStub(leaf.storage.memory, leaf.block, stubAt));
  reply.reserve(DOUBLE_FRAME_ROOM_BYTES);
  return reply.length;
}
