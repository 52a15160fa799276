const key = (g) => g.key('string');
const pairs = (g) => g.some(1, 3, () => [key(g), g.value()]);
/** Redis tells of the end of a key that is set with a time in the past only once it next comes upon it. */
const timeToCome = (g, [form, time] = g.timeOption()) => [form, time === 1 ? 0 : time];
const setOption = (g) => g.pick('NX', 'XX', 'GET', 'KEEPTTL', timeToCome(g));
/** Of "a" and of "hello". */
const digest = (g) => g.pick('e6c632b61e964e1f', '9555E8555C62DCFD', 'z'.repeat(16));
const comparison = (g) =>
  g.pick([g.pick('IFEQ', 'IFNE'), g.pick('a', 'hello', '')], [g.pick('IFDEQ', 'IFDNE'), digest(g)]);

export const stringRules = [
  (g) => ['SET', key(g), g.value(), g.some(0, 3, () => setOption(g))],
  (g) => [g.pick('SETNX', 'GETSET', 'APPEND'), key(g), g.value()],
  (g) => g.pick(['SETEX', key(g), g.time('EX'), 'v'], ['PSETEX', key(g), g.time('PX'), 'v']),
  (g) => [g.pick('GET', 'GET', 'GETDEL', 'STRLEN', 'INCR', 'DECR'), key(g)],
  (g) => ['GETEX', key(g), g.some(0, 2, () => g.pick('PERSIST', g.timeOption()))],
  // Up to 8.8, Redis takes NX or XX after a comparison, and replies twice to GET with a malformed digest.
  (g) => ({
    words: [
      'SET',
      key(g),
      g.pick('a', 'hello'),
      g.some(0, 2, () => setOption(g)),
      g.some(1, g.pick(1, 1, 2), () => comparison(g)),
    ],
    intact: true,
  }),
  (g) => ['SET', key(g), 'a', g.pick('IFDEQ', 'IFDNE'), g.pick(digest(g), 'short')],
  (g) => ['DELEX', key(g), g.chance(0.8) ? comparison(g) : []],
  (g) => ['DIGEST', key(g)],
  (g, some = pairs(g)) => [
    'MSETEX',
    some.length,
    some,
    g.some(0, 2, () => g.pick('NX', 'XX', 'KEEPTTL')),
    // Redis and Valkey pass on two times as two forms of time, which is a syntax error.
    g.maybe('EX', g.time('EX')),
  ],
  (g) => ['MGET', g.some(1, 3, () => key(g))],
  (g) => [g.pick('MSET', 'MSETNX'), pairs(g)],
  (g) => [
    g.pick('INCRBY', 'DECRBY'),
    key(g),
    g.pick(g.int(-9, 9), '9007199254740993', '9223372036854775800'),
  ],
  // Quarters are exact in every platform's long double.
  (g) => ['INCRBYFLOAT', key(g), g.pick(g.int(-99, 99) / 4, '1e3', 'inf', 'nan', '.5', '0x10')],
  (g) => ['SETRANGE', key(g), g.pick(0, g.int(0, 30), 1500), g.value()],
  (g) => [g.pick('GETRANGE', 'SUBSTR'), key(g), g.int(-9, 9), g.int(-9, 9)],
  (g) => [
    'LCS',
    key(g),
    key(g),
    g.some(0, 2, () => g.pick('LEN', 'IDX', 'WITHMATCHLEN', ['MINMATCHLEN', 2])),
  ],
];

export const valkeyStringRules = [
  (g) => [
    'SET',
    key(g),
    g.pick('a', 'b'),
    g.maybe('IFEQ', g.pick('a', 'b')),
    g.some(0, 1, () => g.pick('NX', 'GET', 'KEEPTTL')),
  ],
  (g) => ['DELIFEQ', key(g), g.pick('a', 'b')],
  (g) => ['HSET', g.key('hash'), 'f', 'v'],
];
