// The commands that use an array's insertion cursor.

import { ReplyError, SYNTAX_ERROR, wrongArity } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import { ArrayEvent } from '../events';
import { type Index, isBeyondLast, modulo, parseIndex, plus } from '../indexes';
import { rangesBefore, resizeRing } from '../ring';
import { ARRAY } from '../type';
import { BAD_INDEX } from './arguments';
import { MAX_REPLIED_INDEXES, replyWithIndex, replyWithRange } from './replies';
import { setTo } from './writing';

const CURSOR_OVERFLOW = new ReplyError('ERR insert index overflow');
const BAD_SIZE = new ReplyError('ERR invalid size');
const SIZE_NOT_POSITIVE = new ReplyError('ERR size must be positive');
const BAD_COUNT = new ReplyError('ERR invalid COUNT');
const COUNT_TOO_HIGH = new ReplyError(`ERR count exceeds maximum of ${MAX_REPLIED_INDEXES} items`);

export const arinsert: Handler = ({ db, reply }, args) => {
  const array = db.writeOrCreate(args.key(1), ARRAY);
  const first = array.nextIndex;
  const count = args.count - 2;
  const last = plus(first, count - 1);
  if (isBeyondLast(last)) throw CURSOR_OVERFLOW;
  for (let i = 0; i < count; i++) setTo(db, array, plus(first, i), args, 2 + i);
  array.nextIndex = plus(last, 1);
  db.changed(array, ArrayEvent.Insert, count);
  replyWithIndex(reply, last);
};

export const arring: Handler = ({ db, reply }, args) => {
  const size = args.int64(2, BAD_SIZE);
  if (size <= 0) throw SIZE_NOT_POSITIVE;
  const array = resizeRing(db.writeOrCreate(args.key(1), ARRAY), size);
  let index: Index = 0;
  for (let at = 3; at < args.count; at++) {
    index = modulo(array.nextIndex, size);
    setTo(db, array, index, args, at);
    array.nextIndex = plus(index, 1);
  }
  db.changed(array, ArrayEvent.Ring, args.count - 3);
  reply.integer(index);
};

export const arnext: Handler = ({ db, reply }, args) => {
  const next = db.read(args.key(1), ARRAY)?.nextIndex ?? 0;
  if (isBeyondLast(next)) reply.nil();
  else replyWithIndex(reply, next);
};

export const arseek: Handler = ({ db, reply }, args) => {
  const index = parseIndex(args.bytes(2));
  if (index === undefined) throw BAD_INDEX;
  const array = db.write(args.key(1), ARRAY);
  if (array) {
    array.nextIndex = index;
    db.changed(array, ArrayEvent.Seek);
  }
  reply.flag(array !== undefined);
};

export const arlastitems: Handler = ({ db, reply }, args) => {
  const wanted = args.integer(2, BAD_COUNT);
  if (wanted <= 0) return reply.array(0);
  if (args.count > 4) throw wrongArity('arlastitems');
  const isNewestFirst = args.count === 4;
  if (isNewestFirst && !args.is(3, 'REV')) throw SYNTAX_ERROR;
  const array = db.read(args.key(1), ARRAY);
  if (!array) return reply.array(0);
  const { length, nextIndex } = array;
  const count = Math.min(wanted, Number(length));
  if (count > Math.max(array.count, MAX_REPLIED_INDEXES)) throw COUNT_TOO_HIGH;
  const ranges = rangesBefore(nextIndex === 0 || nextIndex > length ? length : nextIndex, count, length);
  reply.array(count);
  if (isNewestFirst) for (const [from, to] of ranges.reverse()) replyWithRange(reply, array, to, from);
  else for (const [from, to] of ranges) replyWithRange(reply, array, from, to);
};
