import type { Slice } from '../../base/bytes/slice';
import { HashIndex } from '../../memory/hash-index';
import { offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../../store/entries/entry';
import { TREE } from './flags';
import { LEAF_HEADER_BYTES, Leaf, MARK_BYTES } from './leaf/leaf';
import { tagOf } from './leaf/names';
import { At, NO_NODE, Nodes, readField } from './tree/nodes';
import { MAX_LEAF_MEMBERS } from './tree/regrouping';
import { MIN_SIZE_TO_PREFETCH } from './tree/tree';

/** See `ValueType.prefetch`: the name's slot in the index, then the head of its leaf, then its score and name. */
export function prefetch(
  entry: Entry,
  name: Slice | undefined,
  pass: number,
  prefetcher: Prefetcher,
): boolean {
  if (!name || !(entry.flags & TREE) || readField(entry, At.Size) < MIN_SIZE_TO_PREFETCH) return false;
  const { storage } = entry;
  const hash = storage.hasher.of(name);
  const index = new HashIndex(storage.memory, readField(entry, At.Index));
  if (pass === 0) {
    index.prefetch(hash, prefetcher);
    return true;
  }
  const id = index.find(hash);
  if (id === NO_NODE) return false;
  const handle = new Nodes(entry).handleOf(id);
  if (pass === 1) {
    prefetcher.addRun(handle, offsetOf(handle), LEAF_HEADER_BYTES + MAX_LEAF_MEMBERS * MARK_BYTES);
    return true;
  }
  const leaf = new Leaf(storage).open(storage.memory.block(handle), offsetOf(handle));
  leaf.seek(Math.min(leaf.count, leaf.findTag(tagOf(hash), 0)));
  prefetcher.add(handle, leaf.scoresAt + (leaf.index << leaf.width));
  prefetcher.add(handle, leaf.nameAt);
  return false;
}
