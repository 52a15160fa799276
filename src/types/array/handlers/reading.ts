import { ReplyError, SYNTAX_ERROR, wrongArity } from '../../../base/errors';
import type { Handler } from '../../../engine/command';
import { distance } from '../indexes';
import { ARRAY } from '../type';
import { readIndex, readLimit } from './arguments';
import {
  MAX_REPLIED_INDEXES,
  replyWithElement,
  replyWithIndex,
  replyWithPair,
  replyWithRange,
} from './replies';

const RANGE_TOO_LONG = new ReplyError(`ERR range exceeds maximum of ${MAX_REPLIED_INDEXES} items`);

export const arget: Handler = ({ db, reply }, args) => {
  const array = db.read(args.key(1), ARRAY);
  const index = readIndex(args, 2);
  replyWithElement(reply, array?.get(index));
};

export const armget: Handler = ({ db, reply }, args) => {
  const array = db.read(args.key(1), ARRAY);
  reply.array(args.count - 2);
  for (let at = 2; at < args.count; at++) {
    const index = readIndex(args, at);
    replyWithElement(reply, array?.get(index));
  }
};

export const arlen: Handler = ({ db, reply }, args) =>
  replyWithIndex(reply, db.read(args.key(1), ARRAY)?.length ?? 0);

export const arcount: Handler = ({ db, reply }, args) =>
  reply.integer(db.read(args.key(1), ARRAY)?.count ?? 0);

export const argetrange: Handler = ({ db, reply }, args) => {
  const from = readIndex(args, 2);
  const to = readIndex(args, 3);
  const array = db.read(args.key(1), ARRAY);
  const count = distance(from, to) + 1;
  if (count > MAX_REPLIED_INDEXES) throw RANGE_TOO_LONG;
  reply.array(count);
  replyWithRange(reply, array, from, to);
};

export const arscan: Handler = ({ db, reply }, args) => {
  const from = readIndex(args, 2);
  const to = readIndex(args, 3);
  if (args.count !== 4 && args.count !== 6) throw wrongArity('arscan');
  if (args.count === 6 && !args.is(4, 'LIMIT')) throw SYNTAX_ERROR;
  const limit = args.count === 6 ? readLimit(args, 5) : Infinity;
  const cursor = db.read(args.key(1), ARRAY)?.elements(from, to);
  const opened = reply.open();
  let count = 0;
  for (; count < limit && cursor?.next(); count++) replyWithPair(reply, cursor);
  reply.close(opened, 'array', count);
};
