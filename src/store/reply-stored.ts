import type { Block } from '../base/bytes/block';
import { FRAME_ROOM_BYTES, writeShortBulk } from '../resp/frames';
import type { ReplyWriter } from '../resp/writer';

const MAX_SHORT_BYTES = 48;

/** Like `reply.bulkAt`, and quicker for short bytes, which must lie in an arena. */
export function replyWithStored(reply: ReplyWriter, block: Block, start: number, length: number): void {
  if (length > MAX_SHORT_BYTES) return reply.bulkAt(block, start, length);
  reply.reserve(FRAME_ROOM_BYTES + MAX_SHORT_BYTES);
  reply.length = writeShortBulk(reply.block, reply.length, block, start, length);
}
