import { command, type Declared, Flag } from '../../../engine/command';
import type { KeyEvent } from '../../../store/events';
import { SortedSetEvent } from '../events';
import { SORTED_SET } from '../type';
import { byName, byRank, byScore, type IntervalReader } from './intervals';
import { type RangeForm, RangeQuery } from './range-query';
import { removeRange } from './removal';
import { readSource, storeMembers } from './storing';

function lister(syntax: string, summary: string, by?: IntervalReader, reverse?: boolean): Declared {
  const form: RangeForm = { by, reverse, stores: false };
  return command({
    syntax,
    summary,
    flags: Flag.ReadOnly | Flag.Quick,
    run({ db, reply }, args) {
      const query = new RangeQuery(args, form);
      const set = db.read(args.key(1), SORTED_SET);
      if (!set) return reply.array(0);
      query.answer(reply, set);
    },
  });
}

export const zrange = lister(
  'ZRANGE key start stop [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]',
  'Returns the members between two ranks, scores or names.',
);
export const zrevrange = lister(
  'ZREVRANGE key start stop [WITHSCORES]',
  'An old form of ZRANGE with REV.',
  byRank,
  true,
);
export const zrangebyscore = lister(
  'ZRANGEBYSCORE key min max [WITHSCORES] [LIMIT offset count]',
  'An old form of ZRANGE with BYSCORE.',
  byScore,
  false,
);
export const zrevrangebyscore = lister(
  'ZREVRANGEBYSCORE key max min [WITHSCORES] [LIMIT offset count]',
  'An old form of ZRANGE with BYSCORE and REV.',
  byScore,
  true,
);
export const zrangebylex = lister(
  'ZRANGEBYLEX key min max [LIMIT offset count]',
  'An old form of ZRANGE with BYLEX.',
  byName,
  false,
);
export const zrevrangebylex = lister(
  'ZREVRANGEBYLEX key max min [LIMIT offset count]',
  'An old form of ZRANGE with BYLEX and REV.',
  byName,
  true,
);

const STORING: RangeForm = { by: undefined, reverse: undefined, stores: true };

export const zrangestore = command({
  syntax: 'ZRANGESTORE destination source min max [BYSCORE | BYLEX] [REV] [LIMIT offset count]',
  summary: 'Stores what ZRANGE would return as a sorted set.',
  flags: Flag.Write | Flag.DenyOom,
  keys: ['OW update', 'RO access'],
  run(client, args) {
    const { db, reply } = client;
    const query = new RangeQuery(args, STORING);
    const source = readSource(client, args.key(2));
    const count = source ? query.select(source) : 0;
    storeMembers(db, args.key(1), SortedSetEvent.Zrangestore, source, count, (add) => {
      if (source) query.walk(source, add);
    });
    reply.integer(count);
  },
});

function counter(name: string, summary: string, by: IntervalReader): Declared {
  return command({
    syntax: `${name} key min max`,
    summary,
    flags: Flag.ReadOnly | Flag.Fast,
    run({ db, reply }, args) {
      const interval = by(args, 2, false);
      const set = db.read(args.key(1), SORTED_SET);
      reply.integer(set ? Math.max(0, interval.to(set) - interval.from(set)) : 0);
    },
  });
}

export const zcount = counter('ZCOUNT', 'Counts the members between two scores.', byScore);
export const zlexcount = counter('ZLEXCOUNT', 'Counts the members between two names.', byName);

function remover(syntax: string, summary: string, by: IntervalReader, event: KeyEvent): Declared {
  return command({
    syntax,
    summary,
    flags: Flag.Write,
    keys: 'RW delete',
    run(client, args) {
      const { db, reply } = client;
      const interval = by(args, 2, false);
      const set = db.write(args.key(1), SORTED_SET);
      if (!set) return reply.integer(0);
      const to = interval.to(set);
      const from = interval.from(set);
      if (to <= from) return reply.integer(0);
      removeRange(client, set, from, to, event);
      reply.integer(to - from);
    },
  });
}

export const zremrangebyrank = remover(
  'ZREMRANGEBYRANK key start stop',
  'Removes the members between two ranks.',
  byRank,
  SortedSetEvent.Zremrangebyrank,
);
export const zremrangebyscore = remover(
  'ZREMRANGEBYSCORE key min max',
  'Removes the members between two scores.',
  byScore,
  SortedSetEvent.Zremrangebyscore,
);
export const zremrangebylex = remover(
  'ZREMRANGEBYLEX key min max',
  'Removes the members between two names.',
  byName,
  SortedSetEvent.Zremrangebylex,
);
