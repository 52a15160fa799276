import type { Block } from '../../base/bytes/block';
import type { Handle, Memory } from '../../memory/memory';
import {
  BRANCH_ITEM_BYTES,
  capacityOf,
  childOf,
  countOf,
  heightOf,
  initNode,
  itemAt,
  moveTail,
  nodeBytes,
  recordOf,
  scoreOf,
  setChild,
  setMember,
  setWeight,
  spliceItems,
  weightBefore,
  weightOf,
} from './node-layout';

/** Two nodes are joined only if that leaves room, or one member coming and going would split and join them. */
const MAX_MERGED_FILL = 0.75;

/** Makes, splits, joins and frees the nodes of one `RankTree`. A child is named by its parent and its index there. */
export class TreeNodes {
  bytes = 0;
  private doomed: Handle[] | undefined = undefined;

  constructor(private readonly memory: Memory) {}

  isFull(node: Handle, height: number): boolean {
    return countOf(this.memory.block(node), node) === capacityOf(height);
  }

  allocate(height: number): Handle {
    const node = this.memory.allocate(nodeBytes(height));
    initNode(this.memory.block(node), node, height);
    this.bytes += nodeBytes(height);
    return node;
  }

  free(node: Handle, height: number): void {
    this.bytes -= nodeBytes(height);
    this.memory.free(node);
  }

  /** A branch whose only child is this node. */
  allocateAbove(child: Handle, childHeight: number): Handle {
    const node = this.allocate(childHeight + 1);
    const block = this.memory.block(node);
    this.describe(block, spliceItems(block, node, 0, 0, 1), child);
    return node;
  }

  /** Moves all but the first `kept` of a child's items to a new child after it. */
  splitChild(block: Block, node: Handle, height: number, index: number, kept: number): void {
    const sibling = this.allocate(height - 1);
    const item = itemAt(node, height, index);
    const child = childOf(block, item);
    moveTail(this.memory.block(child), child, kept, this.memory.block(sibling), sibling);
    this.describe(block, spliceItems(block, node, index + 1, 0, 1), sibling);
    this.describe(block, item, child);
  }

  /** Restores the invariants after members have left a child. */
  mend(block: Block, node: Handle, height: number, index: number, removed: number): void {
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

  /** Frees up to `count` of a tree's nodes, and returns whether none is left. */
  dismantle(root: Handle, count: number): boolean {
    this.doomed ??= [root];
    const { doomed } = this;
    for (let freed = 0; freed < count && doomed.length > 0; freed++) {
      const node = doomed.pop() as Handle;
      const block = this.memory.block(node);
      const height = heightOf(block, node);
      const children = height > 0 ? countOf(block, node) : 0;
      for (let i = 0; i < children; i++) doomed.push(childOf(block, itemAt(node, height, i)));
      this.free(node, height);
    }
    return doomed.length === 0;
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
    this.free(childOf(block, itemAt(node, height, index)), height - 1);
    spliceItems(block, node, index, 1, 0);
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
}
