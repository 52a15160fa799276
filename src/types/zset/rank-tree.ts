// The order of a large sorted set: a B+tree of (score, record) in which a branch knows how many members are
// below each child, so that a rank is as quick to find as a score. Records are read only to break ties.
//
// - A branch's item repeats its child's first member exactly, so none refers to a record that has gone.
// - Only the root may be empty. A node that falls under half full joins a neighbour, if both fit with room left.
// - A full node splits on the way down, before anything else changes: running out of memory leaves a sound tree.
//   At either end of its parent it splits at that end, so members that arrive in order leave full nodes behind.

import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import type { MemberTable } from './member-table';
import {
  BRANCH_ITEM_BYTES,
  childOf,
  countOf,
  itemAt,
  LEAF_ITEM_BYTES,
  recordOf,
  scoreOf,
  setChild,
  setMember,
  setWeight,
  spliceItems,
  weightBefore,
  weightOf,
} from './node-layout';
import { Probe } from './probe';
import type { ScoreTest, ScoreVisitor } from './score-store';
import { TreeNodes } from './tree-nodes';

export class RankTree {
  root: Handle;
  private height = 0;
  /** The second result of `seek` and `childHolding`. */
  private index = 0;
  private readonly nodes: TreeNodes;
  private readonly probe: Probe;

  constructor(
    private readonly memory: Memory,
    private readonly members: MemberTable,
  ) {
    this.nodes = new TreeNodes(memory);
    this.probe = new Probe(memory, members);
    this.root = this.nodes.allocate(0);
  }

  get bytes(): number {
    return this.nodes.bytes;
  }

  countBelowScore(score: number, orEqual: boolean): number {
    this.probe.aimAtScore(score, orEqual);
    return this.countPreceding();
  }

  countBelowName(name: Slice, orEqual: boolean): number {
    this.probe.aimAtName(name, orEqual);
    const count = this.countPreceding();
    this.probe.forgetName();
    return count;
  }

  rankOf(score: number, record: Handle): number {
    this.probe.aimAtMember(score, record);
    return this.countPreceding() - 1;
  }

  insert(score: number, record: Handle): void {
    this.probe.aimAtMember(score, record);
    if (this.nodes.isFull(this.root, this.height)) {
      this.root = this.nodes.allocateAbove(this.root, this.height);
      this.height++;
    }
    this.insertBelow(this.root, this.height);
  }

  remove(score: number, record: Handle): void {
    this.probe.aimAtMember(score, record);
    this.removeBelow(this.root, this.height);
    this.dropLevels();
  }

  /** Removes a range of ranks, and hands over each record when the tree will not read it again. */
  removeRange(from: number, to: number, onRemoved: (record: Handle) => void): void {
    for (let left = to - from; left > 0; ) {
      left -= this.removeRun(this.root, this.height, from, left, onRemoved);
      this.dropLevels();
    }
  }

  /** Goes down from the root for each leaf, which costs little beside reading the leaf's records. */
  walk(from: number, to: number, reverse: boolean, test: ScoreTest | undefined, visit: ScoreVisitor): void {
    const step = reverse ? -LEAF_ITEM_BYTES : LEAF_ITEM_BYTES;
    for (let done = 0; done < to - from; ) {
      const leaf = this.seek(reverse ? to - 1 - done : from + done);
      const { index } = this;
      const block = this.memory.block(leaf);
      const count = Math.min(to - from - done, reverse ? index + 1 : countOf(block, leaf) - index);
      let item = itemAt(leaf, 0, index);
      if (!test) this.touchRecords(block, item, step, count);
      for (let i = 0; i < count; i++, item += step) {
        const score = scoreOf(block, item);
        if (!test || test(score)) visit(this.members.name(recordOf(block, item)), score);
      }
      done += count;
    }
  }

  /** Follows a record that has moved, whose old slot can no longer be read. */
  replaceRecord(score: number, old: Handle, moved: Handle): void {
    this.probe.aimAtMember(score, old, this.members.name(moved));
    for (let node = this.root, height = this.height; height >= 0; height--) {
      const block = this.memory.block(node);
      const item = itemAt(node, height, this.probe.search(block, node, height) - 1);
      if (recordOf(block, item) === old) setMember(block, item, score, moved);
      if (height > 0) node = childOf(block, item);
    }
    this.probe.forgetName();
  }

  /** Relocates the nodes that lead to a rank, and returns the first rank of the next leaf. */
  relocatePath(rank: number): number {
    this.root = this.memory.relocate(this.root);
    let node = this.root;
    this.index = rank;
    for (let height = this.height; height > 0; height--) {
      const block = this.memory.block(node);
      const item = itemAt(node, height, this.childHolding(block, node, this.index));
      node = this.memory.relocate(childOf(block, item));
      setChild(block, item, node);
    }
    return rank - this.index + countOf(this.memory.block(node), node);
  }

