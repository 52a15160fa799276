import type { Digest } from '../../../store/entries/digest';
import type { Entry } from '../../../store/entries/entry';
import type { SlotVisitor } from '../../../store/entries/slots';
import type { ValueType } from '../../../store/entries/value-type';
import { Format } from '../../../store/rdb/versions';
import { forkingWhileFew } from '../../../store/rows/forking';
import { COMPRESSED_CODE, COMPRESSED_OBJECT_TYPE } from '../compression';
import { BITMAP_BYTES, CompressedBitmap } from './bitmap';
import { readBitmap } from './reading';
import { writeBitmap } from './writing';

/** More than a bitmap of 2^32 bits has. A container is shared without being read, so that is quick. */
const MAX_FORKED_SLOTS = 70_000;

function visitSlots(entry: Entry, cursor: number, visit: SlotVisitor, share?: SlotVisitor): number {
  return new CompressedBitmap(entry).visitSlots(cursor, visit, share);
}

/** Its length, then where each run of set bits starts and ends. */
function digestBitmap(bitmap: CompressedBitmap, digest: Digest): void {
  const end = bitmap.byteLength * 8;
  digest.mix(String(bitmap.byteLength));
  for (let start = bitmap.find(true, 0, end); start >= 0; ) {
    const after = bitmap.find(false, start, end);
    digest.mix(String(start)).mix(String(after));
    start = bitmap.find(true, after, end);
  }
}

export const COMPRESSED_BITMAP: ValueType<CompressedBitmap> = {
  code: COMPRESSED_CODE,
  name: 'bitmap',
  emptyBytes: BITMAP_BYTES,
  open: (entry) => new CompressedBitmap(entry),
  codec: {
    forms: [{ type: COMPRESSED_OBJECT_TYPE, format: Format.Redis8_12Preview, holds: 'a compressed bitmap' }],
    write: writeBitmap,
    readers: { [COMPRESSED_OBJECT_TYPE]: readBitmap },
  },
  visitSlots,
  forking: forkingWhileFew(visitSlots, MAX_FORKED_SLOTS),
  digest: digestBitmap,
};
