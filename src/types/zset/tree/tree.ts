// A large sorted set: leaves under a counted B+tree, with an index from names to leaves. No leaf is empty.

import type { Slice } from '../../../base/bytes/slice';
import { HashIndex } from '../../../memory/hash-index';
import type { Handle } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { LONG_NAMES } from '../flags';
import { bytesAfterInsert, cut, freeLongNames, insert, rescore, widen } from '../leaf/edits';
import { Leaf, leafBytes } from '../leaf/leaf';
import { widthOf } from '../leaf/scores';
import { Branch } from './branch';
import { addWeight, leafBeside, outermostLeaf, rankOf, Side } from './branching';
import { indexedTagsFor, isIndexed, NameIndex } from './name-index';
import { At, FIRST_NODE, NO_NODE, type NodeId, Nodes } from './nodes';
import { MAX_LEAF_MEMBERS, splitLeaf, tidyLeaf } from './regrouping';

/** A smaller set stays in the CPU's cache by itself, if it is used much. */
export const MIN_SIZE_TO_PREFETCH = 8192;
const POPS_AHEAD = 16;
const UNKNOWN = -1;

/** Moves `leaf` about in the tree, and writes through it. */
export class Tree {
  readonly nodes: Nodes;
  /** Of the open leaf. */
  private id: NodeId = NO_NODE;
  /** How many members come before the open leaf's, if that has been worked out. */
  private knownRank = UNKNOWN;
  private nameIndex: NameIndex | undefined = undefined;

  constructor(
    entry: Entry,
    private readonly leaf: Leaf,
  ) {
    this.nodes = new Nodes(entry);
  }

  get size(): number {
    return this.nodes.read(At.Size);
  }

  get names(): NameIndex {
    this.nameIndex ??= new NameIndex(this.nodes);
    return this.nameIndex;
  }

  /** How many members come before the open leaf's. */
  get leafRank(): number {
    if (this.knownRank === UNKNOWN) this.knownRank = rankOf(this.nodes, this.id);
    return this.knownRank;
  }

  /** Returns whether the id is a leaf's. */
  open(id: NodeId): boolean {
    this.id = id;
    this.knownRank = UNKNOWN;
    return this.nodes.open(id, this.leaf);
  }

  /** There must be a leaf on that side. The view stands at its near end. */
  openBeside(side: Side): void {
    this.open(leafBeside(this.nodes, this.id, side));
    if (side === Side.Lower) this.leaf.seek(this.leaf.count);
  }

  find(name: Slice, hash: number): boolean {
    const { nodes, leaf } = this;
    if (!isIndexed(nodes, hash)) return this.findInAnyLeaf(name, hash);
    // A search needs no `NameIndex`, and this view is never allocated once it is compiled.
    const hashes = new HashIndex(nodes.memory, nodes.read(At.Index));
    for (let nth = 0; ; nth++) {
      const id = hashes.findNth(hash, nth);
      if (id === NO_NODE) return false;
      this.open(id);
      if (leaf.find(name, hash)) return true;
    }
  }

  seek(rank: number): void {
    const { knownRank, leaf } = this;
    if (knownRank === UNKNOWN || rank < knownRank || rank >= knownRank + leaf.count) this.openAtRank(rank);
    leaf.seek(rank - this.knownRank);
  }

  countBelowScore(score: number, orEqual: boolean): number {
    const { nodes, leaf } = this;
    if (this.knownRank === UNKNOWN || !leaf.surrounds(score)) {
      let id = nodes.read(At.Root);
      for (let level = nodes.read(At.Height); level > 0; level--) {
        const branch = new Branch(nodes, id);
        id = branch.childAt(branch.positionFor(score, orEqual));
      }
      this.open(id);
    }
    return this.leafRank + leaf.countBelowScore(score, orEqual);
  }

  countBelowName(name: Slice, orEqual: boolean): number {
    const { nodes } = this;
    let id = nodes.read(At.Root);
    for (let level = nodes.read(At.Height); level > 0; level--) {
      const branch = new Branch(nodes, id);
      id = branch.childAt(this.searchChildren(branch, level, 0, branch.count - 1, name, undefined));
    }
    this.open(id);
    return this.leafRank + this.leaf.countBelowName(name, orEqual);
  }

  /** `slot` is what `setAside` gave. If memory runs out, the members are as they were. */
  add(name: Slice, slot: Handle, score: number): void {
    const { nodes, names, leaf } = this;
    const tags = indexedTagsFor(this.size + 1);
    if (tags > nodes.read(At.IndexedTags)) names.extend(tags);
    this.openWithRoom(this.leafFor(name, score), name, score);
    names.add(leaf.storage.hasher.of(name), this.id);
    insert(leaf, name, slot, score);
    addWeight(nodes, this.id, 1);
  }

