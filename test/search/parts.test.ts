import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { rank } from '../../src/features/search/handlers/ranking';
import { IntList } from '../../src/features/search/storage/int-list';
import { isWithin, NumberRows } from '../../src/features/search/storage/number-rows';
import { Account } from '../../src/features/search/storage/slots';
import { FuzzyPattern, wildcardPattern } from '../../src/features/search/text/patterns';
import { Memory } from '../../src/memory/memory';
import { range } from '../persistence/support';
import { play } from '../support/cases';
import { startMayfly } from '../support/servers';
import { floats } from './support';

const picker = (random) => (items) => items[random.below(items.length)];

test('numbers stay in order through splits and removals, and give all their memory back', () => {
  const random = new Random(1);
  const pick = picker(random);
  const account = new Account(new Memory());
  const rows = new NumberRows(account);
  const number = () =>
    random.below(9) ? (random.below(400) - 200) / 4 : pick([-Infinity, -1e300, -0, 5e-324, Infinity]);
  const model = new Map();
  for (let step = 0; step < 30_000; step++) {
    const doc = step < 3000 ? step : random.below(3000);
    if (model.has(doc)) rows.delete(model.get(doc), doc);
    model.delete(doc);
    if (random.below(30_000) > step) rows.add(model.set(doc, step < 1000 ? step : number()).get(doc), doc);
    if (step % 500 > 0) continue;
    const interval = {
      min: number(),
      max: number(),
      excludesMin: step % 3 === 0,
      excludesMax: step % 7 === 0,
    };
    const found = new IntList();
    rows.collect(interval, found);
    const expected = [...model]
      .filter(([, it]) => isWithin(it, interval))
      .sort((a, b) => a[1] - b[1] || a[0] - b[0]);
    expect([...found.view()]).toEqual(expected.map(([it]) => it));
  }
  for (const [doc, value] of model) rows.delete(value, doc);
  expect(account.memory.usedBytes).toBe(0);
});

test('patterns agree with their plain definitions', () => {
  const random = new Random(2);
  const text = (letters) => range(random.below(6), () => picker(random)([...letters])).join('');
  const bytesOf = (it) => Slice.of(Buffer.from(it));
  const distance = ([a, ...as], [b, ...bs]) => {
    if (!a || !b) return (a ? as.length + 1 : 0) + (b ? bs.length + 1 : 0);
    return a === b
      ? distance(as, bs)
      : 1 + Math.min(distance(as, bs), distance([a, ...as], bs), distance(as, [b, ...bs]));
  };
  for (let round = 0; round < 60; round++) {
    const [word, glob, limit] = [text('aé😀'), text('aé*?'), 1 + (round % 3)];
    const [fuzzy, wildcard] = [
      new FuzzyPattern(String(bytesOf(word)), limit),
      wildcardPattern(String(bytesOf(glob))),
    ];
    const regex = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'u');
    let leap = Slice.empty();
    for (const term of range(30, () => text('abé😀')).sort()) {
      const letters = [...word];
      const isOneOver =
        distance(word, [...term].slice(0, -1)) <= limit &&
        range(letters.length + 1, (end) => distance(letters.slice(0, end), term)).some((it) => it <= limit);
      const isNear = isOneOver || distance(word, term) <= limit;
      expect(isNear && bytesOf(term).compare(leap) < 0, `${word} leaps over ${term}`).toBe(false);
      expect(fuzzy.test(bytesOf(term)), `${word} ${term}`).toBe(isNear);
      leap = fuzzy.leapFrom(bytesOf(term))?.copy() ?? leap;
      expect(wildcard.test(bytesOf(term)), `${glob} ${term}`).toBe(regex.test(term));
    }
  }
});

test('the first few of a ranking are those of a full sort', () => {
  const random = new Random(3);
  for (let round = 0; round < 200; round++) {
    const keys = range(random.below(40), () => (random.below(6) ? random.below(9) : NaN));
    const count = random.below(45);
    const last = (place) => (Number.isNaN(keys[place]) ? 99 : keys[place]);
    const sorted = [...keys.keys()].sort((a, b) => last(a) - last(b) || b - a);
    const ranking = { keyAt: (place) => keys[place], breakTie: (a, b) => b - a };
    expect([...rank(keys.length, count, ranking)]).toEqual(sorted.slice(0, count));
  }
});

test('any query gets results or an error of its own', async () => {
  const wire = await (await startMayfly()).connect();
  await play(wire, [
    [
      'FT.CREATE i SCHEMA t TEXT PHONETIC dm:en g TAG INDEXMISSING n NUMERIC p GEO s GEOSHAPE v VECTOR HNSW 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2',
    ],
    ['HSET a t "red fox" g red n 1 p 1,1 s "POINT(1 1)" v abcd'],
  ]);
  const pieces =
    `red the fox* *ox %fix% w'r?d' "red fox" '' 1 -2.5e3 inf $q $w $n @t: @g:{ @n:[ @p:[ @v:[ @s:[ @n>= @t|g: @zz: km
    VECTOR_RANGE WITHIN KNN AS @v =>[ =>{ $weight: $slop: ismissing( @g ( ) ( ) { } [ ] | | - ~ * % " ' \\ ; : \xff \0 é`.split(
      /\s+/,
    );
  const samples = [
    '@g:{red | "a b"} -( @n:[ (1 $n ] | ~ %fix% )=>{ $weight: 2 ; $slop: 1 }',
    '( @t:( red fox* ) @p:[ 1 1 5 km ] )=>[ KNN $n @v $q EF_RUNTIME 5 AS d ]',
    '@v:[ VECTOR_RANGE 9 $q ]=>{ $yield_distance_as: d } | @s:[ WITHIN $w ] | ismissing( @g )',
  ];
  const random = new Random(4);
  const pick = picker(random);
  const mutated = () =>
    pick(samples)
      .split(' ')
      .flatMap((it) => (random.below(12) ? [it] : range(random.below(3), () => pick(pieces))));
  const options = [
    [],
    ['HIGHLIGHT', 'SUMMARIZE'],
    ['WITHSCORES', 'EXPLAINSCORE', 'SCORER', 'TFIDF'],
    ['SLOP', 0, 'INORDER'],
  ];
  const commands = range(4000, (i) => [
    ...[i % 5 ? 'FT.SEARCH' : 'FT.EXPLAIN', 'i'],
    (i % 2 ? mutated() : range(1 + random.below(5), () => pick(pieces))).join(i % 3 ? ' ' : ''),
    ...['PARAMS', 6, 'q', floats(1), 'w', 'POINT(1 1)', 'n', 2, 'DIALECT', i % 7 ? 2 : 1, ...pick(options)],
  ]);
  const replies = await wire.pipeline(commands);
  expect(commands.filter((_, i) => replies[i].error?.startsWith('ERR')).map((it) => it[2])).toEqual([]);
  expect(replies.filter((reply) => !reply.error).length).toBeGreaterThan(400);
});
