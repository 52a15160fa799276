import { sameShape, sortedPage } from '../relaxations';

const key = (g) => g.key('zset');
const member = (g) => (g.chance(0.004) ? 'long'.repeat(20) : g.member());
const score = (g) =>
  g.pick(
    g.int(-5, 5),
    g.int(-5, 5),
    g.int(-70_000, 70_000),
    g.int(-999, 999) / 7,
    g.pick('inf', '-inf', '1e30', 247, 248),
  );
const pairs = (g, make) => g.some(1, Math.max(3, g.spread / 4), () => [make(g), member(g)]);
const rank = (g) => g.int(-g.spread / 2, g.spread / 2);
const scoreBound = (g) => g.pick('', '(') + score(g);
const nameBound = (g) => g.pick('-', '+', `[${g.member()}`, `(${g.member()}`, `[${g.member()}`, '[', '(m');
const limit = (g) => g.maybe('LIMIT', g.pick(g.int(-2, 3), g.int(0, g.spread)), g.int(-1, g.spread));
const end = (g) => g.pick('MIN', 'MAX');
const counted = (keys) => [keys.length, keys];

/** Ranges of names mean something only where all scores are equal, so these keys are never spoiled or mixed. */
const lexKey = (g) => `lex:${g.int(0, 1)}`;
const intact = (...words) => ({ words, intact: true });

function combination(g, name) {
  const keys = g.some(1, 4, () => (g.chance(0.25) ? g.key('set') : key(g)));
  if (name === 'ZDIFF') return counted(keys);
  // Powers of two, because some builds of Redis fuse the multiplication with the addition and round once.
  const weights = keys.map(() => g.pick(0, 1, 2, -4, 0.5, 'inf'));
  return [counted(keys), g.maybe('WEIGHTS', weights), g.maybe('AGGREGATE', g.pick('SUM', 'MIN', 'MAX'))];
}

export const sortedSetRules = [
  (g) => ['ZADD', key(g), pairs(g, score)],
  (g) => ['ZADD', key(g), pairs(g, score)],
  (g) => ['ZADD', key(g), g.some(1, 2, () => g.pick('NX', 'XX', 'GT', 'LT', 'CH')), pairs(g, score)],
  (g) => ['ZADD', key(g), g.maybe(g.pick('NX', 'XX', 'GT', 'LT')), 'INCR', score(g), member(g)],
  (g) => ['ZINCRBY', key(g), score(g), member(g)],
  (g) => ['ZSCORE', key(g), member(g)],
  (g) => [g.pick('ZMSCORE', 'ZREM'), key(g), g.some(1, 3, () => member(g))],
  (g) => [g.pick('ZRANK', 'ZREVRANK'), key(g), member(g), g.maybe('WITHSCORE')],
  (g) => [g.pick('ZCARD', ['OBJECT', 'ENCODING']), `zset:${g.int(0, 2)}`],
  (g) => [g.pick('ZRANGE', 'ZREVRANGE'), key(g), rank(g), rank(g), g.maybe('WITHSCORES')],
  (g) => ['ZRANGE', key(g), rank(g), rank(g), g.maybe('REV'), g.chance(0.2) ? limit(g) : []],
  (g) => [
    'ZRANGE',
    key(g),
    scoreBound(g),
    scoreBound(g),
    'BYSCORE',
    g.maybe('REV'),
    limit(g),
    g.maybe('WITHSCORES'),
  ],
  (g) => [
    g.pick('ZRANGEBYSCORE', 'ZREVRANGEBYSCORE'),
    key(g),
    scoreBound(g),
    scoreBound(g),
    limit(g),
    g.maybe('WITHSCORES'),
  ],
  (g) => [g.pick('ZCOUNT', 'ZCOUNT', 'ZREMRANGEBYSCORE'), key(g), scoreBound(g), scoreBound(g)],
  (g) => ['ZREMRANGEBYRANK', key(g), rank(g), rank(g)],
  (g) => [
    'ZRANGESTORE',
    key(g),
    key(g),
    g.pick([rank(g), rank(g)], [scoreBound(g), scoreBound(g), 'BYSCORE', limit(g)]),
    g.maybe('REV'),
  ],
  (g) => [g.pick('ZPOPMIN', 'ZPOPMAX'), key(g), g.maybe(g.int(0, 4))],
  (g) => ['ZMPOP', counted(g.some(1, 3, () => key(g))), end(g), g.maybe('COUNT', g.int(1, 4))],
  (g) =>
    intact(
      g.pick('BZPOPMIN', 'BZPOPMAX'),
      g.some(1, 3, () => key(g)),
      g.pick(0.001, 0.001, -1, 'x'),
    ),
  (g) =>
    intact(
      'BZMPOP',
      g.pick(0.001, 0.001, -1),
      counted(g.some(1, 3, () => key(g))),
      end(g),
      g.maybe('COUNT', g.int(0, 4)),
    ),
  (g) => ({ words: ['ZRANDMEMBER', key(g), g.maybe(g.int(-5, 9), g.maybe('WITHSCORES'))], relax: sameShape }),
  (g) => ({
    ...intact('ZSCAN', key(g), 0, 'COUNT', 100_000, g.maybe('MATCH', 'm[1-3]*')),
    relax: sortedPage,
  }),

  (g) =>
    intact(
      'ZADD',
      lexKey(g),
      pairs(g, () => 0),
    ),
  (g) =>
    intact(
      g.pick('ZLEXCOUNT', 'ZLEXCOUNT', 'ZREMRANGEBYLEX'),
      lexKey(g),
      nameBound(g),
      g.pick(nameBound(g), nameBound(g), 'm', '+m', ''),
    ),
  (g) => [g.pick('ZRANGEBYLEX', 'ZREVRANGEBYLEX'), lexKey(g), nameBound(g), nameBound(g), limit(g)],
  (g) => [
    'ZRANGE',
    lexKey(g),
    nameBound(g),
    nameBound(g),
    'BYLEX',
    g.maybe('REV'),
    limit(g),
    g.chance(0.1) ? 'WITHSCORES' : [],
  ],
  (g) =>
    intact('ZRANGESTORE', key(g), lexKey(g), nameBound(g), nameBound(g), 'BYLEX', g.maybe('REV'), limit(g)),
];

