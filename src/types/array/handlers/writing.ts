import { ReplyError, wrongArity } from '../../../base/errors';
import type { Client } from '../../../engine/client';
import type { Handler } from '../../../engine/command';
import { abandon } from '../../../engine/shared/abandon';
import type { Args } from '../../../resp/args';
import type { Database } from '../../../store/database';
import type { KeyEvent } from '../../../store/events';
import type { SparseArray } from '../array';
import { ArrayEvent } from '../events';
import { type Index, isBeyondLast, plus } from '../indexes';
import { ARRAY } from '../type';
import { checkIndexes, readIndex } from './arguments';

const INDEX_OVERFLOW = new ReplyError('ERR array index overflow');

/** Returns 1 if the index was empty, and otherwise 0. */
export function setTo(db: Database, array: SparseArray, index: Index, args: Args, at: number): number {
  try {
    return array.set(index, args.bytes(at)) ? 1 : 0;
  } catch (error) {
    throw abandon(db, array, error);
  }
}

export const arset: Handler = ({ db, reply }, args) => {
  const first = readIndex(args, 2);
  const count = args.count - 3;
  if (isBeyondLast(plus(first, count - 1))) throw INDEX_OVERFLOW;
  const array = db.writeOrCreate(args.key(1), ARRAY);
  let added = 0;
  for (let i = 0; i < count; i++) added += setTo(db, array, plus(first, i), args, 3 + i);
  db.changed(array, ArrayEvent.Set, count);
  reply.integer(added);
};

export const armset: Handler = ({ db, reply }, args) => {
  if (args.count % 2 !== 0) throw wrongArity('armset');
  checkIndexes(args, 2);
  const array = db.writeOrCreate(args.key(1), ARRAY);
  let added = 0;
  for (let at = 2; at < args.count; at += 2) added += setTo(db, array, readIndex(args, at), args, at + 1);
  db.changed(array, ArrayEvent.SetMany, args.count / 2 - 1);
  reply.integer(added);
};

/** Each range is given by one word or two, in either order. */
function removeRanges({ db, reply }: Client, args: Args, rangeWords: 1 | 2, event: KeyEvent): void {
  checkIndexes(args, 1);
  const array = db.write(args.key(1), ARRAY);
  if (!array) return reply.integer(0);
  const before = array.count;
  for (let at = 2; at < args.count; at += rangeWords) {
    const start = readIndex(args, at);
    const end = readIndex(args, at + rangeWords - 1);
    if (start <= end) array.remove(start, end);
    else array.remove(end, start);
  }
  const removed = before - array.count;
  if (removed > 0) db.changed(array, event, removed);
  reply.integer(removed);
}

export const ardel: Handler = (client, args) => removeRanges(client, args, 1, ArrayEvent.Delete);

export const ardelrange: Handler = (client, args) => {
  if (args.count % 2 !== 0) throw wrongArity('ardelrange');
  removeRanges(client, args, 2, ArrayEvent.DeleteRange);
};