  /** Gives the current member, whose name this is, another score. */
  rescore(name: Slice, score: number): void {
    const { id, leaf } = this;
    const target = leaf.surrounds(score) ? id : this.leafFor(name, score);
    if (target !== id) return this.transfer(target, name, score);
    const width = widthOf(score);
    if (width > leaf.width) {
      this.makeRoom(leafBytes(leaf.count, width, leaf.nameBytes));
      widen(leaf, width);
    }
    rescore(leaf, name, score);
  }

  /** Removes members of the open leaf from the current one on, which must not be all of the set's. It never fails. */
  remove(count: number): void {
    const { nodes, leaf } = this;
    if (count === 1 && leaf.count % POPS_AHEAD === 0 && this.size >= MIN_SIZE_TO_PREFETCH) this.readAhead();
    this.names.moveRun(leaf, count, this.id, NO_NODE);
    if (nodes.entry.flags & LONG_NAMES) freeLongNames(leaf, count);
    this.cut(count);
  }

  private findInAnyLeaf(name: Slice, hash: number): boolean {
    const lastId = this.nodes.read(At.LastId);
    for (let id = FIRST_NODE; id <= lastId; id++)
      if (this.open(id) && this.leaf.find(name, hash)) return true;
    return false;
  }

  private openAtRank(rank: number): void {
    const { nodes } = this;
    let id = nodes.read(At.Root);
    let rest = rank;
    for (let level = nodes.read(At.Height); level > 0; level--) {
      const branch = new Branch(nodes, id);
      let position = 0;
      for (; rest >= branch.weightAt(position); position++) rest -= branch.weightAt(position);
      id = branch.childAt(position);
    }
    this.open(id);
    this.knownRank = rank - rest;
  }

  /** Where a member belongs that is not in the set with this score. */
  private leafFor(name: Slice, score: number): NodeId {
    const { nodes } = this;
    let id = nodes.read(At.Root);
    for (let level = nodes.read(At.Height); level > 0; level--) {
      const branch = new Branch(nodes, id);
      let position = branch.positionFor(score, true);
      if (position > 0 && branch.boundAt(position) === score) {
        position = this.searchChildren(
          branch,
          level,
          branch.positionFor(score, false),
          position,
          name,
          score,
        );
      }
      id = branch.childAt(position);
    }
    return id;
  }

  /** Of the children from `first` through `last`, the last that starts before this member; with no score, by name. */
  private searchChildren(
    branch: Branch,
    level: number,
    first: number,
    last: number,
    name: Slice,
    score: number | undefined,
  ): number {
    const { nodes } = this;
    const probe = new Leaf(this.leaf.storage);
    let low = first;
    for (let high = last; low < high; ) {
      const middle = (low + high + 1) >>> 1;
      nodes.open(outermostLeaf(nodes, branch.childAt(middle), level - 1, Side.Lower), probe);
      if (score === undefined ? probe.compareName(name) <= 0 : probe.precedes(name, score)) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Opens the leaf that `leafFor` gave, or the right half of it, with room for the member. */
  private openWithRoom(id: NodeId, name: Slice, score: number): void {
    const { leaf } = this;
    this.open(id);
    if (leaf.count >= MAX_LEAF_MEMBERS) {
      leaf.seek(leaf.count - 1);
      // Members that arrive in order leave full leaves behind, and go on in one with room for as many.
      if (leaf.precedes(name, score)) splitLeaf(this.nodes, this.names, id, leaf, leaf.index, leaf.bytes);
      else splitLeaf(this.nodes, this.names, id, leaf, leaf.count >>> 1);
      this.open(this.leafFor(name, score));
    }
    this.makeRoom(bytesAfterInsert(leaf, name, score));
  }

  private makeRoom(bytes: number): void {
    const { nodes, id } = this;
    if (bytes > nodes.memory.capacity(nodes.handleOf(id))) nodes.resize(id, this.leaf, bytes);
  }

  /** Only the insertion can run out of memory, so it goes first. */
  private transfer(target: NodeId, name: Slice, score: number): void {
    const { id, leaf } = this;
    const { index, nameSlot } = leaf;
    this.openWithRoom(target, name, score);
    insert(leaf, name, nameSlot, score);
    addWeight(this.nodes, this.id, 1);
    this.names.move(leaf.storage.hasher.of(name), id, this.id);
    this.open(id);
    leaf.seek(index);
    this.cut(1);
  }

  private cut(count: number): void {
    const { nodes, id, leaf } = this;
    cut(leaf, count);
    addWeight(nodes, id, -count);
    tidyLeaf(nodes, this.names, id, leaf);
    this.knownRank = UNKNOWN;
  }

  /** A queue is popped one member at a time, so the index slots of the next few are fetched together. */
  private readAhead(): void {
    const { leaf } = this;
    const { index } = leaf;
    if (index > 0 && index < leaf.count - 1) return;
    leaf.seek(index === 0 ? 0 : leaf.count - POPS_AHEAD);
    this.names.prefetchRun(leaf, POPS_AHEAD);
    leaf.seek(index);
  }
}
