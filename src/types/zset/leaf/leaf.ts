// Members in the order of their ranks, as parallel arrays with no gaps:
//
//   2 bytes   how many there are, below the width of their scores
//   2 bytes   how many bytes their names take
//   tags      a byte of each name's hash, so that a search by name reads hardly any names
//   lengths   a byte for each name; their sum says where a name starts
//   scores    of one width, for a binary search
//   names

import { type Block, compareBytes, EMPTY_BLOCK, equalBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Handle, NULL } from '../../../memory/memory';
import type { Storage } from '../../../store/entries/storage';
import { findByte, sumBytes } from './byte-runs';
import { followStub, LONG, lengthByteOf, STORED_BYTES_MASK, STUB_HASH_AT, tagOf } from './names';
import { readScore, Width } from './scores';

/** As zeros, an empty leaf. */
export const LEAF_HEADER_BYTES = 4;
/** A member's tag and length. */
export const MARK_BYTES = 2;
const WIDTH_SHIFT = 14;
const COUNT_MASK = (1 << WIDTH_SHIFT) - 1;
const NAME_BYTES_SHIFT = 16;

export function leafBytes(count: number, width: Width, nameBytes: number): number {
  return LEAF_HEADER_BYTES + count * MARK_BYTES + (count << width) + nameBytes;
}

/** A view of one leaf at a time, which stands at one of its members or just past the last. */
export class Leaf {
  block: Block = EMPTY_BLOCK;
  count = 0;
  width: Width = Width.Int8;
  /** This and the next five are places in `block`. */
  tagsAt = 0;
  lengthsAt = 0;
  scoresAt = 0;
  namesAt = 0;
  end = 0;
  /** Of the current member. */
  nameAt = 0;
  index = 0;

  constructor(readonly storage: Storage) {}

  get start(): number {
    return this.tagsAt - LEAF_HEADER_BYTES;
  }

  get bytes(): number {
    return this.end - this.start;
  }

  get nameBytes(): number {
    return this.end - this.namesAt;
  }

  get score(): number {
    return this.scoreAt(this.index);
  }

  get name(): Slice {
    const { block, nameAt, lengthByte } = this;
    return lengthByte === LONG
      ? followStub(this.storage.memory, block, nameAt)
      : new Slice(block, nameAt, lengthByte);
  }

  get hash(): number {
    const { block, nameAt, lengthByte } = this;
    return lengthByte === LONG
      ? block.getInt32(nameAt + STUB_HASH_AT, true)
      : this.storage.hasher.at(block, nameAt, lengthByte);
  }

  /** NULL for a short name. */
  get nameSlot(): Handle {
    return this.lengthByte === LONG ? this.block.getInt32(this.nameAt, true) : NULL;
  }

  get lengthByte(): number {
    return this.block.getUint8(this.lengthsAt + this.index);
  }

  /** Stands at the first member. */
  open(block: Block, start: number): this {
    const header = block.getInt32(start, true);
    const count = header & COUNT_MASK;
    this.block = block;
    this.count = count;
    this.width = (header >>> WIDTH_SHIFT) & Width.Double;
    this.tagsAt = start + LEAF_HEADER_BYTES;
    this.lengthsAt = this.tagsAt + count;
    this.scoresAt = this.lengthsAt + count;
    this.namesAt = this.scoresAt + (count << this.width);
    this.end = this.namesAt + (header >>> NAME_BYTES_SHIFT);
    this.nameAt = this.namesAt;
    this.index = 0;
    return this;
  }

  /** Writes only the header, and opens the leaf. */
  format(block: Block, start: number, count: number, width: Width, nameBytes: number): this {
    block.setInt32(start, count | (width << WIDTH_SHIFT) | (nameBytes << NAME_BYTES_SHIFT), true);
    return this.open(block, start);
  }

  /** For a leaf that may have moved: stays at the same member. */
  follow(block: Block, start: number): void {
    if (block === this.block && start === this.start) return;
    const { index } = this;
    const nameOffset = this.nameAt - this.namesAt;
    this.open(block, start);
    this.index = index;
    this.nameAt += nameOffset;
  }

  scoreAt(index: number): number {
    return readScore(this.block, this.scoresAt + (index << this.width), this.width);
  }

