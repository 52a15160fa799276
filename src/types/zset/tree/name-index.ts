// From a name's hash to the id of its leaf, where its tag finds it. So a name is stored once.
//
// The index costs about as much as a short member does, so a set does not pay for it all at once: it covers the
// names whose tags are below a limit, which rises as the set grows. The other names are looked for in every leaf,
// while there are few.

import type { Block } from '../../../base/bytes/block';
import { HashIndex } from '../../../memory/hash-index';
import { WORD_BYTES } from '../../../memory/index-segment';
import { Leaf } from '../leaf/leaf';
import { TAG_COUNT, tagOf } from '../leaf/names';
import { At, FIRST_NODE, NO_NODE, type NodeId, type Nodes } from './nodes';

export const MAX_UNINDEXED_SIZE = 512;
const TAGS_PER_STEP = TAG_COUNT / 4;
const MEMBERS_PER_STEP = 96;

export function indexedTagsFor(size: number): number {
  const steps = Math.ceil(Math.max(0, size - MAX_UNINDEXED_SIZE) / MEMBERS_PER_STEP);
  return Math.min(TAG_COUNT, steps * TAGS_PER_STEP);
}

export function isIndexed(nodes: Nodes, hash: number): boolean {
  return tagOf(hash) < nodes.read(At.IndexedTags);
}

export class NameIndex {
  readonly hashes: HashIndex;

  constructor(private readonly nodes: Nodes) {
    this.hashes = new HashIndex(nodes.memory, nodes.read(At.Index));
  }

  covers(hash: number): boolean {
    return isIndexed(this.nodes, hash);
  }

  /** For an empty index, which is about to get all the members of a set of this size. */
  prepareFor(size: number): void {
    const tags = indexedTagsFor(size);
    this.nodes.write(At.IndexedTags, tags);
    try {
      if (tags === TAG_COUNT) this.hashes.reserve(size);
    } finally {
      this.nodes.write(At.Index, this.hashes.root);
    }
  }

  add(hash: number, id: NodeId): void {
    if (this.covers(hash)) this.insert(hash, id);
  }

  /** To NO_NODE, for a member that leaves the set. It never fails. */
  move(hash: number, from: NodeId, to: NodeId): void {
    if (!this.covers(hash)) return;
    if (to === NO_NODE) this.remove(hash, from);
    else this.hashes.replace(hash, from, to);
  }

  /** The same for `count` members from the leaf's current one on. */
  moveRun(leaf: Leaf, count: number, from: NodeId, to: NodeId): void {
    if (count === 1) return this.move(leaf.hash, from, to);
    const hashes = this.prefetchRun(leaf, count);
    for (let i = 0; i < count; i++) this.move(hashes.getInt32(i * WORD_BYTES, true), from, to);
  }

  /** Gets those members' index slots into the CPU's cache together, and returns their hashes. The leaf stays put. */
  prefetchRun(leaf: Leaf, count: number): Block {
    const { storage, index } = leaf;
    const hashes = storage.scratch(count * WORD_BYTES);
    for (let i = 0; i < count; i++, leaf.next()) {
      const { hash } = leaf;
      hashes.setInt32(i * WORD_BYTES, hash, true);
      this.hashes.prefetch(hash, storage.prefetcher);
    }
    storage.prefetcher.run();
    leaf.seek(index);
    return hashes;
  }

  /** Covers the tags below this one too. If memory runs out, nothing has changed. */
  extend(tags: number): void {
    const sizeBefore = this.hashes.size;
    try {
      this.forEachUncovered(tags, (hash, id) => this.insert(hash, id));
    } catch (error) {
      this.forEachUncovered(tags, (hash, id) => {
        if (this.hashes.size > sizeBefore) this.remove(hash, id);
      });
      throw error;
    }
    this.nodes.write(At.IndexedTags, tags);
  }

  private forEachUncovered(tags: number, visit: (hash: number, id: NodeId) => void): void {
    const { nodes } = this;
    const covered = nodes.read(At.IndexedTags);
    const leaf = new Leaf(nodes.entry.storage);
    for (let id = FIRST_NODE; id <= nodes.read(At.LastId); id++) {
      if (!nodes.open(id, leaf)) continue;
      for (; leaf.index < leaf.count; leaf.next()) {
        const tag = leaf.block.getUint8(leaf.tagsAt + leaf.index);
        if (tag >= covered && tag < tags) visit(leaf.hash, id);
      }
    }
  }

  private insert(hash: number, id: NodeId): void {
    try {
      this.hashes.insert(hash, id);
    } finally {
      this.nodes.write(At.Index, this.hashes.root);
    }
  }

  private remove(hash: number, id: NodeId): void {
    this.hashes.remove(hash, id);
    this.nodes.write(At.Index, this.hashes.root);
  }
}
