import type { Slice } from '../../base/bytes/slice';
import type { Prefetcher } from '../../memory/prefetcher';
import { sizeClassOf } from '../../memory/size-classes';
import type { Storage } from '../../store/entries/storage';
import { type Account, ChunkList } from './chunk-list';
import { EntryCursor } from './entry-cursor';
import { StreamId } from './id';
import { emptyNodeBytes, NewEntry, StreamNode } from './node';
import { limitsOf } from './settings';

/** Redis's limit on the fields and values of one entry, and on a node. */
export const MAX_ENTRY_BYTES = 2 ** 30;
/** A new node starts as large as the one before it, up to this. */
const MAX_RESERVED_BYTES = 4096;
const GROWTH = 1.5;
const PREFETCHED_POINTS = 4;

/** Which of the oldest entries to remove. */
export interface Trim {
  /** The most entries to keep, or the lowest ID to keep. */
  readonly threshold: number | StreamId;
  /** Removes only whole nodes. */
  readonly isApproximate: boolean;
  /** The most entries to remove; it too counts whole nodes. */
  readonly limit: number;
}

export function totalBytes(words: readonly Slice[]): number {
  let total = 0;
  for (let i = 0; i < words.length; i++) total += words[i].length;
  return total;
}

/** A stream's entries, in nodes. Every node has an entry that is not deleted. */
export class EntryLog {
  size = 0;
  readonly nodes: ChunkList;

  constructor(
    private readonly storage: Storage,
    account: Account,
  ) {
    this.nodes = new ChunkList(account);
  }

  cursor(low: StreamId, high: StreamId, isReversed: boolean): EntryCursor {
    return new EntryCursor(this.storage, this.nodes, low, high, isReversed);
  }

  /** The first or last entry's ID; 0-0 if there is none. */
  edgeId(edge: 'first' | 'last'): StreamId {
    const cursor = this.cursor(StreamId.MIN, StreamId.MAX, edge === 'last');
    return cursor.next() ? cursor.id : StreamId.MIN;
  }

  /** The ID must be above every entry's, and the words none of this stream's. */
  append(id: StreamId, words: readonly Slice[]): void {
    const last = this.nodes.size - 1;
    const node = last < 0 ? undefined : this.node(last);
    if (node && this.accepts(node, id, words))
      this.extendNode(last, new NewEntry(id, words, node.firstId, !node.sharesFields(words)));
    else this.startNode(id, words, node?.usedBytes ?? 0);
    this.size++;
  }

  delete(id: StreamId): boolean {
    const cursor = this.cursor(id, id, false);
    if (!cursor.next()) return false;
    this.deleteAt(cursor.nodeIndex, cursor.offset);
    return true;
  }

  /** Returns how many entries went. */
  trim({ threshold, isApproximate, limit }: Trim): number {
    const before = this.size;
    const isByLength = typeof threshold === 'number';
    while (this.size > (isByLength ? threshold : 0)) {
      const node = this.node(0);
      const left = this.size - node.liveCount;
      if (before - left > limit) break;
      if (isByLength ? left >= threshold : node.isBelow(threshold)) {
        this.nodes.remove(0);
        this.size = left;
      } else if (!isApproximate && (isByLength || this.edgeId('first').compare(threshold) < 0)) {
        this.deleteAt(0, node.start);
      } else break;
    }
    return before - this.size;
  }

  /** The last node's header, and then points along its entries. For a short stream, that is nearly all of it. */
  prefetch(prefetcher: Prefetcher, pass: number): void {
    const last = this.nodes.size - 1;
    if (last < 0) return;
    const handle = this.nodes.at(last);
    if (pass === 0) return prefetcher.add(handle);
    const { start, end } = this.node(last);
    for (let i = 0; i < PREFETCHED_POINTS; i++)
      prefetcher.add(handle, start + ((((end - start) * i) / PREFETCHED_POINTS) | 0));
  }

  node(index: number): StreamNode {
    return new StreamNode(this.nodes.memory, this.nodes.at(index));
  }

  private nodeToChange(index: number): StreamNode {
    this.nodes.unshare(index);
    return this.node(index);
  }

  private accepts(node: StreamNode, id: StreamId, words: readonly Slice[]): boolean {
    const limits = limitsOf(this.storage);
    return (
      node.entryCount < (limits['stream-node-max-entries'] || Infinity) &&
      node.listpackBytes + totalBytes(words) <
        Math.min(limits['stream-node-max-bytes'] || Infinity, MAX_ENTRY_BYTES) &&
      // XSETID can take the stream back behind a deleted entry.
      node.isBelow(id)
    );
  }

  private extendNode(index: number, entry: NewEntry): void {
    const { nodes } = this;
    let node = this.nodeToChange(index);
    const capacity = nodes.memory.capacity(nodes.at(index));
    if (node.usedBytes + entry.bytes > capacity) node.dropDeletedStart();
    const needed = node.usedBytes + entry.bytes;
    if (needed > capacity)
      node = new StreamNode(nodes.memory, nodes.resize(index, Math.ceil(needed * GROWTH), node.usedBytes));
    node.append(entry);
  }

  /** Also gives back what the previous node, of `previousBytes`, has to spare. */
  private startNode(id: StreamId, words: readonly Slice[], previousBytes: number): void {
    const { nodes } = this;
    const last = nodes.size - 1;
    if (last >= 0 && sizeClassOf(previousBytes) < sizeClassOf(nodes.memory.capacity(nodes.at(last)))) {
      nodes.resize(last, previousBytes, previousBytes);
    }
    const entry = new NewEntry(id, words, id, false);
    const bytes = Math.max(emptyNodeBytes(words) + entry.bytes, Math.min(previousBytes, MAX_RESERVED_BYTES));
    const node = new StreamNode(nodes.memory, nodes.insert(last + 1, id, bytes));
    node.initialise(words);
    node.append(entry);
  }

  private deleteAt(nodeIndex: number, entry: number): void {
    const node = this.node(nodeIndex);
    if (node.liveCount === 1) {
      this.nodes.remove(nodeIndex);
    } else {
      const own = this.nodeToChange(nodeIndex);
      own.delete(own.start + (entry - node.start));
    }
    this.size--;
  }
}
