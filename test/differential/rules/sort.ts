const number = (g) => g.pick(g.int(0, g.spread), g.int(0, g.spread), g.int(-9, 9) / 4);
const weight = (g) =>
  g.chance(0.95) ? number(g) : g.pick('', ' 1', '1 ', '0x10', 'inf', 'nan', '1e999', '2\0x');
const source = (g) => g.key(g.pick('list', 'set', 'zset'));
const pattern = (g) =>
  g.pick('weight:*', 'weight:*', 'row:*->a', 'row:*->b', 'row:*->', 'row:*', 'fixed', '#');

function options(g) {
  const [by, alpha] = [g.maybe('BY', pattern(g)), g.maybe('ALPHA')];
  // With ALPHA, elements of equal weight come in no particular order, so only the weights are compared.
  const gets = by.length > 0 && alpha.length > 0 ? ['GET', by[1]] : g.some(0, 2, () => ['GET', pattern(g)]);
  return [by, g.maybe('LIMIT', g.int(-1, 4), g.int(-2, 6)), gets, g.maybe(g.pick('ASC', 'DESC')), alpha];
}

export const sortRules = [
  (g) => ['RPUSH', g.key('list'), g.some(1, 3, () => weight(g))],
  (g) => ['SADD', g.key('set'), g.some(1, 3, () => number(g))],
  (g) => ['ZADD', g.key('zset'), g.int(0, 9), number(g)],
  (g) => ['SET', `weight:${number(g)}`, weight(g)],
  (g) => ['HSET', `row:${number(g)}`, g.pick('a', 'b'), weight(g)],
  (g) => g.pick(['LTRIM', g.key('list'), 0, 9], ['DEL', source(g)]),
  (g) => [g.pick('SORT', 'SORT_RO'), source(g), options(g)],
  (g) => ['SORT', source(g), options(g), g.maybe('STORE', g.key('sorted'))],
];
