// A sorted set is one leaf in its entry, or a tree of leaves. This is when and how it goes from one to the other.
// Long names and deadlines stay in their slots. If memory runs out on the way, the set is whole in one form or the other.

import { copyBytes } from '../../base/bytes/block';
import { HashIndex } from '../../memory/hash-index';
import { NULL, offsetOf } from '../../memory/memory';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { OWNS_SLOTS, VALUE_FLAGS_MASK } from '../../store/entries/entry-layout';
import { discard, dropValue } from '../../store/entries/slots';
import { bodyBytesOf, formatTrailer, readTrailer, Trailer, trailerBytesOf } from './deadlines/trailer';
import { DEADLINES, LONG_NAMES, TREE } from './flags';
import { copyRest } from './leaf/edits';
import { Leaf, leafBytes } from './leaf/leaf';
import { Width } from './leaf/scores';
import { visitSlots } from './slots';
import { leafBeside, outermostLeaf, raiseRoot, Side } from './tree/branching';
import { MAX_UNINDEXED_SIZE } from './tree/name-index';
import { At, FIRST_NODE, NO_NODE, Nodes, ROW_BYTES } from './tree/nodes';
import { MAX_LEAF_MEMBERS, splitLeaf } from './tree/regrouping';
import { Tree } from './tree/tree';

/** Beyond this, shifting one leaf's bytes costs more than going through a tree. */
const MAX_ENTRY_LEAF_BYTES = 16 * 1024;
/** A tree of this size fits an entry, whatever its names. */
export const MAX_COLLAPSED_SIZE = 128;
const FIRST_TABLE_BYTES = 16 * ROW_BYTES;
const FRESH_LEAF_MEMBERS = (MAX_LEAF_MEMBERS * 3) / 4;

export function fitsEntry(count: number, bytes: number): boolean {
  return count <= MAX_UNINDEXED_SIZE && bytes <= MAX_ENTRY_LEAF_BYTES;
}

/** `leaf` is open on the entry's. */
export function growTree(entry: Entry, leaf: Leaf): Tree {
  const { storage } = entry;
  const head = Entry.allocatePart(storage, NO_OWNER, At.End);
  head.block.bytes.fill(0, head.valueStart, head.valueEnd);
  head.flags |= TREE | OWNS_SLOTS;
  try {
    plant(head, leaf);
    entry.splice(0, bodyBytesOf(entry), At.End);
  } catch (error) {
    discard(storage, head.handle, { visitSlots });
    throw error;
  }
  copyBytes(head.block, head.valueStart, entry.block, entry.valueStart, At.End);
  storage.memory.free(head.handle);
  entry.flags |= TREE | OWNS_SLOTS;
  return new Tree(entry, leaf);
}

/** Cuts the one leaf of a new tree down to the usual size. */
export function spreadFirstLeaf(tree: Tree, leaf: Leaf): void {
  for (tree.open(FIRST_NODE); leaf.count > MAX_LEAF_MEMBERS; ) {
    splitLeaf(tree.nodes, tree.names, FIRST_NODE, leaf, leaf.count - FRESH_LEAF_MEMBERS);
  }
}

function plant(head: Entry, leaf: Leaf): void {
  const { memory } = head.storage;
  head.block.setInt32(head.valueStart + At.Table, memory.allocate(FIRST_TABLE_BYTES), true);
  const nodes = new Nodes(head);
  nodes.write(At.Index, HashIndex.create(memory).root);
  const handle = nodes.handleOf(nodes.create(leaf.bytes));
  copyBytes(leaf.block, leaf.start, memory.block(handle), offsetOf(handle), leaf.bytes);
  nodes.write(At.Root, FIRST_NODE);
  nodes.write(At.Size, leaf.count);
  raiseRoot(nodes);
}

export function collapseTree(entry: Entry): void {
  const whole = joinLeaves(new Nodes(entry));
  const bytes = whole.bytes + trailerBytesOf(entry);
  const kept = entry.flags & (LONG_NAMES | DEADLINES);
  const deadlines = kept & DEADLINES ? readTrailer(entry, Trailer.Members) : NULL;
  const flags = entry.flags & VALUE_FLAGS_MASK & ~(kept ? TREE : TREE | OWNS_SLOTS);
  // The tree is freed as one that has neither.
  entry.flags &= ~kept;
  try {
    dropValue(entry, { visitSlots }, bytes);
  } catch (error) {
    entry.flags |= kept;
    throw error;
  }
  copyBytes(whole.block, whole.start, entry.block, entry.valueStart, whole.bytes);
  if (deadlines !== NULL) formatTrailer(entry, deadlines);
  entry.flags |= flags;
}

/** As one leaf in the storage's scratch. */
function joinLeaves(nodes: Nodes): Leaf {
  const { storage } = nodes.entry;
  const leaves: Leaf[] = [];
  let width = Width.Int8;
  let nameBytes = 0;
  let id = outermostLeaf(nodes, nodes.read(At.Root), nodes.read(At.Height), Side.Lower);
  for (; id !== NO_NODE; id = leafBeside(nodes, id, Side.Higher)) {
    const leaf = new Leaf(storage);
    nodes.open(id, leaf);
    leaves.push(leaf);
    width = Math.max(width, leaf.width);
    nameBytes += leaf.nameBytes;
  }
  const count = nodes.read(At.Size);
  const whole = new Leaf(storage).format(
    storage.scratch(leafBytes(count, width, nameBytes)),
    0,
    count,
    width,
    nameBytes,
  );
  for (const leaf of leaves) copyRest(leaf, whole);
  return whole;
}
