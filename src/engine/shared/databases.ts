import type { ReplyError } from '../../base/errors';
import { INT32_MAX } from '../../base/numbers/int64';
import type { Args } from '../../resp/args';

export function readDatabaseId(args: Args, index: number, error?: ReplyError): number {
  return args.integerBetween(index, -INT32_MAX - 1, INT32_MAX, error);
}