  /** What the names from one index up to another take. */
  nameBytesBetween(from: number, to: number): number {
    return sumBytes(this.block, this.lengthsAt + from, this.lengthsAt + to);
  }

  /** Counts from the current member or from an end, whichever is nearer. */
  seek(index: number): void {
    const { index: from, count } = this;
    if (index > from) {
      if (index - from <= count - index) this.nameAt += this.nameBytesBetween(from, index);
      else this.nameAt = this.end - this.nameBytesBetween(index, count);
    } else if (index < from) {
      if (from - index <= index) this.nameAt -= this.nameBytesBetween(index, from);
      else this.nameAt = this.namesAt + this.nameBytesBetween(0, index);
    }
    this.index = index;
  }

  next(): void {
    this.nameAt += this.lengthByte & STORED_BYTES_MASK;
    this.index++;
  }

  previous(): void {
    this.index--;
    this.nameAt -= this.lengthByte & STORED_BYTES_MASK;
  }

  /** The first index from `from` on with this tag; `count` or more if there is none. */
  findTag(tag: number, from: number): number {
    return findByte(this.block, this.tagsAt + from, this.lengthsAt, tag) - this.tagsAt;
  }

  /** Goes to the member, and returns whether there is one. */
  find(name: Slice, hash: number): boolean {
    const { block, count } = this;
    const lengthByte = lengthByteOf(name.length);
    for (let index = -1; ; ) {
      index = this.findTag(tagOf(hash), index + 1);
      if (index >= count) return false;
      if (block.getUint8(this.lengthsAt + index) !== lengthByte) continue;
      this.seek(index);
      const isSame =
        lengthByte === LONG
          ? this.hash === hash && this.name.equals(name)
          : equalBytes(block, this.nameAt, name.block, name.start, lengthByte);
      if (isSame) return true;
    }
  }

  /** Orders the current member's name and another, as `compareBytes` does. */
  compareName(name: Slice): number {
    const { lengthByte } = this;
    if (lengthByte === LONG) return this.name.compare(name);
    return compareBytes(this.block, this.nameAt, lengthByte, name.block, name.start, name.length);
  }

  /** Whether the current member comes before one that is not in the set with this score. */
  precedes(name: Slice, score: number): boolean {
    const own = this.score;
    return own === score ? this.compareName(name) < 0 : own < score;
  }

  /** Whether there are both lower and higher scores here, so that no other leaf can have this one. */
  surrounds(score: number): boolean {
    return this.scoreAt(0) < score && score < this.scoreAt(this.count - 1);
  }

  countBelowScore(score: number, orEqual: boolean): number {
    const { block, scoresAt, width } = this;
    let low = 0;
    for (let left = this.count; left > 0; left >>>= 1) {
      const other = readScore(block, scoresAt + ((low + (left >>> 1)) << width), width);
      // With no branch, since the CPU cannot guess which half it is.
      low += ((left + 1) >>> 1) & -(orEqual ? +(other <= score) : +(other < score));
    }
    return low;
  }

  countBelowName(name: Slice, orEqual: boolean): number {
    const { count } = this;
    if (count === 0 || this.scoreAt(0) === this.scoreAt(count - 1))
      return this.searchNames(0, count, name, orEqual);
    // Names are in no order here, and Redis takes the first that is not below.
    for (this.seek(0); this.index < count && this.isBelow(name, orEqual); ) this.next();
    return this.index;
  }

  /** How many members come before one that is not here with this score. */
  placeFor(name: Slice, score: number): number {
    const low = this.countBelowScore(score, false);
    if (low === this.count || this.scoreAt(low) !== score) return low;
    return this.searchNames(low, this.countBelowScore(score, true), name, false);
  }

  private isBelow(name: Slice, orEqual: boolean): boolean {
    return this.compareName(name) < (orEqual ? 1 : 0);
  }

  /** Among members of one score. */
  private searchNames(from: number, to: number, name: Slice, orEqual: boolean): number {
    let low = from;
    for (let high = to; low < high; ) {
      this.seek((low + high) >>> 1);
      if (this.isBelow(name, orEqual)) low = this.index + 1;
      else high = this.index;
    }
    return low;
  }
}
