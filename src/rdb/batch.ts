import type { KeyTable } from '../keyspace/key-table';
import { type Handle, offsetOf } from '../memory/memory';

const BATCH_KEYS = 512;
/** A typical entry reaches this far, often into a second cache line. */
const ENTRY_REACH_BYTES = 55;

export interface Batch {
  readonly handles: readonly Handle[];
  /** The next cursor, or 0 at the end. */
  readonly next: number;
  /** What warming read, kept so that the compiler cannot drop it. */
  readonly warmed: number;
}

/** Hash order is random order in memory, so the entries are first touched in a loop whose cache misses overlap. */
export function scanBatch({ index, storage: { memory } }: KeyTable, cursor: number): Batch {
  const handles: Handle[] = [];
  const next = index.scan(cursor, BATCH_KEYS, (handle) => handles.push(handle));
  let warmed = 0;
  for (let i = 0; i < handles.length; i++) {
    const block = memory.block(handles[i]);
    const start = offsetOf(handles[i]);
    warmed ^=
      block.getUint8(start) ^ block.getUint8(Math.min(start + ENTRY_REACH_BYTES, block.bytes.length - 1));
  }
  return { handles, next, warmed };
}