export const algebraRules = [
  (g) => ['ZADD', key(g), pairs(g, score)],
  (g) => ['ZADD', key(g), pairs(g, score)],
  (g) => ['ZADD', key(g), g.some(1, 3, () => [score(g), g.int(0, 5)])],
  (g) => [
    'SADD',
    g.key('set'),
    g.some(1, Math.max(3, g.spread / 4), () => (g.chance(0.2) ? g.member() : g.int(0, 5))),
  ],
  (g) => ['DEL', g.key('set')],
  (g) => ['OBJECT', 'ENCODING', `zset:${g.int(0, 2)}`],
  ...['ZUNION', 'ZINTER', 'ZDIFF'].flatMap((name) => [
    (g) => [name, combination(g, name), g.maybe('WITHSCORES')],
    (g) => [`${name}STORE`, key(g), combination(g, name)],
  ]),
  (g) => ['ZINTERCARD', combination(g, 'ZDIFF'), g.maybe('LIMIT', g.int(-1, 5))],
];

export const valkeyRules = [
  (g) => intact('ZADD', key(g), pairs(g, score)),
  (g) => ({
    ...intact(
      'ZSCAN',
      key(g),
      0,
      g.maybe('MATCH', 'm[1-3]*'),
      g.pick('NOSCORES', 'noscores', 'NOVALUES'),
      'COUNT',
      100_000,
    ),
    relax: sortedPage,
  }),
  (g) => intact('SCAN', 0, 'COUNT', g.int(1, 5), 'NOSCORES'),
];

const names = (g) => counted(g.some(1, Math.max(3, g.spread / 3), () => member(g)));

/** For what Redis 8.6 lacks. `deadline` gives a Unix time in milliseconds. */
export const mayflyRules = (deadline) => [
  (g) => [
    'ZADDEX',
    key(g),
    g.maybe(g.pick('MNX', 'MXX')),
    g.pick([], 'KEEPTTL'),
    'MEMBERS',
    1,
    score(g),
    member(g),
  ],
  (g) => ['ZADDEX', key(g), 'PXAT', deadline(g), 'MEMBERS', counted(pairs(g, score))],
  (g) => ['ZPEXPIREAT', key(g), deadline(g), g.maybe(g.pick('NX', 'XX', 'GT', 'LT')), 'MEMBERS', names(g)],
  (g) => intact('ZPEXPIREAT', lexKey(g), deadline(g), 'MEMBERS', names(g)),
  (g) => [g.pick('ZPTTL', 'ZPEXPIRETIME', 'ZPERSIST'), key(g), 'MEMBERS', names(g)],
  (g) => [
    'ZMOVE',
    key(g),
    key(g),
    g.pick(end(g), ['BYSCORE', scoreBound(g), scoreBound(g)]),
    g.maybe('COUNT', g.int(1, 9)),
  ],
  (g) => intact('BZMOVE', key(g), key(g), end(g), 0.001, g.maybe('COUNT', g.int(1, 9))),
  (g) => ['ZMOVEMEMBER', key(g), key(g), g.maybe(g.pick('NX', 'XX')), 'MEMBERS', names(g)],
  (g) => [g.pick('ZUNIONSTORE', 'ZINTERSTORE'), key(g), 2, key(g), key(g), 'AGGREGATE', 'COUNT'],
  (g) => [
    'SORT',
    key(g),
    g.pick('ALPHA', ['BY', 'nosort']),
    g.maybe('DESC'),
    limit(g),
    g.maybe('STORE', 'sorted'),
  ],
];
