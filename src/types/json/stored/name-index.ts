// Gives the positions of a large object's members by their names: a trie over the names' hashes, with sorted buckets
// at its ends. An entry is one double, a hash above a position. A bucket that is split keeps its part's number.

import { type Block, writeText } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { endOfString } from '../text/scanning';
import { spells } from '../text/strings';
import type { Page } from './pages';
import { NO_PART, type PartId } from './parts';
import type { Tree } from './tree';

/** Up to this many members, looking at each is as quick. */
const MAX_UNINDEXED = 16;
const MAX_BUCKET_ENTRIES = 64;
const MAX_SCRATCH_NAME_BYTES = 256;

const HASH_BITS = 24;
const DIGIT_BITS = 4;
const DIGITS = 1 << DIGIT_BITS;
const POSITIONS = 2 ** (53 - HASH_BITS);

// A part starts with its count of entries, or with FORK if a part's number for each digit follows instead.
const FORK = -1;
const WORD_BYTES = 4;
const ENTRY_BYTES = 8;

/** A part on the way to a hash, and how many of the hash's bits lie below it. */
interface Level {
  readonly id: PartId;
  readonly bitsLeft: number;
}

export class NameIndex {
  constructor(private readonly tree: Tree) {}

  /** The position of the member whose name has this text, or -1. */
  find(name: string): number {
    const { tree } = this;
    if (tree.index === NO_PART) return this.findByLooking(name);
    const hash = this.hashOfText(name);
    const { id } = this.bucketFor(hash);
    const block = tree.parts.blockOf(id);
    const start = tree.parts.startOf(id);
    const end = start + tree.parts.lengthOf(id);
    for (let at = start + WORD_BYTES; at < end; at += ENTRY_BYTES) {
      const position = block.getFloat64(at, true) - hash * POSITIONS;
      if (position >= POSITIONS) break;
      if (position >= 0 && isNamed(tree.leafAt(position | 0), position | 0, name)) return position | 0;
    }
    return -1;
  }

  /** For an object that has no index: makes one, if it has enough members. */
  buildIfWorthwhile(): void {
    const { tree } = this;
    if (tree.size <= MAX_UNINDEXED) return;
    const entries = new Float64Array(tree.size);
    tree.forEachItem(0, tree.size, (leaf, index) => {
      entries[leaf.first + index] = this.hashAt(leaf, index) * POSITIONS + leaf.first + index;
    });
    tree.setIndex(this.store({ id: NO_PART, bitsLeft: HASH_BITS }, entries.sort()));
  }

  /** After a member has been put at this position. */
  add(position: number): void {
    if (this.tree.index === NO_PART) this.buildIfWorthwhile();
    else this.edit(position, (entries, entry) => Float64Array.of(...entries, entry).sort());
  }

  /** Before the member at this position goes. */
  remove(position: number): void {
    if (this.tree.index !== NO_PART)
      this.edit(position, (entries, entry) => entries.filter((it) => it !== entry));
  }

  free(id: PartId = this.tree.index): void {
    if (id === NO_PART) return;
    if (this.wordOf(id, 0) === FORK)
      for (let digit = 0; digit < DIGITS; digit++) this.free(this.wordOf(id, 1 + digit));
    this.tree.parts.free(id);
  }

  private findByLooking(name: string): number {
    for (let position = 0; position < this.tree.size; ) {
      const leaf = this.tree.leafAt(position);
      for (; position < leaf.first + leaf.count; position++)
        if (isNamed(leaf, position, name)) return position;
    }
    return -1;
  }

  private edit(position: number, change: (entries: Float64Array, entry: number) => Float64Array): void {
    const { parts } = this.tree;
    const leaf = this.tree.leafAt(position);
    const hash = this.hashAt(leaf, position - leaf.first);
    const bucket = this.bucketFor(hash);
    const block = parts.blockOf(bucket.id);
    const start = parts.startOf(bucket.id) + WORD_BYTES;
    const entries = new Float64Array(this.wordOf(bucket.id, 0));
    for (let i = 0; i < entries.length; i++) entries[i] = block.getFloat64(start + i * ENTRY_BYTES, true);
    this.store(bucket, change(entries, hash * POSITIONS + position));
  }

  private bucketFor(hash: number): Level {
    let id = this.tree.index;
    let bitsLeft = HASH_BITS;
    while (this.wordOf(id, 0) === FORK) {
      bitsLeft -= DIGIT_BITS;
      id = this.wordOf(id, 1 + digitOf(hash, bitsLeft));
    }
    return { id, bitsLeft };
  }

  private store(level: Level, entries: Float64Array): PartId {
    if (entries.length > MAX_BUCKET_ENTRIES && level.bitsLeft > 0) return this.storeFork(level, entries);
    const { parts } = this.tree;
    const id = parts.allocate(level.id, WORD_BYTES + entries.length * ENTRY_BYTES);
    const block = parts.blockOf(id);
    const start = parts.startOf(id);
    block.setInt32(start, entries.length, true);
    for (let i = 0; i < entries.length; i++)
      block.setFloat64(start + WORD_BYTES + i * ENTRY_BYTES, entries[i], true);
    return id;
  }

  private storeFork(level: Level, entries: Float64Array): PartId {
    const { parts } = this.tree;
    const bitsLeft = level.bitsLeft - DIGIT_BITS;
    const id = parts.allocate(level.id, WORD_BYTES * (1 + DIGITS));
    const block = parts.blockOf(id);
    const start = parts.startOf(id);
    block.setInt32(start, FORK, true);
    for (let digit = 0, from = 0; digit < DIGITS; digit++) {
      let to = from;
      while (to < entries.length && digitOf(entries[to] / POSITIONS, bitsLeft) === digit) to++;
      const child = this.store({ id: NO_PART, bitsLeft }, entries.subarray(from, to));
      block.setInt32(start + WORD_BYTES * (1 + digit), child, true);
      from = to;
    }
    return id;
  }

  private wordOf(id: PartId, index: number): number {
    const { parts } = this.tree;
    return parts.blockOf(id).getInt32(parts.startOf(id) + WORD_BYTES * index, true);
  }

  private hashAt(leaf: Page, index: number): number {
    const start = leaf.itemStart(index);
    return this.hashOf(leaf.block, start, endOfString(leaf.block, start, leaf.itemEnd(index)) - start);
  }

  private hashOfText(name: string): number {
    if (name.length > MAX_SCRATCH_NAME_BYTES) return this.hashOf(Slice.of(name).block, 0, name.length);
    const block = this.tree.parts.storage.scratch(name.length);
    writeText(block, 0, name);
    return this.hashOf(block, 0, name.length);
  }

  private hashOf(block: Block, start: number, length: number): number {
    return this.tree.parts.storage.hasher.at(block, start, length) >>> (32 - HASH_BITS);
  }
}

function digitOf(hash: number, bitsLeft: number): number {
  return (hash >>> bitsLeft) & (DIGITS - 1);
}

/** The text of one name is never the start of another's, since it ends at its first bare quote. */
function isNamed(leaf: Page, position: number, name: string): boolean {
  const start = leaf.itemStart(position - leaf.first);
  return name.length < leaf.itemEnd(position - leaf.first) - start && spells(leaf.block, start, name);
}
