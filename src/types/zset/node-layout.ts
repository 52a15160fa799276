// A node of a `RankTree`: its number of items and its height (2 bytes each), then the items in order.
//
//   in a leaf (height 0)   score (8 bytes), record (4)
//   in a branch            score and record of the child's first member, child (4), members below the child (4)

import { type Block, copyBytes, moveBytes } from '../../base/bytes/block';
import { type Handle, offsetOf } from '../../memory/memory';

const CACHE_LINE_BYTES = 64;
const HEADER_BYTES = 4;
const HEIGHT_AT = 2;
const RECORD_AT = 8;
const CHILD_AT = 12;
const WEIGHT_AT = 16;

export const LEAF_ITEM_BYTES = 12;
export const BRANCH_ITEM_BYTES = 20;
const LEAF_BYTES = 768;
const BRANCH_BYTES = 1024;
const LEAF_CAPACITY = Math.floor((LEAF_BYTES - HEADER_BYTES) / LEAF_ITEM_BYTES);
const BRANCH_CAPACITY = Math.floor((BRANCH_BYTES - HEADER_BYTES) / BRANCH_ITEM_BYTES);

export function nodeBytes(height: number): number {
  return height === 0 ? LEAF_BYTES : BRANCH_BYTES;
}

export function itemBytes(height: number): number {
  return height === 0 ? LEAF_ITEM_BYTES : BRANCH_ITEM_BYTES;
}

export function capacityOf(height: number): number {
  return height === 0 ? LEAF_CAPACITY : BRANCH_CAPACITY;
}

export function initNode(block: Block, node: Handle, height: number): void {
  setCount(block, node, 0);
  block.setUint16(offsetOf(node) + HEIGHT_AT, height, true);
}

export function heightOf(block: Block, node: Handle): number {
  return block.getUint16(offsetOf(node) + HEIGHT_AT, true);
}

export function countOf(block: Block, node: Handle): number {
  return block.getUint16(offsetOf(node), true);
}

function setCount(block: Block, node: Handle, count: number): void {
  block.setUint16(offsetOf(node), count, true);
}

/** Where an item is in the node's block. The functions below take that as `item`. */
export function itemAt(node: Handle, height: number, index: number): number {
  return offsetOf(node) + HEADER_BYTES + index * itemBytes(height);
}

export function scoreOf(block: Block, item: number): number {
  return block.getFloat64(item, true);
}

export function recordOf(block: Block, item: number): Handle {
  return block.getInt32(item + RECORD_AT, true);
}

export function childOf(block: Block, item: number): Handle {
  return block.getInt32(item + CHILD_AT, true);
}

export function weightOf(block: Block, item: number): number {
  return block.getInt32(item + WEIGHT_AT, true);
}

export function setMember(block: Block, item: number, score: number, record: Handle): void {
  block.setFloat64(item, score, true);
  block.setInt32(item + RECORD_AT, record, true);
}

export function setChild(block: Block, item: number, child: Handle): void {
  block.setInt32(item + CHILD_AT, child, true);
}

export function setWeight(block: Block, item: number, weight: number): void {
  block.setInt32(item + WEIGHT_AT, weight, true);
}

/** Reads each cache line of a run of items at once, where a binary search would wait for them in turn. */
export function touch(block: Block, start: number, length: number): number {
  let residue = 0;
  for (let at = start; at < start + length; at += CACHE_LINE_BYTES) residue ^= block.getUint8(at);
  return residue;
}

/** How many members are in or below the node's first `count` items. */
export function weightBefore(block: Block, node: Handle, height: number, count: number): number {
  if (height === 0) return count;
  let weight = 0;
  for (let i = 0, item = itemAt(node, height, 0); i < count; i++, item += BRANCH_ITEM_BYTES) {
    weight = (weight + weightOf(block, item)) | 0;
  }
  return weight;
}

/** At `index`, turns `removed` items into `inserted` arbitrary ones, and returns where those start. */
export function spliceItems(
  block: Block,
  node: Handle,
  index: number,
  removed: number,
  inserted: number,
): number {
  const height = heightOf(block, node);
  const count = countOf(block, node);
  const bytes = itemBytes(height);
  const item = itemAt(node, height, index);
  moveBytes(block, item + removed * bytes, item + inserted * bytes, (count - index - removed) * bytes);
  setCount(block, node, count - removed + inserted);
  return item;
}

/** Moves a node's items from `index` on to the end of another node of the same height. */
export function moveTail(
  block: Block,
  node: Handle,
  index: number,
  targetBlock: Block,
  target: Handle,
): void {
  const height = heightOf(block, node);
  const moved = countOf(block, node) - index;
  const to = spliceItems(targetBlock, target, countOf(targetBlock, target), 0, moved);
  copyBytes(block, itemAt(node, height, index), targetBlock, to, moved * itemBytes(height));
  setCount(block, node, index);
}
