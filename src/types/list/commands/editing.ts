import { NO_SUCH_KEY, ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { command, Flag } from '../../../engine/command';
import { endOfRange, resolveIndex, startOfRange } from '../../../engine/shared/indexes';
import { ListEvent } from '../events';
import { End } from '../list';
import { LIST } from '../type';

const NO_SUCH_INDEX = new ReplyError('ERR index out of range');

export const lset = command({
  syntax: 'LSET key index element',
  summary: 'Replaces the element at an index.',
  flags: Flag.Write | Flag.DenyOom | Flag.Quick,
  run({ db, reply }, args) {
    const list = db.write(args.key(1), LIST);
    if (!list) throw NO_SUCH_KEY;
    const index = resolveIndex(args.integer(2), list.size);
    if (index === undefined) throw NO_SUCH_INDEX;
    list.set(index, args.bytes(3));
    db.changed(args.key(1), ListEvent.Lset);
    reply.ok();
  },
});

export const linsert = command({
  syntax: 'LINSERT key <BEFORE | AFTER> pivot element',
  summary: 'Adds an element next to the first occurrence of another.',
  flags: Flag.Write | Flag.DenyOom,
  keys: 'RW insert',
  run({ db, reply }, args) {
    const isAfter = args.is(2, 'AFTER');
    if (!isAfter && !args.is(2, 'BEFORE')) throw SYNTAX_ERROR;
    const list = db.write(args.key(1), LIST);
    if (!list) return reply.integer(0);
    const pivot = list.indexOf(args.bytes(3));
    if (pivot < 0) return reply.integer(-1);
    list.insert(isAfter ? pivot + 1 : pivot, args.bytes(4));
    reply.integer(list.size);
    db.changed(args.key(1), ListEvent.Linsert);
  },
});

export const lrem = command({
  syntax: 'LREM key count element',
  summary:
    'Removes occurrences of an element: from the head, from the tail for a negative count, or all for 0.',
  flags: Flag.Write,
  keys: 'RW delete',
  run({ db, reply }, args) {
    const count = args.integerBetween(2, -INT64_MAX, INT64_MAX);
    const list = db.write(args.key(1), LIST);
    if (!list) return reply.integer(0);
    const removed = list.removeEqual(
      args.bytes(3),
      count < 0 ? End.Tail : End.Head,
      Math.abs(count) || Infinity,
    );
    if (removed > 0) db.changed(list, ListEvent.Lrem, removed);
    reply.integer(removed);
  },
});

export const ltrim = command({
  syntax: 'LTRIM key start stop',
  summary: 'Keeps only the elements from one index through another.',
  flags: Flag.Write | Flag.Quick,
  keys: 'RW delete',
  run({ db, reply }, args) {
    const start = args.integer(2);
    const stop = args.integer(3);
    const list = db.write(args.key(1), LIST);
    if (!list) return reply.ok();
    const { size } = list;
    const from = startOfRange(start, size);
    const to = Math.max(from, endOfRange(stop, size));
    if (from > 0) list.drop(End.Head, from);
    list.drop(End.Tail, size - to);
    db.changed(list, ListEvent.Ltrim, size - (to - from));
    reply.ok();
  },
});
