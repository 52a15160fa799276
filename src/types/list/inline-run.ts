import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Entry } from '../../store/entries/entry';
import { Cursor, extendRun, LINK_BYTES, readEnd, shortenRun, storedBytes, tagOf } from './run';
import type { RunStore } from './run-store';

export const COUNT_BYTES = 2;

/** A small list, inside its entry: a 2-byte count, then one run. */
export class InlineRun implements RunStore {
  constructor(private readonly entry: Entry) {}

  /** Makes the entry hold a copy of a run of `size` elements. */
  static assign(entry: Entry, run: Slice, size: number): InlineRun {
    const at = entry.resize(COUNT_BYTES + run.length);
    run.copyTo(entry.block, at + COUNT_BYTES);
    entry.block.setUint16(at, size, true);
    return new InlineRun(entry);
  }

  get isInline(): true {
    return true;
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

  push(atHead: boolean, element: Slice): void {
    const { entry } = this;
    const tag = tagOf(element);
    const step = LINK_BYTES + storedBytes(tag, element.length);
    const gap = this.splice(0, entry.valueStart + (atHead ? COUNT_BYTES : entry.valueLength), 0, step, 1);
    extendRun(entry.block, atHead ? gap + step : gap - LINK_BYTES, atHead, step, tag, element);
  }

  peek(atHead: boolean, digitBlock: Block): Slice {
    return readEnd(this.entry.block, this.endLink(atHead), atHead, digitBlock);
  }

  pop(atHead: boolean): void {
    const link = this.endLink(atHead);
    const step = shortenRun(this.entry.block, link, atHead);
    this.splice(0, atHead ? link : link + LINK_BYTES - step, step, 0, -1);
  }

  blockOf(): Block {
    return this.entry.block;
  }

  dropRuns(): number {
    return 0;
  }

  private endLink(atHead: boolean): number {
    const { valueStart, valueLength } = this.entry;
    return valueStart + (atHead ? COUNT_BYTES : valueLength - LINK_BYTES);
  }
}
