// Most of ARINFO is about Redis's own layout. It gets what Redis would say once it had loaded the same array.

import { NO_SUCH_KEY, SYNTAX_ERROR } from '../../../base/errors';
import type { Int64 } from '../../../base/numbers/int64';
import type { Handler } from '../../../engine/command';
import { Double } from '../../../engine/shared/structured-reply';
import type { SparseArray } from '../array';
import { BLOCK_SLICES } from '../census';
import { distance, firstInGroup, groupOf, type Index, isBeyondLast, plus } from '../indexes';
import { limitsOf } from '../settings';
import { ARRAY } from '../type';
import { replyWithIndex } from './replies';

type Fields = Record<string, Int64 | Double>;

/** The least room that Redis gives each, before it doubles that. */
const MIN_DENSE_ROOM = 8;
const MIN_SPARSE_ROOM = 4;
const MIN_BLOCKS_ROOM = 4;

function roomFor(count: number, least: number): number {
  let room = least;
  while (room < count) room *= 2;
  return room;
}

function summaryOf({ count, length, nextIndex, census }: SparseArray): Fields {
  const spannedSlices = Number(groupOf(plus(length, -1), census.sliceSize)) + 1;
  const hasBlocks = spannedSlices > BLOCK_SLICES;
  return {
    count,
    len: length,
    'next-insert-index': isBeyondLast(nextIndex) ? 0 : nextIndex,
    slices: census.slices,
    'directory-size': hasBlocks ? roomFor(census.blocks, MIN_BLOCKS_ROOM) : roomFor(spannedSlices, 1),
    'super-dir-entries': hasBlocks ? census.blocks : 0,
    'slice-size': census.sliceSize,
  };
}

function firstIndexIn(array: SparseArray, from: Index, to?: Index): Index | undefined {
  const cursor = array.elements(from, to);
  return cursor.next() ? cursor.index : undefined;
}

function slicesOf(array: SparseArray): Fields {
  const { sliceSize } = array.census;
  const mostInSparse = limitsOf(array.entry.storage)['array-sparse-kmax'];
  const dense = { slices: 0, room: 0, elements: 0 };
  const sparse = { slices: 0, room: 0, elements: 0 };
  for (let first = firstIndexIn(array, 0); first !== undefined; ) {
    const end = plus(firstInGroup(groupOf(first, sliceSize), sliceSize), sliceSize - 1);
    const last = firstIndexIn(array, end, first) as Index;
    const count = array.elements(first, last).count();
    const kind = count > mostInSparse ? dense : sparse;
    kind.slices++;
    kind.elements += count;
    if (kind === dense) kind.room += roomFor(distance(first, last) + 1, MIN_DENSE_ROOM);
    else kind.room += Math.min(roomFor(count, MIN_SPARSE_ROOM), mostInSparse);
    first = isBeyondLast(plus(last, 1)) ? undefined : firstIndexIn(array, plus(last, 1));
  }
  const ratio = (part: number, whole: number): Double => new Double(whole === 0 ? 0 : part / whole);
  return {
    'dense-slices': dense.slices,
    'sparse-slices': sparse.slices,
    'avg-dense-size': ratio(dense.room, dense.slices),
    'avg-dense-fill': ratio(dense.elements, dense.room),
    'avg-sparse-size': ratio(sparse.room, sparse.slices),
  };
}

export const arinfo: Handler = ({ db, reply }, args) => {
  const isFull = args.count === 3 && args.is(2, 'FULL');
  if (args.count > 2 && !isFull) throw SYNTAX_ERROR;
  const array = db.read(args.key(1), ARRAY);
  if (!array) throw NO_SUCH_KEY;
  const fields = Object.entries({ ...summaryOf(array), ...(isFull && slicesOf(array)) });
  reply.map(fields.length);
  for (const [name, value] of fields) {
    reply.text(name);
    if (value instanceof Double) reply.double(value.value);
    else replyWithIndex(reply, value);
  }
};
