import { ReplyError } from '../../base/errors';
import type { Database } from '../../store/database';

const TOO_LONG = new ReplyError('ERR string exceeds maximum allowed size (proto-max-bulk-len)');
/** Offsets into stored values are 31-bit, whatever the setting says. */
const MAX_STRING_BYTES = 2 ** 30;

/** What a log or a primary holds was within the setting when it was written. */
export function maxStringBytes({ keyspace }: Database): number {
  const limits = keyspace.storage.limits as { readonly 'proto-max-bulk-len': number };
  return keyspace.replaying ? MAX_STRING_BYTES : Math.min(limits['proto-max-bulk-len'], MAX_STRING_BYTES);
}

export function checkStringSize(db: Database, length: number): void {
  if (length > maxStringBytes(db)) throw TOO_LONG;
}
