// Bags of 32-bit hashes in the arenas, made to be cheap to change and seldom read.
//
// A bag is a binary trie on the hashes' top bits, whose leaves are buckets; most bags are one bucket. A bucket is a
// log: additions are appended at its front and removals at its back, so that neither searches or waits for memory.
// When the two meet, the removals cancel their additions, and the bucket is given a size to fit, or is forked.

import { startOf, WORD_BYTES } from '../../../memory/index-segment';
import { type Handle, type Memory, NULL } from '../../../memory/memory';

export const HASH_RANGE: number = 2 ** 32;

const HASH_BITS = 32;
const MAX_BUCKET_HASHES = 2048;
const GROWTH = 1.5;
/** With these, the smallest bucket fills a line of the CPU's cache. */
const SPARE_WORDS = 13;

/** The words that a bucket starts with. Its hashes follow. */
enum Bucket {
  /** For hashes. */
  Capacity,
  Additions,
  Removals,
  Hashes,
}

enum Fork {
  /** 0, which no bucket's capacity is. */
  Mark,
  Low,
  High,
  Words,
}

/** Some of a bag, and the cursor that comes after it: HASH_RANGE at the end. */
export interface HashRun {
  /** Good until the bag changes. It may have some from before the cursor. */
  readonly hashes: Int32Array;
  readonly next: number;
}

function sideOf(hash: number, depth: number): Fork {
  return Fork.Low + ((hash >>> (HASH_BITS - 1 - depth)) & 1);
}

/** The cursor just past the bucket at this depth that has this one. */
function endOf(cursor: number, depth: number): number {
  const span = HASH_RANGE / 2 ** depth;
  return cursor - (cursor % span) + span;
}

/** A bag is known by its root, which is NULL while it is empty. Calls that may move that return it. */
export class HashBags {
  /** A table of the removals that are being settled: their hashes, and 1 more than how many are left of each. */
  private removed = new Int32Array(0);
  private marks = new Int32Array(0);

  constructor(private readonly memory: Memory) {}

  /** Returns NULL if memory runs out, and the bag is then as it was. */
  add(root: Handle, hash: number): Handle {
    if (root === NULL) return this.addToFresh(this.newBucket(0), hash);
    const bucket = this.bucketOf(root, hash);
    // The last word is for a removal, which must not fail.
    if (this.roomIn(bucket) <= 1) return this.addToFresh(this.refit(root, hash, 0), hash);
    const words = this.memory.words(bucket);
    const at = startOf(bucket);
    words[at + Bucket.Hashes + words[at + Bucket.Additions]++] = hash;
    return root;
  }

  /** The bag must have the hash. */
  remove(root: Handle, hash: number): Handle {
    const bucket = this.bucketOf(root, hash);
    const words = this.memory.words(bucket);
    const at = startOf(bucket);
    const removals = ++words[at + Bucket.Removals];
    words[at + Bucket.Hashes + words[at + Bucket.Capacity] - removals] = hash;
    const isFit = this.roomIn(bucket) > 0 && removals <= (words[at + Bucket.Additions] >> 1) + SPARE_WORDS;
    return isFit ? root : this.refit(root, hash, 0) || root;
  }

  /** A cursor is a position in the order of unsigned hashes, which no change disturbs. */
  read(root: Handle, cursor: number): HashRun {
    let [node, depth] = [root, 0];
    while (this.isFork(node)) node = this.childOf(node, sideOf(cursor, depth++));
    return { hashes: this.hashesOf(node, this.settle(node)), next: endOf(cursor, depth) };
  }

  /** Passes the nodes from the root down to the cursor's bucket through `map`. */
  relocate(root: Handle, cursor: number, map: (slot: Handle) => Handle): { root: Handle; next: number } {
    const moved = map(root);
    let depth = 0;
    for (let node = moved; this.isFork(node); depth++) {
      const side = sideOf(cursor, depth);
      const child = map(this.childOf(node, side));
      this.memory.words(node)[startOf(node) + side] = child;
      node = child;
    }
    return { root: moved, next: endOf(cursor, depth) };
  }

  free(node: Handle): void {
    if (this.isFork(node)) for (const side of [Fork.Low, Fork.High]) this.free(this.childOf(node, side));
    this.memory.free(node);
  }

  private addToFresh(root: Handle, hash: number): Handle {
    return root === NULL ? NULL : this.add(root, hash);
  }

  private isFork(node: Handle): boolean {
    return this.memory.words(node)[startOf(node) + Fork.Mark] === 0;
  }

  private childOf(fork: Handle, side: Fork): Handle {
    return this.memory.words(fork)[startOf(fork) + side];
  }

  private bucketOf(root: Handle, hash: number): Handle {
    let node = root;
    for (let depth = 0; this.isFork(node); depth++) node = this.childOf(node, sideOf(hash, depth));
    return node;
  }

