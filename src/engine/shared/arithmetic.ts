import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { addInt64, type Int64 } from '../../base/numbers/int64';
import { formatSum, type LongDouble } from '../../base/numbers/long-double';
import type { Storage } from '../../store/entries/storage';

const OVERFLOW = new ReplyError('ERR increment or decrement would overflow');
const NOT_FINITE = new ReplyError('ERR increment would produce NaN or Infinity');

export function addIntegers(a: Int64, b: Int64): Int64 {
  const sum = addInt64(a, b);
  if (sum === undefined) throw OVERFLOW;
  return sum;
}

/** The text is good for as long as that of `storage.digits`. */
export function addFloats(storage: Storage, a: LongDouble, b: LongDouble): Slice {
  const sum = formatSum(a, b, storage.digitBlock);
  if (sum === undefined) throw NOT_FINITE;
  return sum;
}
