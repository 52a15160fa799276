import type { KeyTable } from './key-table';

const KEYS_PER_STEP = 256;

interface FlushedTable {
  bytes: number;
  /** Where the count goes on; undefined once it is complete. */
  cursor: number | undefined;
}

/**
 * The memory that only a running snapshot still needs, which must not count toward `maxmemory`. A table does not
 * know its size, so one that is flushed is counted a step at a time, and only when the limit calls for it.
 */
export class PinnedData {
  /** As far as it has been counted. */
  bytes = 0;
  private readonly tables = new Map<KeyTable, FlushedTable | undefined>();

  /** Keeps the table whole until `unpin`, even if its database is flushed. */
  pin(table: KeyTable): void {
    table.retain();
    this.tables.set(table, undefined);
  }

  unpin(table: KeyTable): void {
    this.bytes -= this.tables.get(table)?.bytes ?? 0;
    this.tables.delete(table);
    table.release();
  }

  noteFlushed(table: KeyTable): void {
    if (!this.tables.has(table)) return;
    const bytes = table.index.bytes + table.deadlines.bytes + table.memberDeadlines.bytes;
    this.tables.set(table, { bytes, cursor: 0 });
    this.bytes += bytes;
  }

  isFlushed(table: KeyTable): boolean {
    return this.tables.get(table) !== undefined;
  }

  /** Returns whether there was anything left to count. */
  countMore(): boolean {
    for (const [table, flushed] of this.tables) {
      if (flushed?.cursor === undefined) continue;
      let bytes = 0;
      const next = table.index.scan(flushed.cursor, KEYS_PER_STEP, (handle) => {
        bytes += table.bytesOf(table.open(handle));
      });
      flushed.cursor = next === 0 ? undefined : next;
      flushed.bytes += bytes;
      this.bytes += bytes;
      return true;
    }
    return false;
  }
}
