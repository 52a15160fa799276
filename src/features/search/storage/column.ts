import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import { newDoubles, newInts } from './arrays';
import { type Account, type SlotMap, type SlotWalk, WORD_BYTES, wordOf } from './slots';

export const PAGE_BITS = 7;
export const PAGE_ROWS: number = 1 << PAGE_BITS;
const ROW_MASK = PAGE_ROWS - 1;

/** A row of 32-bit words for each id, in pages of the store's memory. What was never set is zero. */
export class Column {
  private readonly memory: Memory;
  private readonly pages: Handle[] = [];

  constructor(
    private readonly account: Account,
    private readonly width: number,
    /** The word that holds the handle of a slot which the row owns, if one does. */
    private readonly slotAt?: number,
  ) {
    this.memory = account.memory;
  }

  get(id: number, word: number): number {
    const page = this.pageOf(id);
    return page === NULL ? 0 : this.memory.words(page)[wordOf(page) + (id & ROW_MASK) * this.width + word];
  }

  set(id: number, word: number, value: number): void {
    const page = this.pageOf(id) || this.addPage(id);
    this.memory.words(page)[wordOf(page) + (id & ROW_MASK) * this.width + word] = value;
  }

  /** A double takes two words. */
  getDouble(id: number, word: number): number {
    const page = this.pageOf(id);
    return page === NULL ? 0 : this.memory.block(page).getFloat64(this.byteOf(page, id, word), true);
  }

  setDouble(id: number, word: number, value: number): void {
    const page = this.pageOf(id) || this.addPage(id);
    this.memory.block(page).setFloat64(this.byteOf(page, id, word), value, true);
  }

  /** The first word of rows that have all been set. In a loop this tight, the misses of the cache overlap. */
  gather(ids: Int32Array): Int32Array {
    const { memory, pages, width } = this;
    const values = newInts(ids.length);
    for (let i = 0; i < ids.length; i++) {
      const page = pages[ids[i] >>> PAGE_BITS];
      values[i] = memory.words(page)[wordOf(page) + (ids[i] & ROW_MASK) * width];
    }
    return values;
  }

  gatherDoubles(ids: Int32Array): Float64Array {
    const { memory, pages } = this;
    const values = newDoubles(ids.length);
    for (let i = 0; i < ids.length; i++) {
      const page = pages[ids[i] >>> PAGE_BITS];
      values[i] = memory.block(page).getFloat64(this.byteOf(page, ids[i], 0), true);
    }
    return values;
  }

  /** Makes sure that setting the row takes no memory, and so cannot fail. */
  reserve(id: number): void {
    if (this.pageOf(id) === NULL) this.addPage(id);
  }

  /** Frees the row's slot too. */
  clear(id: number): void {
    if (this.pageOf(id) === NULL) return;
    const slot = this.slotAt === undefined ? NULL : this.get(id, this.slotAt);
    if (slot !== NULL) this.account.free(slot);
    for (let word = 0; word < this.width; word++) this.set(id, word, 0);
  }

  /** Its rows must be clear. */
  dropPage(index: number): void {
    if (!this.pages[index]) return;
    this.account.free(this.pages[index]);
    this.pages[index] = NULL;
  }

  *walk(map: SlotMap): SlotWalk {
    const { pages, slotAt } = this;
    for (let index = 0; index < pages.length; index++) {
      if (pages[index] === NULL) continue;
      for (let id = index * PAGE_ROWS; slotAt !== undefined && id < (index + 1) * PAGE_ROWS; id++) {
        const slot = this.get(id, slotAt);
        if (slot !== NULL) this.set(id, slotAt, map(slot));
      }
      pages[index] = map(pages[index]);
      yield;
    }
  }

  private pageOf(id: number): Handle {
    const index = id >>> PAGE_BITS;
    return index < this.pages.length ? this.pages[index] : NULL;
  }

  private byteOf(page: Handle, id: number, word: number): number {
    return offsetOf(page) + ((id & ROW_MASK) * this.width + word) * WORD_BYTES;
  }

  private addPage(id: number): Handle {
    const words = PAGE_ROWS * this.width;
    const page = this.account.allocate(words * WORD_BYTES);
    this.memory.words(page).fill(0, wordOf(page), wordOf(page) + words);
    while (this.pages.length <= id >>> PAGE_BITS) this.pages.push(NULL);
    this.pages[id >>> PAGE_BITS] = page;
    return page;
  }
}
