// The two ends of a large list. Queues do little else, so these work on the directory's bytes and make no views.

import type { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { offsetOf } from '../../memory/memory';
import type { Prefetcher } from '../../memory/prefetcher';
import type { Entry } from '../../store/entries/entry';
import { rowsHandle, rowsLength, rowsStart } from '../../store/rows/rows';
import { addToTotals, Row } from './chunk-directory';
import { extendRun, LINK_BYTES, readEnd, shortenRun, storedBytes, tagOf } from './run';

const MAX_USUAL_BYTES = 4096;

function rowsBlock({ storage, block, valueStart }: Entry): Block {
  return storage.memory.block(rowsHandle(block, valueStart));
}

function endRow({ block, valueStart }: Entry, atHead: boolean): number {
  return rowsStart(block, valueStart) + (atHead ? 0 : (rowsLength(block, valueStart) - 1) * Row.Bytes);
}

/** Where the outermost link is, from the start of its slot. */
function endLink(rows: Block, row: number, atHead: boolean): number {
  return atHead ? rows.getInt32(row + Row.Start, true) : rows.getInt32(row + Row.End, true) - LINK_BYTES;
}

/** Records that the chunk at an end has its outermost link at another place, and one more element or one fewer. */
function moveEnd(rows: Block, row: number, atHead: boolean, link: number, change: 1 | -1): void {
  if (!atHead) return rows.setInt32(row + Row.End, link + LINK_BYTES, true);
  rows.setInt32(row + Row.Start, link, true);
  rows.setInt32(row + Row.Position, rows.getInt32(row + Row.Position, true) - change, true);
}

/** Returns false if the chunk at that end has no room for the element. */
export function pushIfRoom(entry: Entry, atHead: boolean, element: Slice): boolean {
  const tag = tagOf(element);
  const step = LINK_BYTES + storedBytes(tag, element.length);
  const { memory } = entry.storage;
  const rows = rowsBlock(entry);
  const row = endRow(entry, atHead);
  const chunk = rows.getInt32(row + Row.Handle, true);
  const link = endLink(rows, row, atHead);
  if (atHead ? link < step : link + step >= memory.capacity(chunk)) return false;
  extendRun(memory.block(chunk), offsetOf(chunk) + link, atHead, step, tag, element);
  moveEnd(rows, row, atHead, atHead ? link - step : link + step, 1);
  addToTotals(entry, step, 1);
  return true;
}

export function peekEnd(entry: Entry, atHead: boolean, digitBlock: Block): Slice {
  const rows = rowsBlock(entry);
  const row = endRow(entry, atHead);
  const chunk = rows.getInt32(row + Row.Handle, true);
  return readEnd(
    entry.storage.memory.block(chunk),
    offsetOf(chunk) + endLink(rows, row, atHead),
    atHead,
    digitBlock,
  );
}

/** Returns whether the chunk needs tidying: it is empty, or the element was unusually long. */
export function popEnd(entry: Entry, atHead: boolean): boolean {
  const rows = rowsBlock(entry);
  const row = endRow(entry, atHead);
  const chunk = rows.getInt32(row + Row.Handle, true);
  const link = endLink(rows, row, atHead);
  const step = shortenRun(entry.storage.memory.block(chunk), offsetOf(chunk) + link, atHead);
  const inner = atHead ? link + step : link - step;
  moveEnd(rows, row, atHead, inner, -1);
  addToTotals(entry, -step, -1);
  return step > MAX_USUAL_BYTES || inner === endLink(rows, row, !atHead);
}

/** The rows at both ends in pass 0, and the elements there in pass 1; see `ValueType.prefetch`. */
export function prefetchEnds(entry: Entry, _member: unknown, pass: number, prefetcher: Prefetcher): boolean {
  prefetchEnd(entry, true, pass, prefetcher);
  prefetchEnd(entry, false, pass, prefetcher);
  return pass === 0;
}

function prefetchEnd(entry: Entry, atHead: boolean, pass: number, prefetcher: Prefetcher): void {
  const row = endRow(entry, atHead);
  if (pass === 0) return prefetcher.add(rowsHandle(entry.block, entry.valueStart), row);
  const rows = rowsBlock(entry);
  const chunk = rows.getInt32(row + Row.Handle, true);
  prefetcher.add(chunk, offsetOf(chunk) + endLink(rows, row, atHead));
}
