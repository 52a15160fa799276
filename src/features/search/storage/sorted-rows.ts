// Rows of a few 32-bit words, kept in order in the store's memory: postings, numbers, terms and deadlines.
//
// A short list is one leaf, which grows with it. A longer one is a directory of leaves. A leaf is never empty, so a
// search of the directory compares first rows, and the directory holds nothing but handles.

import { ignoreShortage } from '../../../base/errors';
import { type Handle, type Memory, NULL } from '../../../memory/memory';
import { type Account, type SlotMap, type SlotWalk, WORD_BYTES, wordOf } from './slots';

/** A slot starts with how many items it has, and how many would fit, which is negative for a directory. */
const COUNT = 0;
const ROOM = 1;
const HEADER_WORDS = 2;
const LEAF_ROWS = 254;
const FIRST_DIRECTORY_ROOM = 6;
const LEAVES_PER_STEP = 64;
const NO_WORDS = new Int32Array(0);

/** One list, and a cursor in it. To work on many lists of one kind, set `root` before and keep it after. */
export class SortedRows {
  root: Handle = NULL;
  /** The row to seek, put or remove. */
  readonly row: Int32Array;
  /** The cursor's row starts at `words[at]`, and its leaf ends at `end`. Any write leaves it nowhere. */
  words: Int32Array = NO_WORDS;
  at = 0;
  end = 0;
  private leaf: Handle = NULL;
  private leafIndex = 0;
  private readonly memory: Memory;

  constructor(
    private readonly account: Account,
    readonly width: number,
    /** How many words, from the first, give the order and tell rows apart. */
    private readonly keyWords: number,
  ) {
    this.memory = account.memory;
    this.row = new Int32Array(width);
  }

  /** About how many rows lie before the cursor. */
  get rank(): number {
    if (this.root === NULL) return 0;
    return this.leafIndex * LEAF_ROWS + (this.at - wordOf(this.leaf) - HEADER_WORDS) / this.width;
  }

  /** This and the other moves return whether the cursor is on a row. */
  first(): boolean {
    return this.root !== NULL && this.enter(0);
  }

  nextLeaf(): boolean {
    return this.leafIndex + 1 < this.leafCount && this.enter(this.leafIndex + 1);
  }

  next(): boolean {
    this.at += this.width;
    return this.at < this.end || this.nextLeaf();
  }

  /** To the first row that is not before `row`. */
  seek(): boolean {
    if (this.root === NULL) return false;
    this.locate(0);
    return this.at < this.end || this.nextLeaf();
  }

  /** The same from a cursor that is on an earlier row, or on that one. It is quick for a short way. */
  advance(): boolean {
    const { words, width } = this;
    if (this.compare(words, this.at) >= 0) return true;
    if (this.compare(words, this.end - width) < 0) this.locate(this.leafIndex);
    else if (this.compare(words, this.at + width) >= 0) this.at += width;
    else this.searchLeaf();
    return this.at < this.end || this.nextLeaf();
  }

  /** Adds `row`, or writes it over the one with its key. Returns whether it is new. If it throws, nothing has changed. */
  put(): boolean {
    if (this.root === NULL) {
      this.root = this.newSlot(1, this.width);
      this.enter(0);
    } else {
      this.locate(0);
    }
    const isNew = this.at === this.end || this.compare(this.words, this.at) !== 0;
    if (isNew) this.openGap();
    const { words, at, row } = this;
    for (let i = 0; i < row.length; i++) words[at + i] = row[i];
    return isNew;
  }

  /** Returns whether it was there. It never fails. */
  remove(): boolean {
    if (!this.seek() || this.compare(this.words, this.at) !== 0) return false;
    const { words, at, leaf } = this;
    words.copyWithin(at, at + this.width, this.end);
    const count = --words[wordOf(leaf) + COUNT];
    if (count === 0) this.dropLeaf();
    else if (count * 4 <= words[wordOf(leaf) + ROOM]) this.shrinkLeaf(count * 2);
    return true;
  }

