import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parseInt64 } from '../../../base/numbers/int64';
import type { Database } from '../../../store/database';
import { byteOf } from '../bits';
import { MAX_COMPRESSED_BYTES } from '../compression';
import { limitsOf } from '../settings';

export const BAD_OFFSET: ReplyError = new ReplyError('ERR bit offset is not an integer or out of range');

/** `scale` is the number of bits in the unit that the word counts. */
export function parseBitOffset(db: Database, word: Slice, scale = 1): number {
  const offset = Number(parseInt64(word) ?? -1) * scale;
  if (offset < 0 || byteOf(offset) >= MAX_COMPRESSED_BYTES) throw BAD_OFFSET;
  // What a log or a primary holds was within the setting when it was written.
  if (byteOf(offset) >= limitsOf(db)['proto-max-bulk-len'] && !db.keyspace.replaying) throw BAD_OFFSET;
  return offset;
}
