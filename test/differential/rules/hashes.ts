import {
  approximateMs,
  approximateSeconds,
  sameShape,
  sorted,
  sortedPage,
  sortedPairs,
} from '../relaxations';

const key = (g) => g.key('hash');
const pairs = (g) => g.some(1, Math.max(3, g.spread / 4), () => [g.member(), g.value()]);
// Redis 8.6 can crash on an HSETEX that names a field twice.
const distinctPairs = (g) => [...new Map(pairs(g))];
const counted = (items) => ['FIELDS', items.length, items];
const fields = (g) => counted(g.some(1, 3, () => g.member()));
/** Options may stand on either side of the list. */
const around = (g, options, list) => g.pick([options, list], [list, options]);

export const hashRules = [
  (g) => [g.pick('HSET', 'HSET', 'HMSET'), key(g), pairs(g)],
  (g) => ['HSETNX', key(g), g.member(), g.value()],
  (g) => [g.pick('HGET', 'HEXISTS', 'HSTRLEN'), key(g), g.member()],
  (g) => [g.pick('HMGET', 'HDEL'), key(g), g.some(1, 3, () => g.member())],
  (g) => ['HLEN', key(g)],
  (g) => ({ words: ['HGETALL', key(g)], relax: sortedPairs }),
  (g) => ({ words: [g.pick('HKEYS', 'HVALS'), key(g)], relax: sorted }),
  (g) => ['HINCRBY', key(g), g.member(), g.pick(g.int(-9, 9), '9223372036854775800')],
  (g) => ['HINCRBYFLOAT', key(g), g.member(), g.pick(g.int(-99, 99) / 4, 'inf')],
  (g) => ({ words: ['HRANDFIELD', key(g), g.maybe(g.int(-5, 9), g.maybe('WITHVALUES'))], relax: sameShape }),
  (g) => ({
    words: ['HSCAN', key(g), 0, 'COUNT', 100_000, g.maybe('MATCH', 'm[1-3]*'), g.maybe('NOVALUES')],
    relax: sortedPage,
    intact: true,
  }),
  (g) => {
    const [name, form] = g.pick(
      ['HEXPIRE', 'EX'],
      ['HPEXPIRE', 'PX'],
      ['HEXPIREAT', 'EXAT'],
      ['HPEXPIREAT', 'PXAT'],
    );
    // A field named twice would meet its own deadline, to the millisecond.
    const distinct = counted([...new Set(g.some(1, 3, () => g.member()))]);
    const condition = g.maybe(g.pick('NX', 'XX', 'GT', 'LT'));
    return [name, key(g), g.time(form), around(g, condition, distinct)];
  },
  (g) => ({ words: [g.pick('HTTL', 'HEXPIRETIME'), key(g), fields(g)], relax: approximateSeconds }),
  (g) => ({ words: [g.pick('HPTTL', 'HPEXPIRETIME'), key(g), fields(g)], relax: approximateMs }),
  (g) => [g.pick('HPERSIST', 'HGETDEL'), key(g), fields(g)],
  (g) => ['HGETEX', key(g), around(g, g.maybe(g.pick('PERSIST', g.timeOption())), fields(g))],
  (g) => [
    'HSETEX',
    key(g),
    around(
      g,
      g.some(0, 2, () => g.pick('FNX', 'FXX', 'KEEPTTL', g.timeOption())),
      counted(distinctPairs(g)),
    ),
  ],
  (g) => {
    const [hash, field] = [key(g), g.member()];
    if (g.chance(0.7)) return ['HGET', hash, field];
    return {
      steps: [{ words: ['HPEXPIRE', hash, 2, 'FIELDS', 1, field], waitMs: 5 }, ['HEXISTS', hash, field]],
    };
  },
];
