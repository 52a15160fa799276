import type { KeyTable } from '../keyspace/key-table';
import type { Handle } from '../memory/memory';
import { Prefetcher } from '../memory/prefetcher';

const BATCH_KEYS = 512;

export interface Batch {
  readonly handles: readonly Handle[];
  /** The next cursor, or 0 at the end. */
  readonly next: number;
}

/** Hash order is random order in memory, so the entries are prefetched. */
export function scanBatch({ index, storage }: KeyTable, cursor: number): Batch {
  const handles: Handle[] = [];
  const next = index.scan(cursor, BATCH_KEYS, (handle) => handles.push(handle));
  const prefetcher = new Prefetcher(storage.memory, handles.length);
  for (const handle of handles) prefetcher.add(handle);
  prefetcher.run();
  return { handles, next };
}
