import { ReplyError } from '../../base/errors';
import { addInt64, type Int64 } from '../../base/int64';
import { formatSum, type LongDouble } from '../../base/long-double';
import { Slice } from '../../base/slice';

const OVERFLOW = new ReplyError('ERR increment or decrement would overflow');
const NOT_FINITE = new ReplyError('ERR increment would produce NaN or Infinity');

export function addIntegers(a: Int64, b: Int64): Int64 {
  const sum = addInt64(a, b);
  if (sum === undefined) throw OVERFLOW;
  return sum;
}

export function addFloats(a: LongDouble, b: LongDouble): Slice {
  const sum = formatSum(a, b);
  if (sum === undefined) throw NOT_FINITE;
  return Slice.of(sum);
}
