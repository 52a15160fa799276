// Splitting and merging leaves. A leaf's slot fits its content, so a half-empty one wastes nothing.

import { ignoreShortage } from '../../../base/errors';
import { NULL, offsetOf } from '../../../memory/memory';
import { copyRest, cut } from '../leaf/edits';
import { Leaf, leafBytes } from '../leaf/leaf';
import { Branch } from './branch';
import { attachAfter, detach, makeRoomBeside } from './branching';
import type { NameIndex } from './name-index';
import type { NodeId, Nodes } from './nodes';

/** A write moves about half of a leaf's bytes, which in a large set must first come from memory. */
export const MAX_LEAF_MEMBERS = 64;
const MIN_LEAF_MEMBERS = 16;
const MAX_MERGED_MEMBERS = 48;
/** A leaf that fills less of its slot moves to a smaller one. Half of a split leaf does. */
const MIN_FILL = 0.6;

/** Moves an open leaf's members from `index` on to a new leaf of `room` bytes at least. If memory runs out, none has moved. */
export function splitLeaf(
  nodes: Nodes,
  names: NameIndex,
  id: NodeId,
  leaf: Leaf,
  index: number,
  room = 0,
): void {
  const { width } = leaf;
  const count = leaf.count - index;
  const nameBytes = leaf.nameBytesBetween(index, leaf.count);
  makeRoomBeside(nodes, id);
  const added = nodes.create(Math.max(room, leafBytes(count, width, nameBytes)));
  const handle = nodes.handleOf(added);
  leaf.seek(index);
  copyRest(
    leaf,
    new Leaf(leaf.storage).format(nodes.memory.block(handle), offsetOf(handle), count, width, nameBytes),
  );
  attachAfter(nodes, id, added, count, leaf.score);
  names.moveRun(leaf, count, id, added);
  cut(leaf, count);
  trim(nodes, id, leaf);
}

/** After an open leaf has lost members. It never fails, and the view is no good after it. */
export function tidyLeaf(nodes: Nodes, names: NameIndex, id: NodeId, leaf: Leaf): void {
  if (leaf.count === 0) return detach(nodes, id);
  trim(nodes, id, leaf);
  if (leaf.count >= MIN_LEAF_MEMBERS) return;
  const parent = Branch.above(nodes, id);
  const position = nodes.positionOf(id);
  for (let second = Math.max(1, position); second <= position + 1 && second < parent.count; second++) {
    if (parent.weightAt(second - 1) + parent.weightAt(second) > MAX_MERGED_MEMBERS) continue;
    return mergeLeaves(nodes, names, parent.childAt(second - 1), parent.childAt(second));
  }
}

function trim(nodes: Nodes, id: NodeId, leaf: Leaf): void {
  if (leaf.bytes >= nodes.memory.capacity(nodes.handleOf(id)) * MIN_FILL) return;
  try {
    nodes.resize(id, leaf, leaf.bytes);
  } catch (error) {
    ignoreShortage(error);
  }
}

function mergeLeaves(nodes: Nodes, names: NameIndex, lowerId: NodeId, higherId: NodeId): void {
  const { memory, entry } = nodes;
  const lower = new Leaf(entry.storage);
  const higher = new Leaf(entry.storage);
  nodes.open(lowerId, lower);
  nodes.open(higherId, higher);
  const count = lower.count + higher.count;
  const width = Math.max(lower.width, higher.width);
  const nameBytes = lower.nameBytes + higher.nameBytes;
  const handle = memory.tryAllocate(leafBytes(count, width, nameBytes));
  if (handle === NULL) return;
  const merged = new Leaf(entry.storage).format(
    memory.block(handle),
    offsetOf(handle),
    count,
    width,
    nameBytes,
  );
  copyRest(lower, merged);
  copyRest(higher, merged);
  names.moveRun(higher, higher.count, higherId, lowerId);
  memory.free(nodes.handleOf(lowerId));
  nodes.setHandle(lowerId, handle);
  detach(nodes, higherId);
}
