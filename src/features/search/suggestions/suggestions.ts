// Suggestions in the order of their folded text, so that all completions of a prefix are one run. The value's bytes
// hold the rows of the leaves, and each leaf the rows of its suggestions. Scores and lengths lie in those rows, and their
// extremes in the leaf's own row, so the search for the best reads few leaves and fewer texts.

import { type Block, copyBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { readVarint, varintBytes } from '../../../base/bytes/varint';
import { type Handle, type Memory, offsetOf } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { OWNS_SLOTS } from '../../../store/entries/entry-layout';
import { readSized, sizedBytes, skipSized, writeSized } from '../../../store/entries/sized-bytes';
import type { SlotVisitor } from '../../../store/entries/slots';
import type { Value } from '../../../store/entries/value-type';
import { ROWS_HEADER_BYTES, Rows, rowsHandle, rowsLength, rowsStart } from '../../../store/rows/rows';
import { SlotWalk } from '../../../store/rows/slot-walk';
import { countCharacters, fold } from './folding';

const SIZE_AT = ROWS_HEADER_BYTES;
export const SUGGESTIONS_BYTES: number = SIZE_AT + 4;

/** A suggestion's row. The slot has its folded text, its text if that differs, and its payload, each sized. */
const HANDLE_AT = 0;
const SCORE_AT = 4;
const CHARACTERS_AT = 8;
const ROW_BYTES = 12;

/** A leaf's row, which starts with the header of its own. Its bounds may be wider than they need be. */
const BEST_SCORE_AT = ROWS_HEADER_BYTES;
const FEWEST_CHARACTERS_AT = BEST_SCORE_AT + 4;
const LEAF_ROW_BYTES = FEWEST_CHARACTERS_AT + 4;
const LEAF_CAPACITY = 128;

const MAX_CHARACTERS = 255;
const MAX_TEXT_BYTES = 512;

const NOTHING = Slice.empty();

/** Places rise with the order, in gaps, and are good until the next write. */
export type Place = number;

/** Up to, not including, its end. */
export type Run = readonly [from: Place, to: Place];

export interface Suggestion {
  readonly folded: Slice;
  readonly text: Slice;
  readonly score: number;
  /** Empty for none. */
  readonly payload: Slice;
}

/** Is asked about a run of suggestions first, and then about each. */
export interface Sieve {
  mayWant(bestScore: number, fewestCharacters: number): boolean;
  take(place: Place, score: number, characters: number): void;
}

/** As in Redis, any other text is passed over. */
export function isStorable(text: Slice): boolean {
  if (text.length <= MAX_CHARACTERS) return text.length > 0;
  return text.length <= MAX_TEXT_BYTES && countCharacters(fold(text.toString())) <= MAX_CHARACTERS;
}

const leafOf = (place: Place): number => Math.floor(place / LEAF_CAPACITY);

export class Suggestions implements Value {
  readonly encoding = 'raw';

  private readonly memory: Memory;
  private readonly leaves: Rows;

  constructor(readonly entry: Entry) {
    this.memory = entry.storage.memory;
    this.leaves = new Rows(this.memory, LEAF_ROW_BYTES, entry.block, entry.valueStart);
  }

  get count(): number {
    return this.entry.block.getUint32(this.entry.valueStart + SIZE_AT, true);
  }

  private set count(count: number) {
    this.entry.block.setUint32(this.entry.valueStart + SIZE_AT, count, true);
  }

  get isSpent(): boolean {
    return this.count === 0;
  }

  get end(): Place {
    return this.leaves.length * LEAF_CAPACITY;
  }

  at(place: Place): Suggestion {
    const leaf = this.leaf(leafOf(place));
    const handle = leaf.get(place % LEAF_CAPACITY, HANDLE_AT);
    const block = this.memory.block(handle);
    const textAt = skipSized(block, offsetOf(handle));
    const [folded, text] = [readSized(block, offsetOf(handle)), readSized(block, textAt)];
    return {
      folded,
      text: text.length > 0 ? text : folded,
      score: leaf.block.getFloat32(leaf.at(place % LEAF_CAPACITY) + SCORE_AT, true),
      payload: readSized(block, skipSized(block, textAt)),
    };
  }

  after(place: Place): Place {
    const leaf = leafOf(place);
    return (place % LEAF_CAPACITY) + 1 < this.leaf(leaf).length ? place + 1 : (leaf + 1) * LEAF_CAPACITY;
  }

  /** The first place that is not before this folded text, with this text. It must lie in the run. */
  seek(folded: string, text = '', [from, to]: Run = [0, this.end]): Place {
    const { leaves } = this;
    const index = firstFailing(leafOf(from), Math.ceil(to / LEAF_CAPACITY), (at) =>
      this.isBefore(at, rowsLength(leaves.block, leaves.at(at)) - 1, folded, text),
    );
    if (index * LEAF_CAPACITY >= to) return to;
    const length = rowsLength(leaves.block, leaves.at(index));
    return index * LEAF_CAPACITY + firstFailing(0, length, (row) => this.isBefore(index, row, folded, text));
  }

  *[Symbol.iterator](): Generator<Suggestion> {
    for (let place = 0; place < this.end; place = this.after(place)) yield this.at(place);
  }

  sift(from: Place, to: Place, sieve: Sieve): void {
    const { leaves } = this;
    for (let index = leafOf(from); index * LEAF_CAPACITY < to; index++) {
      const bestScore = leaves.block.getFloat32(leaves.at(index) + BEST_SCORE_AT, true);
      if (!sieve.mayWant(bestScore, leaves.get(index, FEWEST_CHARACTERS_AT))) continue;
      const leaf = this.leaf(index);
      const first = index * LEAF_CAPACITY;
      for (let row = Math.max(0, from - first); row < Math.min(leaf.length, to - first); row++)
        sieve.take(
          first + row,
          leaf.block.getFloat32(leaf.at(row) + SCORE_AT, true),
          leaf.get(row, CHARACTERS_AT),
        );
    }
  }

  find(text: Slice): Place | undefined {
    if (text.length > MAX_TEXT_BYTES) return undefined;
    const place = this.seek(fold(text.toString()), text.toString());
    return this.holds(place, text) ? place : undefined;
  }

  /** Without a new payload, one that is there keeps its own. If memory runs out, nothing has changed. */
  put(text: Slice, score: number, payload: Slice = NOTHING, adds = false): void {
    if (!isStorable(text)) return;
    const foldedText = fold(text.toString());
    const characters = countCharacters(foldedText);
    const folded = Slice.of(foldedText);
    const place = this.seek(foldedText, text.toString());
    if (!this.holds(place, text))
      return this.rate(this.insert(place, this.store(folded, text, payload)), score, characters);
    if (payload.length > 0) {
      const leaf = this.leaf(leafOf(place));
      const old = leaf.get(place % LEAF_CAPACITY, HANDLE_AT);
      leaf.set(place % LEAF_CAPACITY, HANDLE_AT, this.store(folded, text, payload));
      this.memory.free(old);
    }
    this.rate(place, adds ? this.at(place).score + Math.fround(score) : score, characters);
  }

  remove(text: Slice): boolean {
    const place = this.find(text);
    if (place === undefined) return false;
    const leaf = this.leaf(leafOf(place));
    this.memory.free(leaf.get(place % LEAF_CAPACITY, HANDLE_AT));
    leaf.remove(place % LEAF_CAPACITY, 1);
    if (leaf.length === 0) this.leaves.remove(leafOf(place), 1);
    this.count--;
    return true;
  }

  /** See `SlotOwner`. */
  visitSlots(cursor: number, visit: SlotVisitor): number {
    if (cursor === 0) this.leaves.visitSlot(visit);
    if (this.leaves.length === 0) return 0;
    const walk = new SlotWalk(visit);
    return walk.parts(this.leaves.length, cursor, (index, inner) =>
      walk.handlesIn(this.leaf(index), HANDLE_AT, inner),
    );
  }

  private leaf(index: number): Rows {
    return new Rows(this.memory, ROW_BYTES, this.leaves.block, this.leaves.at(index));
  }

  /** It makes no views, since a fuzzy search comes here thousands of times. */
  private isBefore(index: number, row: number, folded: string, text: string): boolean {
    const { memory, leaves } = this;
    const rows = memory.block(rowsHandle(leaves.block, leaves.at(index)));
    const handle = rows.getInt32(
      rowsStart(leaves.block, leaves.at(index)) + row * ROW_BYTES + HANDLE_AT,
      true,
    );
    const block = memory.block(handle);
    const order = compareSized(block, offsetOf(handle), folded);
    if (order !== 0) return order < 0;
    const textAt = skipSized(block, offsetOf(handle));
    return compareSized(block, readVarint(block, textAt) > 0 ? textAt : offsetOf(handle), text) < 0;
  }

  private holds(place: Place, text: Slice): boolean {
    return place < this.end && this.at(place).text.equals(text);
  }

  private store(folded: Slice, text: Slice, payload: Slice): Handle {
    const parts = [folded, text.equals(folded) ? NOTHING : text, payload];
    const handle = this.memory.allocate(parts.reduce((sum, part) => sum + sizedBytes(part.length), 0));
    parts.reduce((at, part) => writeSized(this.memory.block(handle), at, part), offsetOf(handle));
    return handle;
  }

  private rate(place: Place, score: number, characters: number): void {
    const leaf = this.leaf(leafOf(place));
    // Opposite infinities add up to NaN, which has no place in an order.
    leaf.block.setFloat32(leaf.at(place % LEAF_CAPACITY) + SCORE_AT, score || 0, true);
    leaf.set(place % LEAF_CAPACITY, CHARACTERS_AT, characters);
    this.widenBounds(leafOf(place), score || 0, characters);
  }

  private widenBounds(index: number, score: number, characters: number): void {
    const { leaves } = this;
    const at = leaves.at(index) + BEST_SCORE_AT;
    leaves.block.setFloat32(at, Math.max(score, leaves.block.getFloat32(at, true)), true);
    leaves.set(index, FEWEST_CHARACTERS_AT, Math.min(characters, leaves.get(index, FEWEST_CHARACTERS_AT)));
  }

  /** Returns where the row came to be. If there is no memory for it, the slot is freed. */
  private insert(place: Place, handle: Handle): Place {
    try {
      if (this.leaves.length === 0) this.addLeaf(0, 1);
      let index = Math.min(leafOf(place), this.leaves.length - 1);
      let row = Math.min(place - index * LEAF_CAPACITY, this.leaf(index).length);
      if (this.leaf(index).length === LEAF_CAPACITY) {
        this.split(index);
        if (row > LEAF_CAPACITY / 2) [index, row] = [index + 1, row - LEAF_CAPACITY / 2];
      }
      const leaf = this.leaf(index);
      leaf.insert(row);
      leaf.set(row, HANDLE_AT, handle);
      this.count++;
      return index * LEAF_CAPACITY + row;
    } catch (error) {
      this.memory.free(handle);
      throw error;
    }
  }

  /** With room for so many rows that adding them cannot fail. */
  private addLeaf(index: number, capacity: number): void {
    const handle = this.memory.allocate(capacity * ROW_BYTES);
    try {
      this.leaves.insert(index);
    } catch (error) {
      this.memory.free(handle);
      throw error;
    }
    this.leaves.block.bytes.fill(0, this.leaves.at(index), this.leaves.at(index + 1));
    this.leaf(index).adopt(handle);
    this.entry.flags |= OWNS_SLOTS;
    this.resetBounds(index);
  }

  private split(index: number): void {
    const half = LEAF_CAPACITY / 2;
    this.addLeaf(index + 1, half);
    const [lower, upper] = [this.leaf(index), this.leaf(index + 1)];
    for (let row = 0; row < half; row++)
      copyBytes(lower.block, lower.at(half + row), upper.block, upper.insert(row), ROW_BYTES);
    lower.remove(half, half);
    this.resetBounds(index);
    this.resetBounds(index + 1);
  }

  private resetBounds(index: number): void {
    const leaf = this.leaf(index);
    this.leaves.block.setFloat32(this.leaves.at(index) + BEST_SCORE_AT, -Infinity, true);
    this.leaves.set(index, FEWEST_CHARACTERS_AT, MAX_CHARACTERS);
    for (let row = 0; row < leaf.length; row++)
      this.widenBounds(
        index,
        leaf.block.getFloat32(leaf.at(row) + SCORE_AT, true),
        leaf.get(row, CHARACTERS_AT),
      );
  }
}

function compareSized(block: Block, at: number, text: string): number {
  const length = readVarint(block, at);
  const start = at + varintBytes(length);
  for (let i = 0; i < length && i < text.length; i++) {
    const order = block.getUint8(start + i) - text.charCodeAt(i);
    if (order !== 0) return order;
  }
  return length - text.length;
}

/** Among indexes of which those that pass come first. `to` if all do. */
function firstFailing(from: number, to: number, passes: (index: number) => boolean): number {
  let low = from;
  for (let high = to; low < high; ) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
