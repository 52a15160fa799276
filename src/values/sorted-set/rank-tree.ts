// The order of a large sorted set: a B+tree of (score, record) in which a branch knows how many members are
// below each child, so that a rank is as quick to find as a score. Records are read only to break ties.
//
// - A branch's item repeats its child's first member exactly, so none refers to a record that has gone.
// - Only the root may be empty. A node that falls under half full joins a neighbour, if both fit with room left.
// - A full node splits on the way down, before anything else changes: running out of memory leaves a sound tree.
//   At either end of its parent it splits at that end, so members that arrive in order leave full nodes behind.

import type { Block } from '../../base/block';
import type { Slice } from '../../base/slice';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';
import type { MemberTable } from '../member-table';
import type { ScoreTest, ScoreVisitor } from './score-store';
import {
  BRANCH_ITEM_BYTES,
  capacityOf,
  childOf,
  countOf,
  heightOf,
  initNode,
  itemAt,
  itemBytes,
  LEAF_ITEM_BYTES,
  moveTail,
  nodeBytes,
  recordOf,
  scoreOf,
  setChild,
  setMember,
  setWeight,
  spliceItems,
  touch,
  weightBefore,
  weightOf,
} from './tree-node';

const MAX_MERGED_FILL = 0.75;

/** What a search compares members with. */
enum Probe {
  Member,
  Score,
  Name,
}

export class RankTree {
  bytes = 0;
  root: Handle;
  /** What was read only to warm the CPU's cache, kept so that the compiler cannot drop the reads. */
  residue = 0;
  private height = 0;
  /** The second result of `seek` and `childHolding`. */
  private index = 0;
  private doomed: Handle[] | undefined = undefined;

  // What is being searched for. Fields rather than arguments, which would box the score at each call.
  private probe = Probe.Member;
  private score = NaN;
  private record = NULL;
  private name: Slice | undefined = undefined;
  private orEqual = true;

  constructor(
    private readonly memory: Memory,
    private readonly members: MemberTable,
  ) {
    this.root = this.newNode(0);
  }

  countBelowScore(score: number, orEqual: boolean): number {
    this.probe = Probe.Score;
    this.score = score;
    this.orEqual = orEqual;
    return this.countPreceding();
  }

  countBelowName(name: Slice, orEqual: boolean): number {
    this.probe = Probe.Name;
    this.name = name;
    this.orEqual = orEqual;
    const count = this.countPreceding();
    this.name = undefined;
    return count;
  }

  rankOf(score: number, record: Handle): number {
    this.aimAt(score, record);
    return this.countPreceding() - 1;
  }

  insert(score: number, record: Handle): void {
    this.aimAt(score, record);
    if (this.isFull(this.root, this.height)) this.addLevel();
    this.insertBelow(this.root, this.height);
  }

  remove(score: number, record: Handle): void {
    this.aimAt(score, record);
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
    this.aimAt(score, old);
    this.name = this.members.name(moved);
    for (let node = this.root, height = this.height; height >= 0; height--) {
      const block = this.memory.block(node);
      const item = itemAt(node, height, this.search(block, node, height) - 1);
      if (recordOf(block, item) === old) setMember(block, item, score, moved);
      if (height > 0) node = childOf(block, item);
    }
    this.name = undefined;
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
    this.doomed ??= [this.root];
    const { doomed } = this;
    for (let freed = 0; freed < count && doomed.length > 0; freed++) {
      const node = doomed.pop() as Handle;
      const block = this.memory.block(node);
      const height = heightOf(block, node);
      const children = height > 0 ? countOf(block, node) : 0;
      for (let i = 0; i < children; i++) doomed.push(childOf(block, itemAt(node, height, i)));
      this.freeNode(node, height);
    }
    return doomed.length === 0;
  }

  private aimAt(score: number, record: Handle): void {
    this.probe = Probe.Member;
    this.score = score;
    this.record = record;
  }

  /** Whether an item comes before the probe. A member precedes itself. */
  private precedes(block: Block, item: number): boolean {
    const score = scoreOf(block, item);
    if (score !== this.score && this.probe !== Probe.Name) return score < this.score;
    return this.probe === Probe.Score ? this.orEqual : this.precedesByName(recordOf(block, item));
  }

  private precedesByName(record: Handle): boolean {
    if (this.probe === Probe.Member && record === this.record) return true;
    const order = this.members.name(record).compare(this.name ?? this.members.name(this.record));
    return order < 0 || (order === 0 && this.orEqual);
  }

