const key = (g) => g.key('sketch');
const element = (g) => 'x'.repeat(g.int(0, 20)) + g.pick(g.int(0, 1e9), g.value());

export const hyperLogLogRules = [
  (g) => ['PFADD', key(g), g.some(0, g.spread, () => element(g))],
  (g) => ['PFADD', key(g), g.member()],
  (g) => ['PFCOUNT', g.some(1, 2, () => key(g))],
  (g) => ['PFMERGE', g.some(1, 3, () => key(g))],
  (g) => ['GET', key(g)],
  (g) => ['PFDEBUG', g.chance(0.03) ? g.pick('TODENSE', 'GETREG') : g.pick('ENCODING', 'DECODE'), key(g)],
  (g) => (g.chance(0.9) ? ['STRLEN', key(g)] : g.pick(['DEL', key(g)], ['SET', g.key('string'), g.value()])),
];

const STALE_DENSE_HEADER = `HYLL${'\0'.repeat(11)}\x80`;
const REGISTER_BYTES = 12288;
const randomBytes = (g, length) => String.fromCharCode(...Array.from({ length }, () => g.int(0, 255)));

/** Real elements almost never set a register's top bit. */
export const anyRegistersRule = (g) => ['SET', key(g), STALE_DENSE_HEADER + randomBytes(g, REGISTER_BYTES)];
