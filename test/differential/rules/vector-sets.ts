import { sameShape } from '../relaxations';

/** Each key's words before the vector, its dimensions, and its words after the element. */
const SHAPES = {
  'vectors:q8': [[], 5, []],
  'vectors:f32': [[], 3, ['NOQUANT']],
  'vectors:bin': [[], 9, ['BIN', 'M', 8]],
  'vectors:reduced': [['REDUCE', 3], 4, ['Q8']],
};
const ATTRIBUTES = [
  '{"n":1,"s":"abc","t":[1,"b",null],"b":true}',
  ' { "s" : "12" , "o" : {"n":"}"} , "n" : -2.5e1, "t" : [], "b":false }',
  '{"n":7,"n":1,"s":"","t":["abc",[2]],"b":null,"a-b_1":3}',
  '{"s":"a\\"b\\n","n":0,"t":[{}],"b":1,}',
  '{"n":3 "s":"x"}',
  '{"n":12,"s":"b","t":"abcd","b":truex}',
  '[1]',
  '',
];

const key = (g) => (g.chance(0.03) ? 'string:0' : g.pick(...Object.keys(SHAPES)));
const shapeOf = (g, name) => (g.chance(0.9) && SHAPES[name]) || g.pick(...Object.values(SHAPES));

/** Quarters, whose squares add up exactly: Arm builds of Redis fuse multiplications with additions. */
function vector(g, dimensions) {
  const values = g.some(dimensions, dimensions, () => g.int(-400, 400) / 4);
  if (g.chance(0.7)) return ['VALUES', dimensions, values];
  return ['FP32', Buffer.from(new Float32Array(values).buffer).toString('latin1')];
}

function add(g) {
  const name = key(g);
  const [reduce, dimensions, options] = shapeOf(g, name);
  const attributes = g.chance(0.8) ? ['SETATTR', g.pick(...ATTRIBUTES)] : [];
  return ['VADD', name, reduce, vector(g, dimensions), g.member(), options, attributes, g.maybe('EF', 50)];
}

const FIELDS = ['.n', '.n', '.s', '.s', '.t', '.b', '.o', '.a-b_1'];
const LITERALS = [
  '1',
  '-25',
  '0',
  '2.5',
  '1e1',
  '12',
  '"abc"',
  "'b'",
  '""',
  '"12"',
  'null ',
  '[1, "abc",]',
  '["12"]',
];
const OPERATORS = 'and && or || == == != < <= > >= in in + - * / % **'.split(' ');
const MISTAKES = ['(', ')', '.', '"', '[', '[1 2]', '[x]', '1e', '1.2.3', '=', 'true', '#', 'and', '7', '-'];

function expression(g, depth = 2) {
  if (depth === 0 || g.chance(0.2)) return g.pick(...(g.chance(0.6) ? FIELDS : LITERALS));
  const joined = `${expression(g, depth - 1)} ${g.pick(...OPERATORS)} ${expression(g, depth - 1)}`;
  return g.pick(joined, joined, `(${joined})`, `${g.pick('!', 'not ')}(${joined})`);
}

const flawedExpression = (g) =>
  g.pick(`${expression(g, 1)} ${g.pick(...MISTAKES)}`, `${g.pick(...MISTAKES)} .n > 1`);

/** Scores may differ in the last bits of a float, as Redis's own do between processors. */
function alignScores(ours, theirs) {
  if (Array.isArray(ours.value) && Array.isArray(theirs?.value))
    return { ...ours, value: ours.value.map((item, i) => alignScores(item, theirs.value[i])) };
  return ours.type === theirs?.type && ours.type !== ':' && Math.abs(ours.value - theirs.value) < 3e-7
    ? theirs
    : ours;
}

const ranked = (ours, theirs) => [alignScores(ours, theirs), theirs];

/** Bits give many equal scores, whose order depends on the graph. */
function tied(ours, theirs) {
  const sortItems = (frame) =>
    Array.isArray(frame.value)
      ? { ...frame, value: frame.value.map((it) => JSON.stringify(it)).sort() }
      : frame;
  return [sortItems(ours), sortItems(theirs)];
}

function similar(g, options) {
  const name = key(g);
  const query = g.chance(0.3) ? ['ELE', g.member()] : vector(g, shapeOf(g, name)[1]);
  const details = [g.maybe('WITHSCORES'), g.maybe('WITHATTRIBS'), g.maybe(g.pick('TRUTH', 'NOTHREAD'))];
  const isTied = name === 'vectors:bin';
  const count = isTied ? ['COUNT', 99] : g.maybe('COUNT', g.int(1, 12));
  return {
    words: ['VSIM', name, query, details, count, options],
    relax: isTied ? tied : ranked,
    intact: isTied,
  };
}

/** The height of a graph is a matter of chance. */
function butForLevel(...frames) {
  const blank = (item, i, all) => (all[i - 1]?.value === 'max-level' ? item.type : item);
  return frames.map((frame) =>
    Array.isArray(frame.value) ? { ...frame, value: frame.value.map(blank) } : frame,
  );
}

const typeOnly = (...frames) =>
  frames.map(({ type, value }) => (Array.isArray(value) ? type : { type, value }));
const bound = (g, end) =>
  g.pick(end, end, `[${g.member()}`, `(${g.member()}`, '[m', g.pick('-', '+', '[', 'm1'));

export const vectorSetRules = [
  add,
  add,
  add,
  add,
  (g) => ['SET', 'string:0', g.value()],
  (g) => ['VREM', key(g), g.member()],
  (g) => ['VSETATTR', key(g), g.member(), g.pick(...ATTRIBUTES)],
  (g) => [g.pick('VGETATTR', 'VISMEMBER'), key(g), g.member()],
  (g) => [g.pick('VCARD', 'VDIM', 'TYPE'), key(g)],
  (g) => ['OBJECT', 'ENCODING', key(g)],
  (g) => ['VEMB', key(g), g.member(), g.maybe('RAW')],
  (g) => ({ words: ['VINFO', key(g)], relax: butForLevel }),
  (g) => ({ words: ['VLINKS', key(g), g.member(), g.maybe('WITHSCORES')], relax: typeOnly }),
  (g) => ({
    words: ['VRANDMEMBER', key(g), g.maybe(g.pick(g.int(-9, 9), 'x'))],
    relax: sameShape,
    intact: true,
  }),
  (g) => ['VRANGE', key(g), bound(g, '-'), bound(g, '+'), g.maybe(g.int(-1, 4))],
  (g) => similar(g, [g.maybe('EPSILON', g.pick(0.1, 0.3, 0.55, 0)), g.maybe('EF', g.pick(20, 500, 0))]),
  (g) => similar(g, ['FILTER', expression(g), g.maybe('FILTER-EF', g.pick(500, 500, 500, 0))]),
  (g) => similar(g, ['FILTER', expression(g, 1)]),
  (g) => similar(g, ['FILTER', flawedExpression(g)]),
];
