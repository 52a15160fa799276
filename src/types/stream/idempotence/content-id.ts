import { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { xxh3 } from '../../../base/xxh3';
import type { Storage } from '../../../store/entries/storage';

const WORD_BYTES = 8;
/** A pair up to this long is joined in memory that is kept for the next. */
const MAX_HELD_BYTES = 64 * 1024;

/**
 * IDMPAUTO's idempotent ID for these fields and values, in whatever order the pairs come. It is Redis's, so that a
 * retry is known for one after the data has moved between servers. It is good for as long as `storage.scratch` is.
 */
export function contentIdOf(storage: Storage, words: readonly Slice[]): Slice {
  const { hash128, ZERO } = xxh3();
  let [lowSum, highSum, lowXor, highXor] = [ZERO, ZERO, ZERO, ZERO];
  for (let i = 0; i < words.length; i += 2) {
    const { low, high } = hash128(joinPair(storage, words[i], words[i + 1]));
    lowSum = lowSum.plus(low);
    highSum = highSum.plus(high);
    lowXor = lowXor.xor(low);
    highXor = highXor.xor(high);
  }
  const block = storage.scratch(2 * WORD_BYTES);
  lowSum.xor(highXor.rotatedLeft(1)).write(block, 0);
  highSum.xor(lowXor.rotatedLeft(1)).write(block, WORD_BYTES);
  return new Slice(block, 0, 2 * WORD_BYTES);
}

/** The field, its length in eight bytes, and the value. */
function joinPair(storage: Storage, field: Slice, value: Slice): Slice {
  const length = field.length + WORD_BYTES + value.length;
  const block = length > MAX_HELD_BYTES ? Block.allocate(length) : storage.scratch(length);
  field.copyTo(block, 0);
  block.setInt32(field.length, field.length, true);
  block.setInt32(field.length + 4, 0, true);
  value.copyTo(block, field.length + WORD_BYTES);
  return new Slice(block, 0, length);
}
