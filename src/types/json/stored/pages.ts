// The pages of a `Tree`. Each is a count, then where each of its entries ends, then the entries.
//
// - A leaf's entries are items: the text of an element or of a whole member, and a comma. Their ends are in bytes.
// - A branch's are the numbers of lower pages. Their ends are in items.

import { type Block, copyBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { NO_PART, type PartId, type Parts } from './parts';

const WORD_BYTES = 4;
/** A page that would pass a limit is cut into pages of half as much. A leaf of one item may be longer. */
export const MAX_LEAF_BYTES = 2048;
export const MAX_LEAF_ITEMS = 128;
const MAX_BRANCH_ENTRIES = 64;

export const COMMA_TEXT: Slice = Slice.of(',');

/** A page, as its parent knows it. */
export interface Child {
  readonly id: PartId;
  /** The items in it or under it. */
  readonly size: number;
}

export class Page {
  readonly block: Block;
  readonly count: number;
  private readonly base: number;
  private readonly entriesStart: number;

  constructor(
    parts: Parts,
    id: PartId,
    /** The position of its first item in the whole tree. */
    readonly first: number = 0,
  ) {
    this.block = parts.blockOf(id);
    this.base = parts.startOf(id);
    this.count = this.block.getInt32(this.base, true);
    this.entriesStart = this.base + WORD_BYTES * (this.count + 1);
  }

  /** The bytes or items that come before an entry, or with `count` in all. */
  before(index: number): number {
    return index === 0 ? 0 : this.block.getInt32(this.base + WORD_BYTES * index, true);
  }

  itemStart(index: number): number {
    return this.entriesStart + this.before(index);
  }

  /** Before its comma. */
  itemEnd(index: number): number {
    return this.itemStart(index + 1) - 1;
  }

  childId(index: number): PartId {
    return this.block.getInt32(this.entriesStart + WORD_BYTES * index, true);
  }

  child(index: number): Child {
    return { id: this.childId(index), size: this.before(index + 1) - this.before(index) };
  }

  /** Of the child that has an item, or of the last one. */
  indexAbove(position: number): number {
    let low = 0;
    for (let high = this.count - 1; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.before(middle + 1) > position) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

/** Returns where the entries go. */
function writeEnds(parts: Parts, id: PartId, ends: readonly number[], from: number, to: number): number {
  const block = parts.blockOf(id);
  const before = from === 0 ? 0 : ends[from - 1];
  let at = parts.startOf(id);
  block.setInt32(at, to - from, true);
  for (let i = from; i < to; i++) {
    at += WORD_BYTES;
    block.setInt32(at, ends[i] - before, true);
  }
  return at + WORD_BYTES;
}

/** The first of the branches gets the number `reused`, unless that is NO_PART. */
export function storeBranches(parts: Parts, children: readonly Child[], reused: PartId): Child[] {
  const step = children.length > MAX_BRANCH_ENTRIES ? MAX_BRANCH_ENTRIES / 2 : MAX_BRANCH_ENTRIES;
  const branches: Child[] = [];
  for (let from = 0; from < children.length; from += step) {
    const group = children.slice(from, from + step);
    const ends: number[] = [];
    let size = 0;
    for (const child of group) {
      size += child.size;
      ends.push(size);
    }
    const id = parts.allocate(from === 0 ? reused : NO_PART, WORD_BYTES * (1 + 2 * group.length));
    const start = writeEnds(parts, id, ends, 0, group.length);
    const block = parts.blockOf(id);
    for (let i = 0; i < group.length; i++) block.setInt32(start + WORD_BYTES * i, group[i].id, true);
    branches.push({ id, size });
  }
  return branches;
}

/** Items on their way into leaves. It borrows their bytes until `store`, after which it is spent. */
export class Items {
  private readonly pieces: Slice[] = [];
  private readonly ends: number[] = [];
  private bytes = 0;
  private firstUnstored = 0;

  get count(): number {
    return this.ends.length;
  }

  /** Adds to the item that is being made. */
  append(block: Block, start: number, length: number): void {
    const last = this.pieces.length > 0 ? this.pieces[this.pieces.length - 1] : undefined;
    if (last?.block === block && last.start + last.length === start) last.length += length;
    else if (length > 0) this.pieces.push(new Slice(block, start, length));
    this.bytes += length;
  }

  /** For an item whose comma has been appended. */
  endItem(): void {
    this.ends.push(this.bytes);
  }

  /** The rest of an item but for its comma. */
  add(pieces: readonly Slice[]): void {
    for (const { block, start, length } of pieces) this.append(block, start, length);
    this.append(COMMA_TEXT.block, COMMA_TEXT.start, COMMA_TEXT.length);
    this.endItem();
  }

  addRange(leaf: Page, from: number, to: number): void {
    const shift = this.bytes - leaf.before(from);
    for (let i = from + 1; i <= to; i++) this.ends.push(leaf.before(i) + shift);
    this.append(leaf.block, leaf.itemStart(from), leaf.before(to) - leaf.before(from));
  }

  /** The first of the leaves gets the number `reused`, unless that is NO_PART. */
  store(parts: Parts, reused: PartId): Child[] {
    const { ends, count } = this;
    const fits = this.bytes <= MAX_LEAF_BYTES && count <= MAX_LEAF_ITEMS;
    const leaves: Child[] = [];
    for (let from = 0, before = 0; from < count; ) {
      let to = fits ? count : from + 1;
      while (to < count && to - from < MAX_LEAF_ITEMS / 2 && ends[to] - before <= MAX_LEAF_BYTES / 2) to++;
      const bytes = ends[to - 1] - before;
      const id = parts.allocate(from === 0 ? reused : NO_PART, WORD_BYTES * (1 + to - from) + bytes);
      this.moveText(parts.blockOf(id), writeEnds(parts, id, ends, from, to), bytes);
      leaves.push({ id, size: to - from });
      from = to;
      before += bytes;
    }
    return leaves;
  }

  private moveText(target: Block, start: number, bytes: number): void {
    for (let done = 0; done < bytes; ) {
      const piece = this.pieces[this.firstUnstored];
      const length = Math.min(piece.length, bytes - done);
      copyBytes(piece.block, piece.start, target, start + done, length);
      piece.start += length;
      piece.length -= length;
      if (piece.length === 0) this.firstUnstored++;
      done += length;
    }
  }
}
