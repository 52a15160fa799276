// A container's bits as runs: the form through which each of its other forms is made from another.

import type { Slice } from '../../../base/bytes/slice';
import { countBitsInWord } from '../../../base/numbers/words';
import { type BitOperation, isSetBy } from '../operations';

export const CONTAINER_BITS = 65_536;
export const CONTAINER_BYTES: number = CONTAINER_BITS / 8;

/** Where each run of set bits starts, and where the clear bits after it do. They rise strictly. */
export type Edges = number[];

const WORD_BYTES = 4;

export function addRun(edges: Edges, start: number, end: number): void {
  if (edges.length > 0 && edges[edges.length - 1] === start) edges[edges.length - 1] = end;
  else edges.push(start, end);
}

export function countInRuns(edges: Edges): number {
  let count = 0;
  for (let i = 0; i < edges.length; i += 2) count += edges[i + 1] - edges[i];
  return count;
}

/** The bits of a word that differ from the bit before them. */
function changesAt({ block, start }: Slice, at: number): number {
  const word = block.getInt32(start + at);
  const before = at > 0 ? block.getUint8(start + at - 1) : 0;
  return word ^ ((word >>> 1) | (before << 31));
}

// These three take a container's worth of bytes, with bits in a string's order.

export function hasMoreEdgesThan(most: number, bytes: Slice): boolean {
  let count = 0;
  for (let at = 0; at < CONTAINER_BYTES && count <= most; at += WORD_BYTES)
    count += countBitsInWord(changesAt(bytes, at));
  return count > most;
}

export function edgesIn(bytes: Slice): Edges {
  const edges: Edges = [];
  for (let at = 0; at < CONTAINER_BYTES; at += WORD_BYTES) {
    for (let changes = changesAt(bytes, at); changes !== 0; changes ^= 0x80000000 >>> Math.clz32(changes))
      edges.push(at * 8 + Math.clz32(changes));
  }
  if (edges.length % 2 === 1) edges.push(CONTAINER_BITS);
  return edges;
}

export function drawRuns(edges: Edges, bytes: Slice): Slice {
  const { block, start } = bytes;
  block.bytes.fill(0, start, start + CONTAINER_BYTES);
  for (let i = 0; i < edges.length; i += 2) {
    const last = edges[i + 1] - 1;
    const firstAt = start + (edges[i] >>> 3);
    const lastAt = start + (last >>> 3);
    const head = 0xff >>> (edges[i] & 7);
    const tail = 0xff80 >>> (last & 7);
    if (lastAt > firstAt) block.bytes.fill(0xff, firstAt + 1, lastAt).writeUInt8(tail & 0xff, lastAt);
    block.setUint8(firstAt, block.getUint8(firstAt) | (lastAt > firstAt ? head : head & tail));
  }
  return bytes;
}

/** An edge of an operand is its position above these two bits. */
const STARTS_RUN = 1;
const IS_OF_FIRST = 2;
const POSITION_SHIFT = 2;

/** BITOP on the first `width` bits, in one sweep over all the operands' edges. */
export function combineRuns(operation: BitOperation, operands: readonly Edges[], width: number): Edges {
  const marks: number[] = [];
  for (const [index, edges] of operands.entries()) {
    for (let i = 0; i < edges.length; i++)
      marks.push(
        (edges[i] << POSITION_SHIFT) | (index === 0 ? IS_OF_FIRST : 0) | (i % 2 === 0 ? STARTS_RUN : 0),
      );
  }
  marks.sort((a, b) => a - b);
  const result: Edges = [];
  let count = 0;
  let isInFirst = false;
  for (let position = 0, i = 0; position < width; ) {
    for (; i < marks.length && marks[i] >>> POSITION_SHIFT === position; i++) {
      count += marks[i] & STARTS_RUN ? 1 : -1;
      if (marks[i] & IS_OF_FIRST) isInFirst = !isInFirst;
    }
    const next = i < marks.length ? marks[i] >>> POSITION_SHIFT : width;
    if (isSetBy(operation, isInFirst, count, operands.length)) addRun(result, position, next);
    position = next;
  }
  return result;
}
