// A Roaring bitmap: a table of containers, each under the number of its 65,536 bits. Only those with a set bit exist.
// The entry holds the length that the bitmap would have as a string, and the table's header.

import { Slice } from '../../../base/bytes/slice';
import type { Int64 } from '../../../base/numbers/int64';
import { type Handle, NULL } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';
import type { Value } from '../../../store/entries/value-type';
import type { KeyEvent } from '../../../store/events';
import { SLOT_TABLE_BYTES, SlotTable } from '../../../store/rows/slot-table';
import type { Bitmap } from '../bitmap';
import { flipBit, getBit } from '../bits';
import { BitmapEvent } from '../events';
import { Field } from '../field';
import { Container } from './container';
import { CONTAINER_BITS } from './edges';

const TABLE_AT = 8;
export const BITMAP_BYTES: number = TABLE_AT + SLOT_TABLE_BYTES;

export function keyOf(offset: number): number {
  return Math.floor(offset / CONTAINER_BITS);
}

function positionOf(offset: number): number {
  return offset & (CONTAINER_BITS - 1);
}

export class CompressedBitmap implements Value, Bitmap {
  /** The one that `seek` or `containerAt` has turned to. */
  readonly container: Container;
  private readonly table: SlotTable;

  constructor(readonly entry: Entry) {
    const { memory } = entry.storage;
    this.container = new Container(memory);
    this.table = new SlotTable(memory, entry.block, entry.valueStart + TABLE_AT);
  }

  get encoding(): string {
    return 'bitmap-roaring';
  }

  get isSpent(): boolean {
    return false;
  }

  get event(): KeyEvent {
    return BitmapEvent.CompressedSetbit;
  }

  get byteLength(): number {
    return this.entry.block.getFloat64(this.entry.valueStart, true);
  }

  set byteLength(length: number) {
    this.entry.block.setFloat64(this.entry.valueStart, length, true);
  }

  containerAt(key: number): Container | undefined {
    const handle = this.table.find(key);
    return handle === NULL ? undefined : this.container.open(handle);
  }

  /** Turns to the first container from this key on, and returns its key; or Infinity. */
  seek(key: number): number {
    return this.enter(this.table.seek(key, false));
  }

  /** The same for the one after that which `seek` has found. */
  next(): number {
    return this.enter(this.table.step(false));
  }

  /** Takes over a container, unless that is NULL, under a key that has none. If memory runs out, it is freed. */
  add(key: number, container: Handle): void {
    if (container === NULL) return;
    this.table.add(key, container);
    this.entry.flags |= OWNS_SLOTS;
  }

  get(offset: number): boolean {
    return this.containerAt(keyOf(offset))?.get(positionOf(offset)) ?? false;
  }

  /** If memory runs out, no bit has changed. */
  flip(offset: number): void {
    const { table, container } = this;
    const position = positionOf(offset);
    if (!this.containerAt(keyOf(offset)))
      return this.add(keyOf(offset), container.createFromRuns([position, position + 1]));
    try {
      container.flip(position);
    } finally {
      table.handle = container.handle;
    }
    if (container.count > 0) return;
    table.remove();
    this.entry.storage.memory.free(container.handle);
  }

  count(first: number, last: number): number {
    let count = 0;
    for (let key = this.seek(keyOf(first)); key <= keyOf(last); key = this.next()) {
      const base = key * CONTAINER_BITS;
      count += this.container.countBetween(
        Math.max(0, first - base),
        Math.min(CONTAINER_BITS - 1, last - base),
      );
    }
    return count;
  }

  find(value: boolean, first: number, last: number): number {
    let offset = first;
    for (let key = this.seek(keyOf(first)); offset <= last; key = this.next()) {
      const base = key * CONTAINER_BITS;
      if (base > offset && !value) return offset;
      if (base > last) break;
      const position = this.container.find(value, Math.max(0, offset - base));
      offset = base + position;
      if (position < CONTAINER_BITS) return offset <= last ? offset : -1;
    }
    return -1;
  }

  read(field: Field): Int64 {
    const moved = movedToStart(field);
    return moved.read(this.copyOut(field, moved));
  }

  write(field: Field, value: Int64): void {
    const moved = movedToStart(field);
    const bytes = this.copyOut(field, moved);
    moved.write(bytes, value);
    for (let i = 0; i < field.width; i++) {
      if (getBit(bytes, i) !== this.get(field.offset + i)) this.flip(field.offset + i);
    }
  }

  visitSlots(cursor: number, visit: SlotVisitor, share: SlotVisitor = visit): number {
    return this.table.visitSlots(cursor, visit, (block, at) => {
      visitHandleAt(block, at, share);
      return 1;
    });
  }

  private enter(isThere: boolean): number {
    if (!isThere) return Infinity;
    this.container.open(this.table.handle);
    return this.table.key as number;
  }

  /** A field's bits, at the start of a string in `Storage.scratch`. */
  private copyOut({ offset, width }: Field, { endByte }: Field): Slice {
    const bytes = new Slice(this.entry.storage.scratch(endByte), 0, endByte);
    for (let i = 0; i < endByte; i++) bytes.block.setUint8(i, 0);
    for (let i = 0; i < width; i++) if (this.get(offset + i)) flipBit(bytes, i);
    return bytes;
  }
}

function movedToStart({ isSigned, width }: Field): Field {
  return new Field(isSigned, width, 0);
}
