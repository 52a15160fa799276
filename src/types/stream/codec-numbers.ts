import type { Slice } from '../../base/bytes/slice';
import { type Int64, narrow } from '../../base/numbers/int64';
import { ensure } from '../../store/rdb/format';
import type { RdbReader } from '../../store/rdb/reader';
import type { RdbWriter } from '../../store/rdb/writer';
import { ID_BYTES, StreamId } from './id';

/**
 * 2 (Redis 7.0) added the counters that lag is reckoned from, 3 (7.2) when each consumer was last active, 4 (8.6) the
 * ledger of idempotent IDs, and 5 (8.8) the released entries.
 */
export type Format = 1 | 2 | 3 | 4 | 5;

export const DAMAGED_ENTRIES = "a stream's entries are damaged";

export function writeId(out: RdbWriter, { ms, sequence }: StreamId): void {
  out.length(ms);
  out.length(sequence);
}

export function readId(input: RdbReader): StreamId {
  return StreamId.of(input.unsigned(), input.unsigned());
}

/** An ID that is stored as its 16 bytes. */
export function idOf({ block, start, length }: Slice): StreamId {
  ensure(length === ID_BYTES, DAMAGED_ENTRIES);
  return StreamId.read(block, start);
}

export function readSigned(input: RdbReader): Int64 {
  const value = input.unsigned();
  return typeof value === 'number' ? value : narrow(BigInt.asIntN(64, value));
}
