import type { Handle } from '../../memory/memory';
import type { KeyTable } from '../key-table';

const BATCH_KEYS = 128;

/** Scans tables a batch at a time. Hash order is random order in memory, so entries and deadlines are prefetched. */
export class BatchScanner {
  /** The cursor after the last batch, or 0 at the end. */
  next = 0;

  scan(table: KeyTable, cursor: number): readonly Handle[] {
    const handles: Handle[] = [];
    this.next = table.index.scan(cursor, BATCH_KEYS, (handle) => handles.push(handle));
    this.prefetch(table, handles);
    return handles;
  }

  private prefetch(table: KeyTable, handles: readonly Handle[]): void {
    const { prefetcher } = table.storage;
    for (const handle of handles) prefetcher.add(handle);
    prefetcher.run();
    if (table.timedKeys === 0) return;
    for (const handle of handles)
      if (table.open(handle).isTimed) table.deadlines.prefetch(handle, prefetcher);
    prefetcher.run();
  }
}
