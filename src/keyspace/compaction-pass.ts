import type { Slice } from '../base/slice';
import type { Handle } from '../memory/memory';
import { Form } from '../values/entry-layout';
import type { LargeValue } from '../values/large-values';
import type { KeyTable } from './key-table';

/**
 * Takes everything in a table through `memory.relocate`, a bounded step at a time. Commands may run between
 * steps, so it keeps only cursors and copies of keys; what they write lands outside the draining pages anyway.
 */
export class CompactionPass {
  /** In the index; undefined at its end. */
  private cursor: number | undefined = 0;
  /** Keys from the last step of the index whose blobs or large values are still to move. */
  private readonly waiting: Slice[] = [];
  private value: LargeValue | undefined;
  private valueCursor = 0;

  constructor(readonly table: KeyTable) {}

  /** Returns whether there is more to do. */
  step(): boolean {
    const { table, waiting } = this;
    if (waiting.length > 0) {
      if (this.moveValue(waiting[waiting.length - 1])) waiting.pop();
    } else if (this.cursor !== undefined) {
      this.cursor = table.index.compact(this.cursor, (handle) => this.moveEntry(handle)) || undefined;
    } else {
      table.deadlines.compact();
      return false;
    }
    return true;
  }

  private moveEntry(handle: Handle): void {
    const { table } = this;
    const entry = table.open(table.storage.memory.relocate(handle));
    if (entry.handle !== handle) table.moved(entry, handle);
    if (entry.form !== Form.Inline) this.waiting.push(entry.key.copy());
  }

  /** Returns whether all of the key's value has been seen. */
  private moveValue(key: Slice): boolean {
    const entry = this.table.find(key);
    if (entry?.form === Form.Blob) {
      const { length } = entry.content;
      entry.becomeBlob(entry.storage.memory.relocate(entry.blob), length);
    }
    if (entry?.form !== Form.Large) return true;
    const { large } = entry;
    this.valueCursor = large.compact(large === this.value ? this.valueCursor : 0);
    this.value = large;
    return this.valueCursor === 0;
  }
}