  /** How many of the node's items precede the probe. */
  private search(block: Block, node: Handle, height: number): number {
    const first = itemAt(node, height, 0);
    const bytes = itemBytes(height);
    let low = 0;
    let high = countOf(block, node);
    if (height === 0) this.residue = touch(block, first, high * bytes);
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.precedes(block, first + middle * bytes)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private countPreceding(): number {
    let count = 0;
    for (let node = this.root, height = this.height; ; height--) {
      const block = this.memory.block(node);
      const found = this.search(block, node, height);
      if (height === 0 || found === 0) return count + found;
      count += weightBefore(block, node, height, found - 1);
      node = childOf(block, itemAt(node, height, found - 1));
    }
  }

  /** The node must not be full. */
  private insertBelow(node: Handle, height: number): void {
    const block = this.memory.block(node);
    const found = this.search(block, node, height);
    if (height === 0) return setMember(block, spliceItems(block, node, found, 0, 1), this.score, this.record);

    const index = Math.max(0, found - 1);
    const item = itemAt(node, height, index);
    if (this.isFull(childOf(block, item), height - 1)) {
      this.splitChild(block, node, height, index);
      if (this.precedes(block, item + BRANCH_ITEM_BYTES))
        return this.insertInto(block, item + BRANCH_ITEM_BYTES, height);
    }
    this.insertInto(block, item, height);
    if (found === 0) setMember(block, item, this.score, this.record);
  }

  private insertInto(block: Block, item: number, height: number): void {
    this.insertBelow(childOf(block, item), height - 1);
    setWeight(block, item, weightOf(block, item) + 1);
  }

  private splitChild(block: Block, node: Handle, height: number, index: number): void {
    const sibling = this.newNode(height - 1);
    const item = itemAt(node, height, index);
    const child = childOf(block, item);
    const childBlock = this.memory.block(child);
    const count = countOf(childBlock, child);
    const found = this.search(childBlock, child, height - 1);
    let kept = count >>> 1;
    if (found === 0) kept = 1;
    else if (found === count && index === countOf(block, node) - 1) kept = count - 1;
    moveTail(childBlock, child, kept, this.memory.block(sibling), sibling);
    this.describe(block, spliceItems(block, node, index + 1, 0, 1), sibling);
    this.describe(block, item, child);
  }

  private removeBelow(node: Handle, height: number): void {
    const block = this.memory.block(node);
    const index = this.search(block, node, height) - 1;
    if (height === 0) {
      spliceItems(block, node, index, 1, 0);
    } else {
      this.removeBelow(childOf(block, itemAt(node, height, index)), height - 1);
      this.mend(block, node, height, index, 1);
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
    this.mend(block, node, height, index, removed);
    return removed;
  }

  /** Restores the invariants after members have left a child. */
  private mend(block: Block, node: Handle, height: number, index: number, removed: number): void {
    const item = itemAt(node, height, index);
    const child = childOf(block, item);
    const count = countOf(this.memory.block(child), child);
    if (count === 0) return this.dropChild(block, node, height, index);
    setWeight(block, item, weightOf(block, item) - removed);
    this.copyFirstMember(block, item, child);
    if (count * 2 >= capacityOf(height - 1)) return;
    if (index > 0 && this.mergeChildren(block, node, height, index - 1)) return;
    if (index + 1 < countOf(block, node)) this.mergeChildren(block, node, height, index);
  }

  /** Joins the child at `index` and the next, if they are small enough. */
  private mergeChildren(block: Block, node: Handle, height: number, index: number): boolean {
    const item = itemAt(node, height, index);
    const left = childOf(block, item);
    const right = childOf(block, item + BRANCH_ITEM_BYTES);
    const leftBlock = this.memory.block(left);
    const rightBlock = this.memory.block(right);
    const count = countOf(leftBlock, left) + countOf(rightBlock, right);
    if (count > capacityOf(height - 1) * MAX_MERGED_FILL) return false;
    moveTail(rightBlock, right, 0, leftBlock, left);
    this.describe(block, item, left);
    this.dropChild(block, node, height, index + 1);
    return true;
  }

  private dropChild(block: Block, node: Handle, height: number, index: number): void {
    this.freeNode(childOf(block, itemAt(node, height, index)), height - 1);
    spliceItems(block, node, index, 1, 0);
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
    this.residue = residue;
  }

  private addLevel(): void {
    const root = this.newNode(this.height + 1);
    const block = this.memory.block(root);
    this.describe(block, spliceItems(block, root, 0, 0, 1), this.root);
    this.root = root;
    this.height++;
  }

  private dropLevels(): void {
    while (this.height > 0) {
      const { root, height } = this;
      const block = this.memory.block(root);
      if (countOf(block, root) > 1) return;
      this.root = childOf(block, itemAt(root, height, 0));
      this.height--;
      this.freeNode(root, height);
    }
  }

  /** Makes a branch's item stand for this child. */
  private describe(block: Block, item: number, child: Handle): void {
    const childBlock = this.memory.block(child);
    setChild(block, item, child);
    setWeight(
      block,
      item,
      weightBefore(childBlock, child, heightOf(childBlock, child), countOf(childBlock, child)),
    );
    this.copyFirstMember(block, item, child);
  }

  private copyFirstMember(block: Block, item: number, child: Handle): void {
    const childBlock = this.memory.block(child);
    const first = itemAt(child, 0, 0);
    setMember(block, item, scoreOf(childBlock, first), recordOf(childBlock, first));
  }

  private isFull(node: Handle, height: number): boolean {
    return countOf(this.memory.block(node), node) === capacityOf(height);
  }

  private newNode(height: number): Handle {
    const node = this.memory.allocate(nodeBytes(height));
    initNode(this.memory.block(node), node, height);
    this.bytes += nodeBytes(height);
    return node;
  }

  private freeNode(node: Handle, height: number): void {
    this.bytes -= nodeBytes(height);
    this.memory.free(node);
  }
}
