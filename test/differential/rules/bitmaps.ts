const key = (g) => g.key('string');
const offset = (g) => g.int(0, g.spread * 8);
const bound = (g) => g.pick(g.int(-3, 3), g.int(-g.spread * 9, g.spread * 9));
const unit = (g) => g.maybe(g.pick('BIT', 'BYTE'));
const bytes = (g) =>
  g.some(0, g.spread, () => g.pick('\0', '\0', '\xff', String.fromCharCode(g.int(0, 255))));

const field = (g) => [
  g.pick('i', 'u', 'i', 'u', 'i', 'u', 'I') + g.pick(g.int(1, 9), g.int(1, 64), 32, 53, 63, 64),
  g.pick(offset(g), `#${g.int(0, 3)}`),
];
// Within 2^62, since Redis's own overflow check overflows near the ends of the 64-bit range.
const operand = (g) => (BigInt(g.int(-9, 9)) << BigInt(g.pick(0, 0, g.int(0, 58)))) + BigInt(g.int(-1, 1));
const operation = (g) =>
  g.pick(
    ['GET', field(g)],
    [g.pick('SET', 'INCRBY'), field(g), operand(g)],
    ['OVERFLOW', g.pick('WRAP', 'SAT', 'FAIL'), g.pick('SET', 'INCRBY'), field(g), operand(g)],
  );

export const bitmapRules = [
  (g) => ['SET', key(g), g.pick(bytes(g).join(''), g.pick('\0', '\xff').repeat(g.int(0, g.spread)), 12345)],
  (g) => ['SETBIT', key(g), offset(g), g.int(0, 1)],
  (g) => ['GETBIT', key(g), offset(g)],
  (g) => ['BITCOUNT', key(g), g.maybe(bound(g), bound(g), unit(g))],
  (g) => ['BITPOS', key(g), g.int(0, 1), g.maybe(bound(g), g.maybe(bound(g), unit(g)))],
  (g) => ['BITOP', g.pick('AND', 'OR', 'XOR', 'NOT'), key(g), g.some(1, 3, () => key(g))],
  (g) => ['BITOP', g.pick('DIFF', 'diff1', 'ANDOR', 'ONE'), key(g), g.some(1, 4, () => key(g))],
  (g) => ['BITFIELD', key(g), g.some(0, 4, () => operation(g))],
  (g) => ['BITFIELD_RO', key(g), g.some(0, 2, () => g.pick(['GET', field(g)], operation(g)))],
  (g) => ['GET', key(g)],
];
