import type { Entry } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import type { SlotWalk } from '../../../store/rows/slot-walk';
import { ModuleValue } from './module-value';
import { allocateSheet, freeSheet, Sheet, visitSheet } from './sheet';

/** A value that is made of sheets. Its entry holds a header, then a row for each sheet, which starts with the link. */
export abstract class Sketch extends ModuleValue {
  constructor(
    entry: Entry,
    private readonly headerBytes: number,
    private readonly rowBytes: number,
  ) {
    super(entry);
  }

  get sheetCount(): number {
    return (this.entry.valueLength - this.headerBytes) / this.rowBytes;
  }

  get sheets(): Sheet[] {
    return Array.from({ length: this.sheetCount }, (_, index) => this.sheet(index));
  }

  /** Of all sheets together. */
  get sheetBytes(): number {
    return this.sheets.reduce((sum, { length }) => sum + length, 0);
  }

  sheet(index: number): Sheet {
    return new Sheet(this.entry.storage.memory, this.entry.block, this.rowAt(index));
  }

  /** Adds one whose row is otherwise zeros, and returns its index. If memory runs out, nothing has changed. */
  addSheet(length: number): number {
    const { entry, sheetCount: index } = this;
    const at = entry.splice(entry.valueLength, 0, this.rowBytes);
    entry.block.bytes.fill(0, at, at + this.rowBytes);
    entry.flags |= OWNS_SLOTS;
    try {
      allocateSheet(entry.storage.memory, entry.block, at, length);
    } catch (error) {
      this.removeSheet(index);
      throw error;
    }
    return index;
  }

  removeSheet(index: number): void {
    const { entry } = this;
    freeSheet(entry.storage, entry.block, this.rowAt(index));
    entry.splice(this.rowAt(index) - entry.valueStart, this.rowBytes, 0);
  }

  /** One step of `ValueType.visitSlots`. */
  visitSlots(walk: SlotWalk, cursor: number): number {
    const { block, storage } = this.entry;
    return walk.parts(this.sheetCount, cursor, (index, page) =>
      visitSheet(storage.memory, block, this.rowAt(index), walk, page),
    );
  }

  /** In the entry's block. */
  protected rowAt(index: number): number {
    return this.entry.valueStart + this.headerBytes + index * this.rowBytes;
  }
}
