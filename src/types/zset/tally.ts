// Where a command works out the members of its result: first by name, and after `sort` by rank. It lies in two
// slots, off the heap, and borrows its names, which must stay where they are for as long as it lasts.

import { type Block, compareBytes, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { OUT_OF_MEMORY } from '../../base/errors';
import { INT32_MAX } from '../../base/numbers/int64';
import { startOf, WORD_BYTES } from '../../memory/index-segment';
import { type Handle, NULL } from '../../memory/memory';
import type { Storage } from '../../store/entries/storage';
import { mergeSort } from './merge-sort';

/** A member, as the number of words that come before it in the rows. */
export type Row = number;
export const NO_ROW: Row = -1;

/** The words of a row. */
enum Word {
  Score = 0,
  Hash = 2,
  /** A place in `blocks`. */
  Block,
  Start,
  Length,
  Count,
}

const ROW_BYTES = Word.Count * WORD_BYTES;
const MIN_CAPACITY = 32;
const MAX_CAPACITY = Math.floor(INT32_MAX / ROW_BYTES);
/** So the table is at most half full, and later has room for the two lists that sorting needs. */
const CELLS_PER_ROW = 2;
const HASH_RANGE = 2 ** 32;
/** Names may come in the order of a scan, and so of their hashes' top bits, which would pile them up. */
const STIRRER = 0x9e3779b1;

export class Tally {
  size = 0;
  longestName = 0;
  private capacity = 0;
  private rowSlot: Handle = NULL;
  private block: Block = EMPTY_BLOCK;
  private words!: Int32Array;
  private base = 0;
  private tableSlot: Handle = NULL;
  /** Rows by their hashes, with linear probing; after `sort`, rows by their ranks. */
  private table!: Int32Array;
  private tableBase = 0;
  private readonly blocks: Block[] = [];
  private blockNumbers: Map<Block, number> | undefined = undefined;

  private constructor(private readonly storage: Storage) {}

  static borrow(storage: Storage, use: (tally: Tally) => void): void {
    const tally = new Tally(storage);
    try {
      tally.resize(MIN_CAPACITY);
      use(tally);
    } finally {
      storage.memory.freeIfAny(tally.rowSlot);
      storage.memory.freeIfAny(tally.tableSlot);
    }
  }

  /** Saves it from growing by steps to this many members. */
  reserve(count: number): void {
    if (count > this.capacity) this.resize(count);
  }

  find(name: Slice): Row {
    const hash = this.storage.hasher.of(name);
    for (let cell = this.homeOf(hash); ; cell = this.cellAfter(cell)) {
      const row = this.table[this.tableBase + cell];
      if (row === NO_ROW) return NO_ROW;
      if (this.read(row, Word.Hash) !== hash) continue;
      if (name.equalsAt(this.blockOf(row), this.read(row, Word.Start), this.read(row, Word.Length)))
        return row;
    }
  }

  /** The name must not be there. */
  add(name: Slice, score: number): void {
    if (this.size === this.capacity) this.resize(this.capacity * 2);
    const { words } = this;
    const row = this.size++ * Word.Count;
    const at = this.base + row;
    this.setScore(row, score);
    words[at + Word.Hash] = this.storage.hasher.of(name);
    words[at + Word.Block] = this.numberOf(name.block);
    words[at + Word.Start] = name.start;
    words[at + Word.Length] = name.length;
    this.place(row);
  }

  scoreOf(row: Row): number {
    return this.block.getFloat64((this.base + row) * WORD_BYTES, true);
  }

  setScore(row: Row, score: number): void {
    this.block.setFloat64((this.base + row) * WORD_BYTES, score, true);
  }

  /** `sort` will leave it out. */
  strike(row: Row): void {
    this.setScore(row, NaN);
  }

  sort(): void {
    const { table, tableBase } = this;
    const end = this.size * Word.Count;
    this.size = 0;
    for (let row = 0; row < end; row += Word.Count) {
      if (Number.isNaN(this.scoreOf(row))) continue;
      table[tableBase + this.size++] = row;
      this.longestName = Math.max(this.longestName, this.read(row, Word.Length));
    }
    this.tableBase = mergeSort(table, tableBase, tableBase + this.capacity, this.size, this);
  }

  follows(row: Row, other: Row): boolean {
    const score = this.scoreOf(row);
    const otherScore = this.scoreOf(other);
    return score === otherScore ? this.compareNames(row, other) > 0 : score > otherScore;
  }

  rowAt(rank: number): Row {
    return this.table[this.tableBase + rank];
  }

  scoreAt(rank: number): number {
    return this.scoreOf(this.rowAt(rank));
  }

  hashAt(rank: number): number {
    return this.read(this.rowAt(rank), Word.Hash);
  }

  nameLengthAt(rank: number): number {
    return this.read(this.rowAt(rank), Word.Length);
  }

  nameAt(rank: number): Slice {
    const row = this.rowAt(rank);
    const name = new Slice(this.blockOf(row), this.read(row, Word.Start), this.read(row, Word.Length));
    name.hash = this.read(row, Word.Hash);
    return name;
  }

  private read(row: Row, word: Word): number {
    return this.words[this.base + row + word];
  }

  private blockOf(row: Row): Block {
    return this.blocks[this.read(row, Word.Block)];
  }

  private compareNames(row: Row, other: Row): number {
    return compareBytes(
      this.blockOf(row),
      this.read(row, Word.Start),
      this.read(row, Word.Length),
      this.blockOf(other),
      this.read(other, Word.Start),
      this.read(other, Word.Length),
    );
  }

  private numberOf(block: Block): number {
    const { blocks } = this;
    if (blocks.length === 0) blocks.push(block);
    if (block === blocks[0]) return 0;
    if (block === blocks[blocks.length - 1]) return blocks.length - 1;
    this.blockNumbers ??= new Map();
    if (!this.blockNumbers.has(block)) this.blockNumbers.set(block, blocks.push(block) - 1);
    return this.blockNumbers.get(block) as number;
  }

  private homeOf(hash: number): number {
    return (((Math.imul(hash, STIRRER) >>> 0) / HASH_RANGE) * this.capacity * CELLS_PER_ROW) | 0;
  }

  private cellAfter(cell: number): number {
    return cell + 1 === this.capacity * CELLS_PER_ROW ? 0 : cell + 1;
  }

  private place(row: Row): void {
    const { table, tableBase } = this;
    let cell = this.homeOf(this.read(row, Word.Hash));
    while (table[tableBase + cell] !== NO_ROW) cell = this.cellAfter(cell);
    table[tableBase + cell] = row;
  }

  private resize(wanted: number): void {
    const { memory } = this.storage;
    if (this.size === MAX_CAPACITY) throw OUT_OF_MEMORY;
    const capacity = Math.min(wanted, MAX_CAPACITY);
    const bytes = capacity * ROW_BYTES;
    this.rowSlot =
      this.rowSlot === NULL
        ? memory.allocate(bytes)
        : memory.reallocate(this.rowSlot, bytes, this.size * ROW_BYTES);
    this.block = memory.block(this.rowSlot);
    this.words = memory.words(this.rowSlot);
    this.base = startOf(this.rowSlot);

    const tableSlot = memory.allocate(capacity * CELLS_PER_ROW * WORD_BYTES);
    memory.freeIfAny(this.tableSlot);
    this.tableSlot = tableSlot;
    this.table = memory.words(tableSlot);
    this.tableBase = startOf(tableSlot);
    this.capacity = capacity;
    this.table.fill(NO_ROW, this.tableBase, this.tableBase + capacity * CELLS_PER_ROW);
    for (let row = 0; row < this.size * Word.Count; row += Word.Count) this.place(row);
  }
}
