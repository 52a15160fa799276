import type { Slice } from '../../base/bytes/slice';
import { HashIndex } from '../../memory/hash-index';
import { offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import { Entry, NO_OWNER } from '../../store/entries/entry';
import { prefetchMember } from '../../store/members/members';
import { readTrailer, Trailer } from './deadlines/trailer';
import { DEADLINES, TREE } from './flags';
import { LEAF_HEADER_BYTES, MARK_BYTES } from './leaf/leaf';
import { At, NO_NODE, nodeHandleOf, readField } from './tree/nodes';
import { MAX_LEAF_MEMBERS } from './tree/regrouping';
import { MIN_SIZE_TO_PREFETCH } from './tree/tree';

/** See `ValueType.prefetch`. */
export function prefetch(
  entry: Entry,
  name: Slice | undefined,
  pass: number,
  prefetcher: Prefetcher,
): boolean {
  if (!name) return false;
  const { flags } = entry;
  const isLarge = (flags & TREE) !== 0 && readField(entry, At.Size) >= MIN_SIZE_TO_PREFETCH;
  if (isLarge) prefetchLeaf(entry, name, pass, prefetcher);
  if (flags & DEADLINES) prefetchDeadline(entry, name, pass, prefetcher, isLarge);
  return isLarge && pass === 0;
}

/** The name's slot in the index, then the head of its leaf. Finding its score and name there costs more than their misses. */
function prefetchLeaf(entry: Entry, name: Slice, pass: number, prefetcher: Prefetcher): void {
  const { hasher, memory } = entry.storage;
  const index = new HashIndex(memory, readField(entry, At.Index));
  if (pass === 0) return index.prefetch(hasher.of(name), prefetcher);
  const id = index.find(hasher.of(name));
  if (id === NO_NODE) return;
  const handle = nodeHandleOf(entry, id);
  prefetcher.addRun(handle, offsetOf(handle), LEAF_HEADER_BYTES + MAX_LEAF_MEMBERS * MARK_BYTES);
}

function prefetchDeadline(
  entry: Entry,
  name: Slice,
  pass: number,
  prefetcher: Prefetcher,
  isLarge: boolean,
): void {
  const { storage } = entry;
  const handle = readTrailer(entry, Trailer.Members);
  if (isLarge) prefetchMember(Entry.openPart(storage, NO_OWNER, handle), name, pass, prefetcher);
  else prefetcher.addRun(handle, offsetOf(handle), storage.memory.capacity(handle));
}
