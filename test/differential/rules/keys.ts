import { approximateMs, approximateSeconds, sameShape, sorted, sortedPage } from '../relaxations';

const conditions = (g) => g.some(0, 2, () => g.pick('NX', 'XX', 'GT', 'LT'));

/** Deadlines on a family's keys, to mix into its own rules. */
export const expiryRules = (family) => [
  (g) => {
    const [name, form] = g.pick(
      ['EXPIRE', 'EX'],
      ['PEXPIRE', 'PX'],
      ['EXPIREAT', 'EXAT'],
      ['PEXPIREAT', 'PXAT'],
    );
    return [name, g.key(family), g.time(form), conditions(g)];
  },
  (g) => ({ words: [g.pick('TTL', 'EXPIRETIME'), g.key(family)], relax: approximateSeconds }),
  (g) => ({ words: [g.pick('PTTL', 'PEXPIRETIME'), g.key(family)], relax: approximateMs }),
  (g) => {
    const key = g.key(family);
    if (g.chance(0.8)) return ['PERSIST', key];
    return { steps: [{ words: ['PEXPIRE', key, 1], waitMs: 4 }, ['EXISTS', key]] };
  },
  (g) => [g.pick('RENAME', 'RENAMENX', 'COPY'), g.key(family), g.key(family)],
];

export const keyRules = [
  (g) => [g.pick('DEL', 'UNLINK', 'EXISTS', 'TOUCH'), g.some(1, 2, () => g.key())],
  (g) => ['TYPE', g.key()],
  (g) => ['COPY', g.key(), g.key(), g.maybe('DB', g.int(0, 2)), g.maybe('REPLACE')],
  (g) => ['MOVE', g.key(), g.int(0, 2)],
  (g) => (g.chance(0.7) ? ['DBSIZE'] : g.pick(['SELECT', g.int(0, 2)], ['SWAPDB', g.int(0, 2), g.int(0, 2)])),
  (g) => (g.chance(0.9) ? { words: ['RANDOMKEY'], relax: sameShape } : ['FLUSHDB', g.maybe('ASYNC')]),
  (g) => ({
    words: ['KEYS', g.pick('*', 's*', '*:[01]', '?a*', '*[^1]', 'hash:\\1', '[a-i]*')],
    relax: sorted,
  }),
  (g) => ({
    words: [
      'SCAN',
      0,
      'COUNT',
      1000,
      g.maybe('MATCH', '*:1'),
      g.maybe('TYPE', g.pick('hash', 'STRING', 'x')),
    ],
    relax: sortedPage,
    intact: true,
  }),
];