  /** Gets the last rows of many lists into the CPU's cache, a level at a time. It writes over their roots. */
  touchEnds(slots: Int32Array, count: number): void {
    const { memory, width } = this;
    memory.touch(slots, count);
    for (let i = 0; i < count; i++) {
      const root = slots[i];
      if (this.header(root, ROOM) < 0)
        slots[i] = this.header(root, HEADER_WORDS + this.header(root, COUNT) - 1);
    }
    memory.touch(slots, count);
    for (let i = 0; i < count; i++)
      slots[i] = this.header(slots[i], HEADER_WORDS + this.header(slots[i], COUNT) * width - 1);
  }

  /** Takes some leaves through the map, and after the last the directory. Returns the next cursor, or 0. */
  visitSlots(cursor: number, map: SlotMap): number {
    if (this.root === NULL) return 0;
    const { leafCount } = this;
    const end = Math.min(leafCount, cursor + LEAVES_PER_STEP);
    if (this.hasDirectory) for (let i = cursor; i < end; i++) this.setLeaf(i, map(this.leafAt(i)));
    if (end < leafCount) return end;
    this.root = map(this.root);
    return 0;
  }

  *walk(map: SlotMap): SlotWalk {
    for (let cursor = this.visitSlots(0, map); cursor !== 0; cursor = this.visitSlots(cursor, map)) yield;
  }

  /** Below zero if the stored row comes before `row`. */
  protected compare(words: Int32Array, at: number): number {
    const { row, keyWords } = this;
    for (let i = 0; i < keyWords; i++) {
      if (words[at + i] !== row[i]) return words[at + i] < row[i] ? -1 : 1;
    }
    return 0;
  }

  private get hasDirectory(): boolean {
    return this.header(this.root, ROOM) < 0;
  }

  private get leafCount(): number {
    return this.hasDirectory ? this.header(this.root, COUNT) : 1;
  }

  private header(slot: Handle, word: number): number {
    return this.memory.words(slot)[wordOf(slot) + word];
  }

  private leafAt(index: number): Handle {
    return this.hasDirectory ? this.header(this.root, HEADER_WORDS + index) : this.root;
  }

  private setLeaf(index: number, leaf: Handle): void {
    this.memory.words(this.root)[wordOf(this.root) + HEADER_WORDS + index] = leaf;
  }

  private enter(index: number): true {
    const leaf = this.leafAt(index);
    this.leaf = leaf;
    this.leafIndex = index;
    this.words = this.memory.words(leaf);
    this.at = wordOf(leaf) + HEADER_WORDS;
    this.end = this.at + this.words[wordOf(leaf) + COUNT] * this.width;
    return true;
  }

  /** To where `row` is or belongs, which may be the end of a leaf. Most new rows belong at the very end. */
  private locate(fromLeaf: number): void {
    let low = fromLeaf;
    let high = this.leafCount - 1;
    for (let middle = high; low < high; middle = (low + high + 1) >>> 1) {
      const leaf = this.header(this.root, HEADER_WORDS + middle);
      if (this.compare(this.memory.words(leaf), wordOf(leaf) + HEADER_WORDS) <= 0) low = middle;
      else high = middle - 1;
    }
    this.enter(low);
    if (this.compare(this.words, this.end - this.width) < 0) this.at = this.end;
    else this.searchLeaf();
  }

