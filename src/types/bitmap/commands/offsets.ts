import type { Slice } from '../../../base/bytes/slice';
import { ReplyError } from '../../../base/errors';
import { parseInt64 } from '../../../base/numbers/int64';
import type { Database } from '../../../store/database';
import { maxStringBytes } from '../../string/size';
import { byteOf } from '../bits';

const BAD_OFFSET = new ReplyError('ERR bit offset is not an integer or out of range');

/** `scale` is the number of bits in the unit that the word counts. */
export function parseBitOffset(db: Database, word: Slice, scale = 1): number {
  const offset = Number(parseInt64(word) ?? -1) * scale;
  if (offset < 0 || byteOf(offset) >= maxStringBytes(db)) throw BAD_OFFSET;
  return offset;
}
