import { ReplyError } from '../../base/errors';
import type { Engine } from '../../engine/engine';

const TOO_LONG = new ReplyError('ERR string exceeds maximum allowed size (proto-max-bulk-len)');
/** Offsets into stored values are 31-bit, whatever the setting says. */
const MAX_STRING_BYTES = 2 ** 30;

export function maxStringBytes({ keyspace }: Engine): number {
  return Math.min(keyspace.storage.limits.stringBytes, MAX_STRING_BYTES);
}

export function checkStringSize(engine: Engine, length: number): void {
  if (length > maxStringBytes(engine)) throw TOO_LONG;
}
