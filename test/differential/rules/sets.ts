import { exact, sameShape, sorted, sortedPage } from '../relaxations';

const WIDE_INTEGERS = [-32769, 2 ** 31, 2 ** 53 - 1, '9007199254740993', '-9223372036854775808'];

const key = (g) => g.key('set');
const keys = (g) => g.some(1, 4, () => key(g));
const integer = (g) => (g.chance(0.05) ? g.pick(...WIDE_INTEGERS) : g.int(-2, g.spread));
const member = (g) => (g.chance(0.6) ? integer(g) : g.member());
const counted = (items) => [items.length, items];

const storing = (g) => [g.pick('SINTERSTORE', 'SUNIONSTORE', 'SDIFFSTORE'), key(g), keys(g)];

/** `order` is how replies that list a set are compared. */
const rulesWith = (order) => [
  (g) => ['SADD', key(g), g.some(1, Math.max(3, g.spread / 2), () => integer(g))],
  (g) => ['SADD', key(g), g.some(1, Math.max(3, g.spread / 4), () => member(g))],
  (g) => [g.pick('SREM', 'SMISMEMBER'), key(g), g.some(1, 3, () => member(g))],
  (g) => ['SISMEMBER', key(g), member(g)],
  (g) => ['SMOVE', key(g), key(g), member(g)],
  (g) => ['SCARD', key(g)],
  (g) => ({ words: g.pick(['SMEMBERS', key(g)], ['SINTER', keys(g)]), relax: order }),
  (g) => ({ words: [g.pick('SUNION', 'SDIFF'), keys(g)], relax: sorted }),
  (g) => ['SINTERCARD', counted(keys(g)), g.maybe('LIMIT', g.int(0, 3))],
  (g) => ({ words: ['SRANDMEMBER', key(g), g.maybe(g.int(-5, g.spread))], relax: sameShape }),
  (g) => ({ steps: [{ words: ['SPOP', key(g), g.pick(0, 0, -1, 'x', 1e6)], relax: sorted }] }),
  (g) => ({
    words: ['SSCAN', key(g), 0, 'COUNT', 100_000, g.maybe('MATCH', '*[1-3]')],
    relax: sortedPage,
    intact: true,
  }),
  storing,
];

export const setRules = [...rulesWith(sorted), (g) => ['SADD', key(g), g.value()]];

/** While no set outgrows its packed form, its order is the same as in Redis. */
export const smallSetRules = rulesWith(exact);

export const setEncodingRule = (g) => ['OBJECT', 'ENCODING', key(g)];
