// Writes a sorted tally into a new set, a whole leaf at a time. If memory runs out, the set is good only for freeing.

import type { Block } from '../../base/bytes/block';
import { offsetOf } from '../../memory/memory';
import type { Entry } from '../../store/entries/entry';
import { OWNS_SLOTS } from '../../store/entries/entry-layout';
import { LONG_NAMES } from './flags';
import { fitsEntry, growTree } from './forms';
import { writeMember } from './leaf/edits';
import { type Leaf, leafBytes } from './leaf/leaf';
import { MAX_SHORT_NAME_BYTES, setAside, storedBytesOf } from './leaf/names';
import { Width, widthOf } from './leaf/scores';
import type { Tally } from './tally';
import { addWeight, attachAfter, makeRoomBeside } from './tree/branching';
import { MAX_UNINDEXED_SIZE } from './tree/name-index';
import { FIRST_NODE } from './tree/nodes';
import { MAX_LEAF_MEMBERS } from './tree/regrouping';
import type { Tree } from './tree/tree';

/** The members of a tally that go in one leaf. */
class Run {
  readonly count: number;
  readonly bytes: number;
  private width = Width.Int8;
  private nameBytes = 0;

  constructor(
    private readonly tally: Tally,
    private readonly from: number,
    maxCount: number,
  ) {
    this.count = Math.min(maxCount, tally.size - from);
    for (let rank = from; rank < from + this.count; rank++) {
      this.width = Math.max(this.width, widthOf(tally.scoreAt(rank)));
      this.nameBytes += storedBytesOf(tally.nameLengthAt(rank));
    }
    this.bytes = leafBytes(this.count, this.width, this.nameBytes);
  }

  write(leaf: Leaf, block: Block, start: number): void {
    const { tally, from, count } = this;
    leaf.format(block, start, count, this.width, this.nameBytes);
    // Whoever frees a half-written leaf must find no stubs but real ones.
    if (hasLongNames(tally)) block.bytes.fill(0, leaf.lengthsAt, leaf.scoresAt);
    for (let rank = from; rank < from + count; rank++, leaf.next()) {
      const name = tally.nameAt(rank);
      writeMember(leaf, name, setAside(leaf.storage.memory, name), tally.scoreAt(rank));
    }
  }
}

function hasLongNames(tally: Tally): boolean {
  return tally.longestName > MAX_SHORT_NAME_BYTES;
}

/** Returns the tree, if one is needed. Otherwise `leaf` is left open on the entry's. */
export function fill(entry: Entry, leaf: Leaf, tally: Tally): Tree | undefined {
  const whole = tally.size <= MAX_UNINDEXED_SIZE ? new Run(tally, 0, tally.size) : undefined;
  const first = whole && fitsEntry(whole.count, whole.bytes) ? whole : new Run(tally, 0, MAX_LEAF_MEMBERS);
  const start = entry.resize(first.bytes);
  if (hasLongNames(tally)) entry.flags |= LONG_NAMES | OWNS_SLOTS;
  first.write(leaf, entry.block, start);
  if (first === whole) return undefined;
  const tree = growTree(entry, leaf);
  appendLeaves(tree, leaf, tally);
  return tree;
}

function appendLeaves({ nodes, names }: Tree, leaf: Leaf, tally: Tally): void {
  names.prepareFor(tally.size);
  for (let from = 0, id = FIRST_NODE; from < tally.size; from += MAX_LEAF_MEMBERS) {
    const run = new Run(tally, from, MAX_LEAF_MEMBERS);
    if (from > 0) {
      const last = id;
      makeRoomBeside(nodes, last);
      id = nodes.create(run.bytes);
      run.write(leaf, nodes.memory.block(nodes.handleOf(id)), offsetOf(nodes.handleOf(id)));
      attachAfter(nodes, last, id, 0, tally.scoreAt(from));
      addWeight(nodes, id, run.count);
    }
    for (let rank = from; rank < from + run.count; rank++) names.add(tally.hashAt(rank), id);
  }
}
