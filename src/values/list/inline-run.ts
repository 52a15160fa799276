import type { Block } from '../../base/block';
import { Slice } from '../../base/slice';
import type { Entry } from '../entry';
import { Cursor, type RunStore } from './run';

export const COUNT_BYTES = 2;

/** A small list, inside its entry: a 2-byte count, then one run. */
export class InlineRun implements RunStore {
  constructor(private readonly entry: Entry) {}

  /** Makes the entry hold a copy of a run of `size` elements. */
  static assign(entry: Entry, run: Slice, size: number): InlineRun {
    const at = entry.becomeInline(COUNT_BYTES + run.length);
    run.copyTo(entry.block, at + COUNT_BYTES);
    entry.block.setUint16(at, size, true);
    return new InlineRun(entry);
  }

  get size(): number {
    return this.entry.block.getUint16(this.entry.valueStart, true);
  }

  get runBytes(): number {
    return this.entry.valueLength - COUNT_BYTES;
  }

  get content(): Slice {
    return new Slice(this.entry.block, this.entry.valueStart + COUNT_BYTES, this.runBytes);
  }

  seek(index: number): Cursor {
    const { block, valueStart, valueLength } = this.entry;
    return Cursor.in(block, valueStart + COUNT_BYTES, valueStart + valueLength, this.size, 0, index);
  }

  seekRoom(index: number): Cursor {
    return this.seek(index);
  }

  splice(_run: number, at: number, removed: number, inserted: number, change: number): number {
    const { entry } = this;
    const start = entry.splice(at - entry.valueStart, removed, inserted);
    entry.block.setUint16(entry.valueStart, this.size + change, true);
    return start;
  }

  blockOf(): Block {
    return this.entry.block;
  }

  dropRuns(): number {
    return 0;
  }
}
