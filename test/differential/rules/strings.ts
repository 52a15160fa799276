const key = (g) => g.key('string');
const pairs = (g) => g.some(1, 3, () => [key(g), g.value()]);
const setOption = (g) => g.pick('NX', 'XX', 'GET', 'KEEPTTL', g.timeOption());

export const stringRules = [
  (g) => ['SET', key(g), g.value(), g.some(0, 3, () => setOption(g))],
  (g) => [g.pick('SETNX', 'GETSET', 'APPEND'), key(g), g.value()],
  (g) => g.pick(['SETEX', key(g), g.time('EX'), 'v'], ['PSETEX', key(g), g.time('PX'), 'v']),
  (g) => [g.pick('GET', 'GET', 'GETDEL', 'STRLEN', 'INCR', 'DECR'), key(g)],
  (g) => ['GETEX', key(g), g.some(0, 2, () => g.pick('PERSIST', g.timeOption()))],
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
  (g) => {
    const some = pairs(g);
    return [
      'MSETEX',
      some.length,
      some,
      g.some(0, 2, () => g.pick('NX', 'XX', 'KEEPTTL', ['EX', g.pick(5000, 0)])),
    ];
  },
  (g) => ['HSET', g.key('hash'), 'f', 'v'],
];
