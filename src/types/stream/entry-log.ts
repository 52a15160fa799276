// A stream's entries, in nodes. Every node has an entry that is not deleted.
//
// The log is the start of the stream's value: its number of entries as a double, and the header of its nodes' rows.

import { NULL, offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../../store/entries/entry';
import { ROWS_HEADER_BYTES, Rows, rowsHandle, rowsLength, rowsStart } from '../../store/rows/rows';
import { EntryCursor } from './entry-cursor';
import { StreamId } from './id';
import { NodeRow, StreamNode } from './node';
import type { Pairs } from './pairs';
import { limitsOf } from './settings';

/** Redis's limit on the fields and values of one entry, and on a node. */
export const MAX_ENTRY_BYTES = 2 ** 30;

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

export function sizeOf({ block, valueStart }: Entry): number {
  return block.getFloat64(valueStart, true);
}

function addToSize({ block, valueStart }: Entry, change: number): void {
  block.setFloat64(valueStart, block.getFloat64(valueStart, true) + change, true);
}

export function nodesOf({ storage, block, valueStart }: Entry): Rows {
  return new Rows(storage.memory, NodeRow.Bytes, block, valueStart + NODES_AT);
}

export function cursorIn(log: Entry, low: StreamId, high: StreamId, isReversed: boolean): EntryCursor {
  return new EntryCursor(log.storage, nodesOf(log), low, high, isReversed);
}

/** The first or last entry's ID; 0-0 if there is none. */
export function edgeId(log: Entry, isLast: boolean): StreamId {
  const cursor = cursorIn(log, StreamId.MIN, StreamId.MAX, isLast);
  return cursor.next() ? cursor.id : StreamId.MIN;
}

/** The ID must be above every entry's, and the words none of this stream's. */
export function appendEntry(log: Entry, id: StreamId, pairs: Pairs): void {
  const nodes = nodesOf(log);
  const last = nodes.length > 0 ? new StreamNode(nodes, nodes.length - 1) : undefined;
  if (last && accepts(log, last, id, pairs)) last.append(id, pairs);
  else startNode(nodes, last, id, pairs);
  addToSize(log, 1);
}

function accepts({ storage }: Entry, node: StreamNode, id: StreamId, pairs: Pairs): boolean {
  const limits = limitsOf(storage);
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

function startNode(nodes: Rows, last: StreamNode | undefined, id: StreamId, pairs: Pairs): void {
  last?.seal();
  const usualBytes = Math.min(last?.usedBytes ?? 0, MAX_RESERVED_BYTES);
  StreamNode.append(nodes, id, pairs, (usualBytes * Math.min(1, nodes.length * RESERVED_SHARE)) | 0);
}

export function deleteEntry(log: Entry, id: StreamId): boolean {
  const nodes = nodesOf(log);
  const cursor = new EntryCursor(log.storage, nodes, id, id, false);
  if (!cursor.next()) return false;
  deleteAt(log, nodes, cursor.nodeIndex, cursor.offset);
  return true;
}

/** Returns how many entries went. */
export function trimEntries(log: Entry, trim: Trim): number {
  const { threshold } = trim;
  const size = sizeOf(log);
  const isByLength = typeof threshold === 'number';
  if (isByLength && size - threshold < (trim.isApproximate ? firstNodeSize(log) : 1)) return 0;
  const nodes = nodesOf(log);
  const limit = trim.isApproximate ? trim.limit : Infinity;
  let left = isByLength ? Math.min(limit, size - threshold) : limit;
  let whole = 0;
  for (; whole < nodes.length; whole++) {
    left -= nodes.get(whole, NodeRow.LiveCount);
    if (left < 0 || !(isByLength || new StreamNode(nodes, whole).isBelow(threshold))) break;
  }
  if (whole > 0) removeNodes(log, nodes, 0, whole);
  while (!trim.isApproximate && exceeds(log, threshold)) deleteAt(log, nodes, 0, undefined);
  return size - sizeOf(log);
}

/** The usual trim removes nothing, and learns that from this alone. */
function firstNodeSize({ storage, block, valueStart }: Entry): number {
  const rows = rowsHandle(block, valueStart + NODES_AT);
  if (rows === NULL) return 1;
  return storage.memory
    .block(rows)
    .getInt32(rowsStart(block, valueStart + NODES_AT) + NodeRow.LiveCount, true);
}

function exceeds(log: Entry, threshold: Trim['threshold']): boolean {
  if (typeof threshold === 'number') return sizeOf(log) > threshold;
  return sizeOf(log) > 0 && edgeId(log, false).compare(threshold) < 0;
}

/** With no entry, it is the node's first. */
function deleteAt(log: Entry, nodes: Rows, index: number, entry: number | undefined): void {
  if (nodes.get(index, NodeRow.LiveCount) === 1) return removeNodes(log, nodes, index, 1);
  const node = new StreamNode(nodes, index);
  node.delete(entry ?? node.start);
  addToSize(log, -1);
}

function removeNodes(log: Entry, nodes: Rows, first: number, count: number): void {
  for (let index = first; index < first + count; index++) {
    addToSize(log, -nodes.get(index, NodeRow.LiveCount));
    nodes.memory.free(nodes.get(index, NodeRow.Handle));
  }
  nodes.remove(first, count);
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