  private searchLeaf(): void {
    const { words, at, width } = this;
    let low = 0;
    for (let high = ((this.end - at) / width) | 0; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.compare(words, at + middle * width) < 0) low = middle + 1;
      else high = middle;
    }
    this.at = at + low * width;
  }

  /** Makes room for a row at the cursor. */
  private openGap(): void {
    const count = this.words[wordOf(this.leaf) + COUNT];
    if (count === LEAF_ROWS) this.splitLeaf();
    else if (count === this.words[wordOf(this.leaf) + ROOM])
      this.resizeLeaf(Math.min(LEAF_ROWS, count * 2 + 1));
    const { words, at, end } = this;
    if (at < end) words.copyWithin(at + this.width, at, end);
    words[wordOf(this.leaf) + COUNT]++;
  }

  private resizeLeaf(room: number): void {
    const { leafIndex, leaf } = this;
    const offset = this.at - wordOf(leaf);
    const { hasDirectory } = this;
    const resized = this.resized(leaf, room, this.width);
    if (hasDirectory) this.setLeaf(leafIndex, resized);
    else this.root = resized;
    this.enter(leafIndex);
    this.at = wordOf(resized) + offset;
  }

  private shrinkLeaf(room: number): void {
    try {
      this.resizeLeaf(room);
    } catch (error) {
      ignoreShortage(error);
    }
  }

  /** A row past the end of the list starts a leaf of its own, so that a list which is filled in order wastes nothing. */
  private splitLeaf(): void {
    const { words, leaf, leafIndex, width, end } = this;
    const start = wordOf(leaf) + HEADER_WORDS;
    const position = (this.at - start) / width;
    const kept = position === LEAF_ROWS && leafIndex === this.leafCount - 1 ? LEAF_ROWS : LEAF_ROWS / 2;
    this.growDirectory();
    const right = this.newSlot(LEAF_ROWS, width);
    this.fill(right, words.subarray(start + kept * width, end), LEAF_ROWS - kept);
    words[wordOf(leaf) + COUNT] = kept;
    this.spliceDirectory(leafIndex + 1, leafIndex + 2);
    this.setLeaf(leafIndex + 1, right);
    this.enter(position < kept ? leafIndex : leafIndex + 1);
    this.at += (position < kept ? position : position - kept) * width;
  }

  private dropLeaf(): void {
    const { leafCount, hasDirectory, leafIndex } = this;
    if (leafCount > 1) this.spliceDirectory(leafIndex + 1, leafIndex);
    else {
      if (hasDirectory) this.account.free(this.root);
      this.root = NULL;
    }
    this.account.free(this.leaf);
  }

  /** Makes sure that there is a directory, with room for one more leaf. */
  private growDirectory(): void {
    const { root, leafCount } = this;
    if (!this.hasDirectory) {
      this.root = this.newSlot(-FIRST_DIRECTORY_ROOM, 1);
      this.fill(this.root, Int32Array.of(root), 1);
    } else if (leafCount === -this.header(root, ROOM)) {
      this.root = this.resized(root, -2 * leafCount, 1);
    }
  }

  /** Moves the leaves from one index on to another. */
  private spliceDirectory(from: number, to: number): void {
    const words = this.memory.words(this.root);
    const start = wordOf(this.root) + HEADER_WORDS;
    words.copyWithin(start + to, start + from, start + this.leafCount);
    words[wordOf(this.root) + COUNT] += to - from;
  }

  private newSlot(room: number, width: number): Handle {
    const slot = this.account.allocate((HEADER_WORDS + Math.abs(room) * width) * WORD_BYTES);
    const words = this.memory.words(slot);
    words[wordOf(slot) + COUNT] = 0;
    words[wordOf(slot) + ROOM] = room;
    return slot;
  }

  private fill(slot: Handle, items: Int32Array, count: number): void {
    const words = this.memory.words(slot);
    words.set(items, wordOf(slot) + HEADER_WORDS);
    words[wordOf(slot) + COUNT] = count;
  }

  private resized(old: Handle, room: number, width: number): Handle {
    const slot = this.newSlot(room, width);
    const count = this.header(old, COUNT);
    const start = wordOf(old) + HEADER_WORDS;
    this.fill(slot, this.memory.words(old).subarray(start, start + count * width), count);
    this.account.free(old);
    return slot;
  }
}
