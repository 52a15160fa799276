import { ReplyError, SYNTAX_ERROR } from '../../../base/errors';
import { INT64_MAX } from '../../../base/numbers/int64';
import { command, Flag } from '../../../engine/command';
import { endOfRange, resolveIndex, startOfRange } from '../../../engine/shared/indexes';
import type { Args } from '../../../resp/args';
import { End } from '../list';
import { LIST } from '../type';

const ZERO_RANK = new ReplyError(
  "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative to start from the end of the list",
);
const NEGATIVE_COUNT = new ReplyError("ERR COUNT can't be negative");
const NEGATIVE_MAXLEN = new ReplyError("ERR MAXLEN can't be negative");

export const llen = command({
  syntax: 'LLEN key',
  summary: 'Returns the number of elements.',
  flags: Flag.ReadOnly | Flag.Fast,
  keys: 'RO',
  run: ({ db, reply }, args) => reply.integer(db.read(args.key(1), LIST)?.size ?? 0),
});

export const lindex = command({
  syntax: 'LINDEX key index',
  summary: 'Returns the element at an index.',
  flags: Flag.ReadOnly | Flag.Quick,
  run({ db, reply }, args) {
    const list = db.read(args.key(1), LIST);
    if (!list) return reply.nil();
    const index = resolveIndex(args.integer(2), list.size);
    reply.bulkOrNil(index === undefined ? undefined : list.at(index));
  },
});

export const lrange = command({
  syntax: 'LRANGE key start stop',
  summary: 'Returns the elements from one index through another.',
  flags: Flag.ReadOnly | Flag.Quick,
  run({ db, reply }, args) {
    const start = args.integer(2);
    const stop = args.integer(3);
    const list = db.read(args.key(1), LIST);
    if (!list) return reply.array(0);
    const { size } = list;
    const from = startOfRange(start, size);
    list.replyWith(reply, End.Head, from, Math.max(0, endOfRange(stop, size) - from));
  },
});

interface PositionOptions {
  rank: number;
  /** Undefined for a reply that is not an array. */
  count: number | undefined;
  reach: number;
}

function readPositionOptions(args: Args): PositionOptions {
  const options: PositionOptions = { rank: 1, count: undefined, reach: Infinity };
  for (let i = 3; i < args.count; i += 2) {
    if (args.is(i, 'RANK')) options.rank = args.integerBetween(i + 1, -INT64_MAX, INT64_MAX);
    else if (args.is(i, 'COUNT')) options.count = args.nonNegative(i + 1, NEGATIVE_COUNT) || Infinity;
    else if (args.is(i, 'MAXLEN')) options.reach = args.nonNegative(i + 1, NEGATIVE_MAXLEN) || Infinity;
    else throw SYNTAX_ERROR;
    if (options.rank === 0) throw ZERO_RANK;
  }
  return options;
}

export const lpos = command({
  syntax: 'LPOS key element [RANK rank] [COUNT num-matches] [MAXLEN len]',
  summary: 'Returns the indexes at which an element occurs.',
  flags: Flag.ReadOnly,
  run({ db, reply }, args) {
    const { rank, count, reach } = readPositionOptions(args);
    const indexes: number[] = [];
    let skipped = 0;
    db.read(args.key(1), LIST)?.search(
      args.bytes(2),
      rank > 0 ? End.Head : End.Tail,
      reach,
      (index) => ++skipped < Math.abs(rank) || indexes.push(index) < (count ?? 1),
    );
    if (count !== undefined) reply.array(indexes.length);
    else if (indexes.length === 0) reply.nil();
    for (const index of indexes) reply.integer(index);
  },
});