  private hashesOf(bucket: Handle, count: number): Int32Array {
    const first = startOf(bucket) + Bucket.Hashes;
    return this.memory.words(bucket).subarray(first, first + count);
  }

  private roomIn(bucket: Handle): number {
    const words = this.memory.words(bucket);
    const at = startOf(bucket);
    return words[at + Bucket.Capacity] - words[at + Bucket.Additions] - words[at + Bucket.Removals];
  }

  /** Settles the hash's bucket, and returns what takes the node's place: NULL if there is no memory for that. */
  private refit(node: Handle, hash: number, depth: number): Handle {
    const { memory } = this;
    if (this.isFork(node)) {
      const side = sideOf(hash, depth);
      const child = this.refit(this.childOf(node, side), hash, depth + 1);
      if (child !== NULL) memory.words(node)[startOf(node) + side] = child;
      return child && node;
    }
    const count = this.settle(node);
    const mustFork = count > MAX_BUCKET_HASHES && depth < HASH_BITS;
    const hasRoom = this.roomIn(node) > 1 + (count >> 2);
    if (!mustFork && hasRoom && memory.capacity(node) <= 2 * bytesFor(count)) return node;
    const successor = mustFork ? this.newFork(this.hashesOf(node, count), depth) : this.newBucket(count);
    if (successor === NULL) return NULL;
    if (!mustFork) this.copyHashes(node, successor, count);
    memory.free(node);
    return successor;
  }

  /** With `count` arbitrary hashes. */
  private newBucket(count: number): Handle {
    const bucket = this.memory.tryAllocate(bytesFor(count));
    if (bucket === NULL) return NULL;
    const words = this.memory.words(bucket);
    const at = startOf(bucket);
    words[at + Bucket.Capacity] = this.memory.capacity(bucket) / WORD_BYTES - Bucket.Hashes;
    words[at + Bucket.Additions] = count;
    words[at + Bucket.Removals] = 0;
    return bucket;
  }

  private copyHashes(from: Handle, to: Handle, count: number): void {
    const source = this.memory.words(from);
    const target = this.memory.words(to);
    for (let i = Bucket.Hashes; i < Bucket.Hashes + count; i++)
      target[startOf(to) + i] = source[startOf(from) + i];
  }

  private newFork(hashes: Int32Array, depth: number): Handle {
    const { memory } = this;
    const halves = [Fork.Low, Fork.High].map((side) => {
      const half = hashes.filter((hash) => sideOf(hash, depth) === side);
      const bucket = this.newBucket(half.length);
      if (bucket !== NULL) this.hashesOf(bucket, half.length).set(half);
      return bucket;
    });
    const fork = halves.includes(NULL) ? NULL : memory.tryAllocate(Fork.Words * WORD_BYTES);
    if (fork === NULL) for (const half of halves) memory.freeIfAny(half);
    else memory.words(fork).set([0, ...halves], startOf(fork));
    return fork;
  }

  /** Has each removal cancel one addition, and returns how many hashes are left. */
  private settle(bucket: Handle): number {
    const words = this.memory.words(bucket);
    const at = startOf(bucket);
    const first = at + Bucket.Hashes;
    const removals = words[at + Bucket.Removals];
    if (removals === 0) return words[at + Bucket.Additions];
    const mask = this.clearTable(removals);
    const { removed, marks } = this;
    const end = first + words[at + Bucket.Capacity];
    for (let i = end - removals; i < end; i++) {
      const place = this.placeOf(words[i], mask);
      removed[place] = words[i];
      marks[place] = (marks[place] || 1) + 1;
    }
    let kept = 0;
    for (let i = first, last = first + words[at + Bucket.Additions]; i < last; i++) {
      const place = this.placeOf(words[i], mask);
      if (marks[place] > 1) marks[place]--;
      else words[first + kept++] = words[i];
    }
    words[at + Bucket.Additions] = kept;
    words[at + Bucket.Removals] = 0;
    return kept;
  }

  /** Makes it at most a quarter full for this many, and returns the mask of its places. */
  private clearTable(count: number): number {
    const size = 4 << (HASH_BITS - Math.clz32(count));
    if (size > this.marks.length) [this.removed, this.marks] = [new Int32Array(size), new Int32Array(size)];
    else this.marks.fill(0, 0, size);
    return size - 1;
  }

  private placeOf(hash: number, mask: number): number {
    let place = hash & mask;
    while (this.marks[place] !== 0 && this.removed[place] !== hash) place = (place + 1) & mask;
    return place;
  }
}

function bytesFor(count: number): number {
  return (Bucket.Hashes + Math.ceil(count * GROWTH) + SPARE_WORDS) * WORD_BYTES;
}
