// The steps of ZSCAN. A cursor is a place in the order of names' hashes, which no change of score or form disturbs.
// Both steps give at least `count` members unless those end first, and return the next cursor, or 0.

import type { Slice } from '../../base/bytes/slice';
import type { Leaf } from './leaf/leaf';
import { TAG_COUNT, TAG_SHIFT, tagOf } from './leaf/names';
import { At, FIRST_NODE, type NodeId } from './tree/nodes';
import type { Tree } from './tree/tree';

/** The name is good until the set is next written. */
export type ScoreVisitor = (name: Slice, score: number) => void;

const HASHES_PER_TAG = 2 ** TAG_SHIFT;

/** For a set of a few hundred members at most. Without a tree, `leaf` is the only one. */
export function scanTags(
  tree: Tree | undefined,
  leaf: Leaf,
  cursor: number,
  count: number,
  visit: ScoreVisitor,
): number {
  const lastId = tree ? tree.nodes.read(At.LastId) : FIRST_NODE;
  let tag = Math.floor(cursor / HASHES_PER_TAG);
  for (let left = count; left > 0 && tag < TAG_COUNT; tag++) {
    for (let id = FIRST_NODE; id <= lastId; id++) {
      if (tree && !tree.open(id)) continue;
      for (let at = leaf.findTag(tag, 0); at < leaf.count; at = leaf.findTag(tag, at + 1), left--) {
        leaf.seek(at);
        visit(leaf.name, leaf.score);
      }
    }
  }
  return tag < TAG_COUNT ? tag * HASHES_PER_TAG : 0;
}

/** For a tree whose index covers all names. */
export function scanIndex(
  tree: Tree,
  leaf: Leaf,
  cursor: number,
  count: number,
  visit: ScoreVisitor,
): number {
  const { prefetcher } = leaf.storage;
  const ids: NodeId[] = [];
  const hashes: number[] = [];
  const note = (id: NodeId, hash: number): void => {
    ids.push(id);
    hashes.push(hash);
    prefetcher.add(tree.nodes.handleOf(id));
  };
  const next = tree.names.hashes.scan(cursor, count, note, false);
  prefetcher.run();
  // Names that share both a hash and a leaf are all visited when the first of them comes up.
  const twins: string[] = [];
  for (let i = 0; i < ids.length; i++) {
    if (twins.length > 0 && twins.includes(`${ids[i]} ${hashes[i]}`)) continue;
    tree.open(ids[i]);
    if (visitWithHash(leaf, hashes[i], visit) > 1) twins.push(`${ids[i]} ${hashes[i]}`);
  }
  return next;
}

/** Returns how many there were. */
function visitWithHash(leaf: Leaf, hash: number, visit: ScoreVisitor): number {
  const tag = tagOf(hash);
  let found = 0;
  for (let at = leaf.findTag(tag, 0), next = 0; at < leaf.count; at = next) {
    next = leaf.findTag(tag, at + 1);
    leaf.seek(at);
    const isOnlyCandidate = found === 0 && next >= leaf.count;
    if (!isOnlyCandidate && leaf.hash !== hash) continue;
    visit(leaf.name, leaf.score);
    found++;
  }
  return found;
}