  /** See `Reclaimable`. */
  dismantle(count: number): boolean {
    return this.nodes.dismantle(this.root, count);
  }

  private countPreceding(): number {
    let count = 0;
    for (let node = this.root, height = this.height; ; height--) {
      const block = this.memory.block(node);
      const found = this.probe.search(block, node, height);
      if (height === 0 || found === 0) return count + found;
      count += weightBefore(block, node, height, found - 1);
      node = childOf(block, itemAt(node, height, found - 1));
    }
  }

  /** The node must not be full. */
  private insertBelow(node: Handle, height: number): void {
    const block = this.memory.block(node);
    const found = this.probe.search(block, node, height);
    if (height === 0)
      return setMember(block, spliceItems(block, node, found, 0, 1), this.probe.score, this.probe.record);

    const index = Math.max(0, found - 1);
    const item = itemAt(node, height, index);
    if (this.nodes.isFull(childOf(block, item), height - 1)) {
      this.splitForProbe(block, node, height, index);
      if (this.probe.precedes(block, item + BRANCH_ITEM_BYTES))
        return this.insertInto(block, item + BRANCH_ITEM_BYTES, height);
    }
    this.insertInto(block, item, height);
    if (found === 0) setMember(block, item, this.probe.score, this.probe.record);
  }

  private insertInto(block: Block, item: number, height: number): void {
    this.insertBelow(childOf(block, item), height - 1);
    setWeight(block, item, weightOf(block, item) + 1);
  }

  private splitForProbe(block: Block, node: Handle, height: number, index: number): void {
    const child = childOf(block, itemAt(node, height, index));
    const childBlock = this.memory.block(child);
    const count = countOf(childBlock, child);
    const found = this.probe.search(childBlock, child, height - 1);
    let kept = count >>> 1;
    if (found === 0) kept = 1;
    else if (found === count && index === countOf(block, node) - 1) kept = count - 1;
    this.nodes.splitChild(block, node, height, index, kept);
  }

  private removeBelow(node: Handle, height: number): void {
    const block = this.memory.block(node);
    const index = this.probe.search(block, node, height) - 1;
    if (height === 0) {
      spliceItems(block, node, index, 1, 0);
    } else {
      this.removeBelow(childOf(block, itemAt(node, height, index)), height - 1);
      this.nodes.mend(block, node, height, index, 1);
    }
  }

  /** Removes up to `limit` members of one leaf, from a rank below this node on. Returns how many. */
  private removeRun(
    node: Handle,
    height: number,
    rank: number,
    limit: number,
    onRemoved: (record: Handle) => void,
  ): number {
    const block = this.memory.block(node);
    if (height === 0) {
      const removed = Math.min(limit, countOf(block, node) - rank);
      for (let i = 0; i < removed; i++) onRemoved(recordOf(block, itemAt(node, 0, rank + i)));
      spliceItems(block, node, rank, removed, 0);
      return removed;
    }
    const index = this.childHolding(block, node, rank);
    const child = childOf(block, itemAt(node, height, index));
    const removed = this.removeRun(child, height - 1, this.index, limit, onRemoved);
    this.nodes.mend(block, node, height, index, removed);
    return removed;
  }

  /** Returns the leaf that holds a rank, and leaves the member's place in it in `index`. */
  private seek(rank: number): Handle {
    let node = this.root;
    this.index = rank;
    for (let height = this.height; height > 0; height--) {
      const block = this.memory.block(node);
      node = childOf(block, itemAt(node, height, this.childHolding(block, node, this.index)));
    }
    return node;
  }

  /** Returns which of a branch's children holds a rank, and leaves the rank within that child in `index`. */
  private childHolding(block: Block, branch: Handle, rank: number): number {
    let child = 0;
    let rest = rank;
    for (let item = itemAt(branch, 1, 0); weightOf(block, item) <= rest; item += BRANCH_ITEM_BYTES) {
      rest -= weightOf(block, item);
      child++;
    }
    this.index = rest;
    return child;
  }

  /** Reads in a tight loop wait for memory side by side. */
  private touchRecords(block: Block, first: number, step: number, count: number): void {
    let residue = 0;
    for (let i = 0; i < count; i++) {
      const record = recordOf(block, first + i * step);
      residue ^= this.memory.block(record).getUint8(offsetOf(record));
    }
    this.memory.residue = residue;
  }

  private dropLevels(): void {
    while (this.height > 0) {
      const { root, height } = this;
      const block = this.memory.block(root);
      if (countOf(block, root) > 1) return;
      this.root = childOf(block, itemAt(root, height, 0));
      this.height--;
      this.nodes.free(root, height);
    }
  }
}
