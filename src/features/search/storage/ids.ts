import { trailingZeros } from '../../../base/numbers/words';
import { BITS_PER_WORD, clearBit, emptyBits, hasBit, listBits, setBit } from './bits';
import { Column, PAGE_BITS, PAGE_ROWS } from './column';
import type { Account, SlotMap, SlotWalk } from './slots';

const ALL_BITS = -1;

/** Hands out small integers, again once they are given back, and keeps the columns that they are the rows of. */
export class Ids {
  size = 0;
  private taken = emptyBits(PAGE_ROWS);
  /** How many are taken, by page. */
  private readonly counts: number[] = [];
  private readonly pagesWithRoom: number[] = [];
  private readonly columns: Column[] = [];

  /** All are below this. */
  get end(): number {
    return this.counts.length * PAGE_ROWS;
  }

  addColumn(account: Account, width: number, slotAt?: number): Column {
    const column = new Column(account, width, slotAt);
    this.columns.push(column);
    return column;
  }

  has(id: number): boolean {
    return hasBit(this.taken, id);
  }

  /** In order. */
  list(): Int32Array {
    return listBits(this.taken, new Int32Array(this.size));
  }

  take(): number {
    const { pagesWithRoom, counts } = this;
    if (pagesWithRoom.length === 0) this.addPage();
    const page = pagesWithRoom[pagesWithRoom.length - 1];
    let word = (page * PAGE_ROWS) / BITS_PER_WORD;
    while (this.taken[word] === ALL_BITS) word++;
    const id = word * BITS_PER_WORD + trailingZeros(~this.taken[word]);
    setBit(this.taken, id);
    if (++counts[page] === PAGE_ROWS) pagesWithRoom.pop();
    this.size++;
    return id;
  }

  /** Clears its rows. */
  give(id: number): void {
    const page = id >>> PAGE_BITS;
    for (const column of this.columns) column.clear(id);
    clearBit(this.taken, id);
    this.size--;
    if (this.counts[page]-- === PAGE_ROWS) this.pagesWithRoom.push(page);
    if (this.counts[page] === 0) for (const column of this.columns) column.dropPage(page);
  }

  *walk(map: SlotMap): SlotWalk {
    for (const column of this.columns) yield* column.walk(map);
  }

  private addPage(): void {
    this.pagesWithRoom.push(this.counts.push(0) - 1);
    if (this.end <= this.taken.length * BITS_PER_WORD) return;
    const grown = emptyBits(this.end * 2);
    grown.set(this.taken);
    this.taken = grown;
  }
}
