// Changes to a list's elements, whichever store holds them. No element may be a slice of the same store.

import type { Slice } from '../../base/bytes/slice';
import type { Cursor } from './cursor';
import { LINK_BYTES, stepAhead, storedBytes, tagOf, writeElement } from './run';
import type { RunStore } from './run-store';

export function insertElement(store: RunStore, index: number, element: Slice): void {
  if (index === 0 || index === store.size) return store.push(index === 0, element);
  const tag = tagOf(element);
  put(store, store.seekRoom(index, LINK_BYTES + storedBytes(tag, element.length)), 0, tag, element);
}

export function replaceElement(store: RunStore, index: number, element: Slice): void {
  const tag = tagOf(element);
  const cursor = store.seek(index);
  const growth =
    LINK_BYTES + storedBytes(tag, element.length) - stepAhead(cursor.block, cursor.at, cursor.ahead);
  put(store, growth > 0 ? store.seekRoom(index, growth) : cursor, 1, tag, element);
}

export function removeElements(store: RunStore, index: number, count: number): void {
  for (let left = count; left > 0; ) {
    const cursor = store.seek(index);
    const dropped = cursor.index === 0 && left >= cursor.count ? store.dropRuns(cursor.run, left) : 0;
    left -= dropped > 0 ? dropped : cut(store, cursor, Math.min(left, cursor.count - cursor.index));
  }
}

/** Writes an element, and the links on both its sides, in place of the next `replaced` elements. */
function put(store: RunStore, cursor: Cursor, replaced: number, tag: number, element: Slice): void {
  const { run, at, behind } = cursor;
  cursor.moveTo(cursor.index + replaced);
  const { ahead } = cursor;
  const bytes = LINK_BYTES + storedBytes(tag, element.length);
  const gap = store.splice(run, at, cursor.at - at + LINK_BYTES, bytes + LINK_BYTES, 1 - replaced);
  const block = store.blockOf(run);
  block.setUint8(gap, behind ^ tag);
  writeElement(block, gap + LINK_BYTES, tag, element);
  block.setUint8(gap + bytes, tag ^ ahead);
}

function cut(store: RunStore, cursor: Cursor, count: number): number {
  const { run, at, behind } = cursor;
  cursor.moveTo(cursor.index + count);
  const { ahead } = cursor;
  const gap = store.splice(run, at, cursor.at - at + LINK_BYTES, LINK_BYTES, -count);
  store.blockOf(run).setUint8(gap, behind ^ ahead);
  return count;
}
