// The branches of a counted B+tree: ranks, neighbours, and the comings and goings of nodes. Every step leaves a
// whole tree, so memory may run out between any two.

import { Branch, MAX_CHILDREN } from './branch';
import { At, NO_NODE, type NodeId, type Nodes } from './nodes';

const MIN_CHILDREN = 8;
const MAX_MERGED_CHILDREN = 24;

export enum Side {
  Lower = -1,
  Higher = 1,
}

/** How many members come before the node's. */
export function rankOf(nodes: Nodes, id: NodeId): number {
  let rank = 0;
  for (let node = id; nodes.parentOf(node) !== NO_NODE; node = nodes.parentOf(node)) {
    rank += Branch.above(nodes, node).weightBefore(nodes.positionOf(node));
  }
  return rank;
}

/** A leaf has gained or lost members. */
export function addWeight(nodes: Nodes, id: NodeId, change: number): void {
  for (let node = id; nodes.parentOf(node) !== NO_NODE; node = nodes.parentOf(node)) {
    Branch.above(nodes, node).addWeight(nodes.positionOf(node), change);
  }
  nodes.write(At.Size, nodes.read(At.Size) + change);
}

/** The first or last leaf under a node that is this many levels above the leaves. */
export function outermostLeaf(nodes: Nodes, id: NodeId, height: number, side: Side): NodeId {
  let node = id;
  for (let level = height; level > 0; level--) {
    const branch = new Branch(nodes, node);
    node = branch.childAt(side === Side.Lower ? 0 : branch.count - 1);
  }
  return node;
}

/** NO_NODE at the end of the set. */
export function leafBeside(nodes: Nodes, id: NodeId, side: Side): NodeId {
  for (let node = id, height = 0; nodes.parentOf(node) !== NO_NODE; node = nodes.parentOf(node), height++) {
    const parent = Branch.above(nodes, node);
    const position = nodes.positionOf(node) + side;
    if (position < 0 || position === parent.count) continue;
    return outermostLeaf(nodes, parent.childAt(position), height, -side);
  }
  return NO_NODE;
}

/** Puts a new branch above the root, or above a first leaf. */
export function raiseRoot(nodes: Nodes): void {
  const root = Branch.create(nodes);
  root.insert(0, nodes.read(At.Root), nodes.read(At.Size), -Infinity);
  nodes.write(At.Root, root.id);
  nodes.write(At.Height, nodes.read(At.Height) + 1);
}

/** Sees to it that the node's parent can take another child. */
export function makeRoomBeside(nodes: Nodes, id: NodeId): void {
  if (nodes.parentOf(id) === NO_NODE) return raiseRoot(nodes);
  const full = Branch.above(nodes, id);
  if (full.count < MAX_CHILDREN) return;
  makeRoomBeside(nodes, full.id);
  const half = MAX_CHILDREN >>> 1;
  const added = Branch.create(nodes);
  added.takeFrom(full, half, full.boundAt(half));
  attachAfter(nodes, full.id, added.id, added.weightBefore(added.count), added.boundAt(0));
}

/** After `makeRoomBeside`: a new node has taken over the last `weight` members of another. */
export function attachAfter(nodes: Nodes, id: NodeId, added: NodeId, weight: number, bound: number): void {
  const parent = Branch.above(nodes, id);
  parent.addWeight(nodes.positionOf(id), -weight);
  parent.insert(nodes.positionOf(id) + 1, added, weight, bound);
}

/** Frees a node that has no members left, or whose members the one before it has taken over. */
export function detach(nodes: Nodes, id: NodeId): void {
  const parent = Branch.above(nodes, id);
  const position = nodes.positionOf(id);
  if (position > 0) parent.addWeight(position - 1, parent.weightAt(position));
  parent.remove(position);
  nodes.free(id);
  if (nodes.parentOf(parent.id) === NO_NODE) lowerRoot(nodes);
  else if (parent.count === 0) detach(nodes, parent.id);
  else if (parent.count < MIN_CHILDREN) mergeBranch(nodes, parent.id);
}

function lowerRoot(nodes: Nodes): void {
  const root = new Branch(nodes, nodes.read(At.Root));
  if (root.count > 1 || nodes.read(At.Height) === 1) return;
  nodes.write(At.Root, root.childAt(0));
  nodes.write(At.Height, nodes.read(At.Height) - 1);
  nodes.link(root.childAt(0), NO_NODE, 0);
  nodes.free(root.id);
  lowerRoot(nodes);
}

/** With either of its neighbours, if one is small enough. */
function mergeBranch(nodes: Nodes, id: NodeId): void {
  const parent = Branch.above(nodes, id);
  const position = nodes.positionOf(id);
  for (let second = Math.max(1, position); second <= position + 1 && second < parent.count; second++) {
    const lower = new Branch(nodes, parent.childAt(second - 1));
    const higher = new Branch(nodes, parent.childAt(second));
    if (lower.count + higher.count > MAX_MERGED_CHILDREN) continue;
    lower.takeFrom(higher, 0, parent.boundAt(second));
    return detach(nodes, higher.id);
  }
}
