import { offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../../store/entries/entry';
import { ROWS_HEADER_BYTES, Rows, rowsHandle, rowsLength, rowsStart } from '../../store/rows/rows';
import type { SlotWalk } from '../../store/rows/slot-walk';
import { EntryCursor } from './entry-cursor';
import { StreamId } from './id';
import { NodeRow, StreamNode } from './node';
import type { Pairs } from './pairs';
import { limitsOf } from './settings';

/** Redis's limit on the fields and values of one entry, and on a node. */
export const MAX_ENTRY_BYTES = 2 ** 30;

/** The log is the start of the stream's value: its number of entries as a double, and its nodes' rows. */
const NODES_AT = 8;
export const LOG_BYTES: number = NODES_AT + ROWS_HEADER_BYTES;

/** A new node starts as large as the one before it, up to this, and up to a share of all before it. */
const MAX_RESERVED_BYTES = 4096;
const RESERVED_SHARE = 1 / 4;
/** In a stream of no more nodes than this, a command is likely to read the oldest entries. */
const SHORT_NODES = 2;

/** Which of the oldest entries to remove. */
export interface Trim {
  /** The most entries to keep, or the lowest ID to keep. */
  readonly threshold: number | StreamId;
  /** Removes only whole nodes. */
  readonly isApproximate: boolean;
  /** The most entries that an approximate trim removes. */
  readonly limit: number;
}

export function logSize({ block, valueStart }: Entry): number {
  return block.getFloat64(valueStart, true);
}

/** A stream's entries, in nodes. Every node has an entry that is not deleted. A view is good for one operation. */
export class EntryLog {
  private readonly nodes: Rows;

  constructor(private readonly entry: Entry) {
    this.nodes = new Rows(entry.storage.memory, NodeRow.Bytes, entry.block, entry.valueStart + NODES_AT);
  }

  get nodeCount(): number {
    return this.nodes.length;
  }

  node(index: number): StreamNode {
    return new StreamNode(this.nodes, index);
  }

  cursor(low: StreamId, high: StreamId, isReversed: boolean): EntryCursor {
    return new EntryCursor(this.entry.storage, this.nodes, low, high, isReversed);
  }

  /** The first or last entry's ID; 0-0 if there is none. */
  edgeId(isLast: boolean): StreamId {
    const cursor = this.cursor(StreamId.MIN, StreamId.MAX, isLast);
    return cursor.next() ? cursor.id : StreamId.MIN;
  }

  /** The ID must be above every entry's, and the words none of this stream's. */
  append(id: StreamId, pairs: Pairs): void {
    const { length } = this.nodes;
    const last = length > 0 ? this.node(length - 1) : undefined;
    if (last && this.accepts(last, id, pairs)) {
      last.append(id, pairs);
    } else {
      last?.seal();
      const usualBytes = Math.min(last?.usedBytes ?? 0, MAX_RESERVED_BYTES);
      StreamNode.append(this.nodes, id, pairs, (usualBytes * Math.min(1, length * RESERVED_SHARE)) | 0);
    }
    this.count(1);
  }

  delete(id: StreamId): boolean {
    const cursor = this.cursor(id, id, false);
    if (!cursor.next()) return false;
    this.deleteAt(cursor.nodeIndex, cursor.offset);
    return true;
  }

  /** Returns how many entries went. */
  trim({ threshold, isApproximate, limit }: Trim): number {
    const before = logSize(this.entry);
    const wholeNodes = this.countTrimmable(threshold, isApproximate ? limit : Infinity);
    if (wholeNodes > 0) this.removeNodes(0, wholeNodes);
    while (!isApproximate && this.exceeds(threshold)) this.deleteAt(0, this.node(0).start);
    return before - logSize(this.entry);
  }

  visitSlots(walk: SlotWalk, cursor: number): number {
    return walk.handlesIn(this.nodes, NodeRow.Handle, cursor);
  }

  private accepts(node: StreamNode, id: StreamId, pairs: Pairs): boolean {
    const limits = limitsOf(this.entry.storage);
    const maxEntries = limits['stream-node-max-entries'];
    const maxBytes = limits['stream-node-max-bytes'];
    const bytes = node.listpackBytes + pairs.plainBytes;
    return (
      (maxEntries === 0 || node.entryCount < maxEntries) &&
      (maxBytes === 0 || bytes < maxBytes) &&
      bytes < MAX_ENTRY_BYTES &&
      // XSETID can take the stream back behind a deleted entry.
      node.isBelow(id)
    );
  }

  /** How many nodes, from the first on, can go whole. */
  private countTrimmable(threshold: Trim['threshold'], limit: number): number {
    const { nodes } = this;
    const isByLength = typeof threshold === 'number';
    let left = isByLength ? Math.min(limit, logSize(this.entry) - threshold) : limit;
    let count = 0;
    for (; count < nodes.length; count++) {
      left -= nodes.get(count, NodeRow.LiveCount);
      if (left < 0 || !(isByLength || this.node(count).isBelow(threshold))) break;
    }
    return count;
  }

  private exceeds(threshold: Trim['threshold']): boolean {
    if (typeof threshold === 'number') return logSize(this.entry) > threshold;
    return this.nodes.length > 0 && this.edgeId(false).compare(threshold) < 0;
  }

  private deleteAt(nodeIndex: number, entry: number): void {
    if (this.nodes.get(nodeIndex, NodeRow.LiveCount) === 1) return this.removeNodes(nodeIndex, 1);
    this.node(nodeIndex).delete(entry);
    this.count(-1);
  }

  private removeNodes(first: number, count: number): void {
    const { nodes } = this;
    for (let index = first; index < first + count; index++) {
      this.count(-nodes.get(index, NodeRow.LiveCount));
      nodes.memory.free(nodes.get(index, NodeRow.Handle));
    }
    nodes.remove(first, count);
  }

  private count(change: number): void {
    const { entry } = this;
    entry.block.setFloat64(entry.valueStart, logSize(entry) + change, true);
  }
}

/** The rows at both ends in pass 0. In pass 1, what an append touches, and the start of a short stream. */
export function prefetchLog(entry: Entry, pass: number, prefetcher: Prefetcher): void {
  const { block: home, valueStart } = entry;
  const length = rowsLength(home, valueStart + NODES_AT);
  if (length === 0) return;
  const rows = rowsHandle(home, valueStart + NODES_AT);
  const first = rowsStart(home, valueStart + NODES_AT);
  const last = first + (length - 1) * NodeRow.Bytes;
  if (pass === 0) {
    prefetcher.add(rows, first);
    return prefetcher.add(rows, last);
  }
  const block = entry.storage.memory.block(rows);
  const newest = block.getInt32(last + NodeRow.Handle, true);
  prefetcher.add(newest);
  prefetcher.add(newest, offsetOf(newest) + block.getInt32(last + NodeRow.End, true));
  if (length > SHORT_NODES) return;
  const oldest = block.getInt32(first + NodeRow.Handle, true);
  const start = block.getInt32(first + NodeRow.Start, true);
  prefetcher.addRun(oldest, offsetOf(oldest) + start, block.getInt32(first + NodeRow.End, true) - start);
}
