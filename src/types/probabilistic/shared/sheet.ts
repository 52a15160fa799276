// A run of bytes of a fixed length, which start as zeros: a filter's bits, or a sketch's counters.
//
// A short one is one slot. A long one is a table of pages, so that nothing done to it takes long:
//
// - All pages are allocated at once, and so count as used, but each stays blank until it is first written. A blank
//   page holds arbitrary bytes and reads as zeros, and the system need not back it.
// - A snapshot shares the pages, and a write copies only the one that it changes.

import { Block, copyBytes, equalBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { OUT_OF_MEMORY } from '../../../base/errors';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import { visitHandleAt } from '../../../store/entries/slots';
import type { Storage } from '../../../store/entries/storage';
import type { SlotWalk } from '../../../store/rows/slot-walk';

export const PAGE_BYTES: number = 64 * 1024;
/** Positions of bits in one this long can still be worked out exactly with doubles. */
export const MAX_SHEET_BYTES: number = 2 ** 33;

/** Its owner keeps this much about it: the handle of its slot or table, and its length. */
export const SHEET_LINK_BYTES = 12;
const LENGTH_AT = 4;

/** A page's row in the table has its handle, and whether it has been written. */
const ROW_BYTES = 8;
const IS_WRITTEN_AT = 4;
const PAGES_PER_STEP = 256;

const ZEROS = new Block(Buffer.alloc(PAGE_BYTES));

/** For what `Sheet.pageAt` gave. */
export function blockOf(memory: Memory, page: Handle): Block {
  return page === NULL ? ZEROS : memory.block(page);
}

/** Where the sheet's byte at `offset` is in the block of its page. */
export function startIn(page: Handle, offset: number): number {
  return offsetOf(page) + (offset & (PAGE_BYTES - 1));
}

export class Sheet {
  readonly length: number;
  private readonly isPaged: boolean;
  /** Of its one slot, or of its table. */
  private readonly handle: Handle;
  private readonly table: Block;

  /** The link is at `at` in `holder`. */
  constructor(
    private readonly memory: Memory,
    holder: Block,
    at: number,
  ) {
    this.handle = holder.getInt32(at, true);
    this.length = holder.getFloat64(at + LENGTH_AT, true);
    this.isPaged = this.length > PAGE_BYTES;
    this.table = memory.block(this.handle);
  }

  /** The slot that holds a byte, for reading, or NULL if that is blank. Aligned words lie within one. */
  pageAt(offset: number): Handle {
    if (!this.isPaged) return this.handle;
    const row = this.rowOf(offset);
    return this.table.getUint8(row + IS_WRITTEN_AT) === 0 ? NULL : this.table.getInt32(row, true);
  }

  /** The same for writing. It changes no content, and is the only part of a write that can fail. */
  own(offset: number): Handle {
    const page = this.pageAt(offset);
    const isReady = !this.isPaged || (page !== NULL && !this.memory.isShared(page));
    return isReady ? page : this.prepare(this.rowOf(offset));
  }

  byteAt(offset: number): number {
    const page = this.pageAt(offset);
    return blockOf(this.memory, page).getUint8(startIn(page, offset));
  }

  /** Returns the byte that was there. */
  exchange(offset: number, byte: number): number {
    const page = this.own(offset);
    const block = this.memory.block(page);
    const old = block.getUint8(startIn(page, offset));
    block.setUint8(startIn(page, offset), byte);
    return old;
  }

  /** The first offset from this one on whose byte is not zero, or `length`. */
  skipZeros(from: number): number {
    for (let offset = from; offset < this.length; ) {
      const { block, start, length } = this.partAt(offset);
      const searched = block === ZEROS ? 0 : length;
      for (let i = 0; i < searched; i++) if (block.getUint8(start + i) !== 0) return offset + i;
      offset += length;
    }
    return this.length;
  }

  /** The bytes from an offset to the end of its page, or to `end` if that is sooner. `own` them to write there. */
  partAt(offset: number, end: number = this.length): Slice {
    const page = this.pageAt(offset);
    const length = Math.min(end - offset, PAGE_BYTES - (offset & (PAGE_BYTES - 1)));
    return new Slice(blockOf(this.memory, page), startIn(page, offset), length);
  }

  /** Good until the sheet is written. */
  read(from: number, length: number): Slice {
    const first = this.partAt(from, from + length);
    if (first.length === length) return first;
    const copy = Block.allocate(length);
    for (let done = 0; done < length; ) {
      const part = this.partAt(from + done, from + length);
      part.copyTo(copy, done);
      done += part.length;
    }
    return new Slice(copy, 0, length);
  }

  /** Writes all or nothing. Pages that would not change stay blank, or shared. */
  write(from: number, { block, start, length }: Slice): void {
    const changing: number[] = [];
    for (let done = 0; done < length; ) {
      const old = this.partAt(from + done, from + length);
      if (!equalBytes(old.block, old.start, block, start + done, old.length)) changing.push(done);
      done += old.length;
    }
    for (const done of changing) this.own(from + done);
    for (const done of changing) {
      const part = this.partAt(from + done, from + length);
      copyBytes(block, start + done, part.block, part.start, part.length);
    }
  }

  private rowOf(offset: number): number {
    return offsetOf(this.handle) + ((offset / PAGE_BYTES) | 0) * ROW_BYTES;
  }

  /** For a page that is blank, shared or both. */
  private prepare(row: number): Handle {
    const { memory, table } = this;
    const isBlank = table.getUint8(row + IS_WRITTEN_AT) === 0;
    let page = table.getInt32(row, true);
    if (memory.isShared(page))
      page = memory.reallocate(page, memory.capacity(page), isBlank ? 0 : memory.capacity(page));
    if (isBlank) zeroSlot(memory, page);
    table.setInt32(row, page, true);
    table.setUint8(row + IS_WRITTEN_AT, 1);
    return page;
  }
}

function zeroSlot(memory: Memory, handle: Handle): void {
  const bytes = memory.capacity(handle);
  memory.block(handle).bytes.fill(0, offsetOf(handle), offsetOf(handle) + bytes);
  memory.spend(bytes);
}

function pagesFor(length: number): number {
  return length > PAGE_BYTES ? Math.ceil(length / PAGE_BYTES) : 0;
}

/** Fills in a link that is all zeros. If memory runs out, what it has got so far is there for `freeSheet`. */
export function allocateSheet(memory: Memory, holder: Block, at: number, length: number): void {
  if (length > MAX_SHEET_BYTES) throw OUT_OF_MEMORY;
  const pages = pagesFor(length);
  const handle = memory.allocate(pages * ROW_BYTES || length);
  zeroSlot(memory, handle);
  holder.setInt32(at, handle, true);
  holder.setFloat64(at + LENGTH_AT, length, true);
  for (let i = 0; i < pages; i++) {
    const page = memory.allocate(Math.min(PAGE_BYTES, length - i * PAGE_BYTES));
    memory.block(handle).setInt32(offsetOf(handle) + i * ROW_BYTES, page, true);
  }
}

/** For a sheet whose value lives on. A long one is freed in slices. */
export function freeSheet({ memory, reclaimer }: Storage, holder: Block, at: number): void {
  const handle = holder.getInt32(at, true);
  if (handle === NULL) return;
  let pages = pagesFor(holder.getFloat64(at + LENGTH_AT, true));
  reclaimer.discard({
    dismantle(count) {
      for (let left = count; left > 0 && pages > 0; left--)
        memory.freeIfAny(memory.block(handle).getInt32(offsetOf(handle) + --pages * ROW_BYTES, true));
      if (pages === 0) memory.free(handle);
      return pages === 0;
    },
  });
}

/** A `PartVisitor`'s work, with the number of a page as its cursor. */
export function visitSheet(
  memory: Memory,
  holder: Block,
  at: number,
  walk: SlotWalk,
  cursor: number,
): number {
  const handle = cursor === 0 ? visitHandleAt(holder, at, walk.visit) : holder.getInt32(at, true);
  const pages = pagesFor(holder.getFloat64(at + LENGTH_AT, true));
  const end = Math.min(pages, cursor + PAGES_PER_STEP);
  for (let page = cursor; page < end; page++)
    visitHandleAt(memory.block(handle), offsetOf(handle) + page * ROW_BYTES, walk.visitShareable);
  return end < pages ? end : 0;
}
