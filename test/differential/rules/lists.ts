const key = (g) => g.key('list');
const keys = (g) => g.some(1, 3, () => key(g));
const end = (g) => g.pick('LEFT', 'RIGHT', 'left');
const element = (g) => (g.chance(0.5) ? `m${g.int(0, 3)}` : g.pick(g.value(), '007', '12345678901234567890'));
const index = (g) => (g.chance(0.5) ? g.int(-4, 4) : g.int(-g.spread, g.spread));
const counted = (items) => [items.length, items];
const multiPop = (g) => [counted(keys(g)), end(g), g.maybe('COUNT', g.int(1, 4))];

/** A blocking command that would wait answers at once inside a transaction. */
export const withoutWaiting = (...words) => ({ steps: [['MULTI'], words, ['EXEC']] });

export const listRules = [
  (g) => [g.pick('LPUSH', 'RPUSH'), key(g), g.some(1, Math.max(4, g.spread), () => element(g))],
  (g) => [g.pick('LPUSH', 'RPUSH', 'LPUSHX', 'RPUSHX'), key(g), g.some(1, 6, () => element(g))],
  (g) => [g.pick('LPOP', 'RPOP'), key(g), g.maybe(g.int(0, g.spread / 2))],
  (g) => ['LLEN', key(g)],
  (g) => ['LINDEX', key(g), index(g)],
  (g) => ['LSET', key(g), index(g), element(g)],
  (g) => ['LRANGE', key(g), index(g), index(g)],
  (g) => ['LTRIM', key(g), g.pick(0, 1, index(g)), g.pick(-1, -2, index(g))],
  (g) => ['LREM', key(g), g.pick(g.int(-2, 2), index(g)), element(g)],
  (g) => ['LINSERT', key(g), g.pick('BEFORE', 'AFTER'), element(g), element(g)],
  (g) => [
    'LPOS',
    key(g),
    element(g),
    g.some(0, 3, () =>
      g.pick(['RANK', g.int(-3, 3)], ['COUNT', g.int(0, 3)], ['MAXLEN', g.int(0, g.spread)]),
    ),
  ],
  (g) => g.pick(['LMOVE', key(g), key(g), end(g), end(g)], ['RPOPLPUSH', key(g), key(g)]),
  (g) => ['LMPOP', multiPop(g)],
  (g) => {
    const timeout = g.pick(0, 0, 1, 0.5, '1e2', -1, 'x', '1e30');
    return withoutWaiting(
      g.pick(
        [g.pick('BLPOP', 'BRPOP'), keys(g), timeout],
        ['BLMOVE', key(g), key(g), end(g), end(g), timeout],
        ['BRPOPLPUSH', key(g), key(g), timeout],
        ['BLMPOP', timeout, multiPop(g)],
      ),
    );
  },
];
