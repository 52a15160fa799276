import { describe, expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { between, error, inAnyOrder, play } from '../support/cases';
import { SEEDS } from '../values/harness';
import { row, STOCK, start, stories } from './support';

const ALL = 'FT.AGGREGATE i *';

stories(
  {
    'LOAD reads the document, and other steps the sortable form': [
      ['FT.AGGREGATE i straw', [1, []]],
      ['FT.AGGREGATE i straw LOAD 5 @__key name AS title no', [1, row('__key s:3 title straw~hat')]],
      [`${ALL} SORTBY 2 @name DESC MAX 2`, [4, row('name wool~sock'), row('name wool~hat')]],
      [`${ALL} LOAD 2 @kind @price LIMIT 0 1`, [1, row('kind Hat price 12.5')]],
      [`${ALL} APPLY @price*2 AS price LOAD 1 price LIMIT 0 1`, [1, row('price 25')]],
    ],
    'LOAD * keeps the text of numbers, which still sort as numbers': [
      [
        `${ALL} LOAD * SORTBY 2 @price DESC LIMIT 0 2`,
        [
          4,
          row('price 100 name straw~hat kind hat'),
          row('price 12.50 name Wool~Hat kind Hat left 4 colours red,~blue'),
        ],
      ],
    ],
    'a missing value sorts last, and groups as null': [
      [`${ALL} SORTBY 2 @left DESC LIMIT 2 5`, [4, row('left 4'), []]],
      [`${ALL} SORTBY 1 @left LIMIT 2 5`, [4, row('left 40'), []]],
      ['FT.AGGREGATE i hat GROUPBY 1 @left', [2, row('left 4'), ['left', null]]],
    ],
    'a list puts its row in several groups': [
      [
        `${ALL} LOAD 1 colours FILTER exists(@colours) APPLY split(@colours) AS c GROUPBY 1 @c REDUCE COUNT 0`,
        [
          3,
          ...['red 2', 'blue 1', 'green 1'].map((it) =>
            row(`c ${it.replace(' ', ' __generated_aliascount ')}`),
          ),
        ],
      ],
    ],
    'the count is of what has been read, unless WITHCOUNT asks for all': [
      [`${ALL} LIMIT 0 2`, [1, [], []]],
      [`${ALL} WITHCOUNT FILTER @price<50 LIMIT 0 1`, [3, row('price 12.5')]],
      [`${ALL} LIMIT 0 0`, [4]],
      [`${ALL} GROUPBY 1 @kind LIMIT 0 0`, [2]],
      ['FT.AGGREGATE i nothing GROUPBY 0 REDUCE COUNT 0', [0]],
    ],
    'scores and matched terms': [
      ['FT.AGGREGATE i straw ADDSCORES SCORER DOCSCORE', [1, row('__score 1')]],
      ['FT.AGGREGATE i "wool hat" VERBATIM APPLY matched_terms(1) AS m', [1, ['m', ['wool']]]],
      ['FT.AGGREGATE i "@price:[$p $p]" LOAD 1 __key PARAMS 2 p 9 DIALECT 2', [1, row('__key s:4')]],
    ],
    'reducers that pick values': [
      [
        `${ALL} GROUPBY 1 @kind REDUCE FIRST_VALUE 4 @name BY @left DESC AS most REDUCE TOLIST 1 @price AS prices`,
        [
          2,
          [...row('kind hat most wool~hat prices'), ['12.5', '100']],
          [...row('kind sock most wool~sock prices'), ['3', '9']],
        ],
      ],
      [`${ALL} GROUPBY 0 REDUCE RANDOM_SAMPLE 2 @left 9 AS r`, [1, ['r', inAnyOrder('4', '40', '7')]]],
      [
        `${ALL} GROUPBY 0 REDUCE RANDOM_SAMPLE 2 @left 2 AS r`,
        [1, ['r', [expect.any(String), expect.any(String)]]],
      ],
      [
        `${ALL} GROUPBY 0 REDUCE COLLECT 11 FIELDS 2 @__key @left SORTBY 2 @price DESC LIMIT 0 2 AS top`,
        [1, ['top', [row('__key s:3'), row('__key s:1 left 4')]]],
      ],
      [
        `${ALL} LOAD 1 kind GROUPBY 0 REDUCE COLLECT 6 FIELDS * DISTINCT SORTBY 1 @price AS kinds`,
        [1, ['kinds', [row('kind sock'), row('kind Hat'), row('kind hat')]]],
      ],
    ],
    'COUNT_DISTINCTISH is within a few percent of many values': [
      [
        `${ALL} APPLY "split('${Array.from({ length: 1000 }, (_, i) => i)}')" AS a GROUPBY 2 @a @price ` +
          'APPLY "@a * 1000 + @price" AS n GROUPBY 0 REDUCE COUNT_DISTINCTISH 1 @n AS ns REDUCE COUNT_DISTINCTISH 1 @a AS as',
        [1, ['ns', between(3700, 4300), 'as', between(930, 1070)]],
      ],
    ],
    'JSON values show whole from dialect 3 on, and compute by their first': [
      ['FT.CREATE j ON JSON SCHEMA $.sizes[*] AS size NUMERIC'],
      ['JSON.SET j:1 $ \'{"sizes":[3,5]}\''],
      ['FT.AGGREGATE j * LOAD 1 size APPLY @size*2 AS twice', [1, row('size 3 twice 6')]],
      ['FT.AGGREGATE j * LOAD 1 size APPLY @size*2 AS twice DIALECT 3', [1, row('size [3,5] twice 6')]],
      ['FT.AGGREGATE j * LOAD *', [1, ['$', '{"sizes":[3,5]}']]],
    ],
    'a KNN query gives its rows nearest first': [
      ['FT.CREATE v PREFIX 1 v: SCHEMA at VECTOR FLAT 6 TYPE INT8 DIM 1 DISTANCE_METRIC L2'],
      ['HSET v:1 at e'],
      ['HSET v:2 at b'],
      ['HSET v:3 at z'],
      ['FT.AGGREGATE v "*=>[KNN 2 @at $to AS d]" PARAMS 2 to a DIALECT 2', [1, row('d 1'), row('d 16')]],
    ],
    'faults are named': [
      ['FT.AGGREGATE no *', error('no such index')],
      [`${ALL} LOAD 1 a VERBATIM`, error('Unknown argument `VERBATIM` at position 4 for <main>')],
      [`${ALL} RETURN 1 a`, error('RETURN is not supported on FT.AGGREGATE')],
      [`${ALL} LOAD x`, error('Expected number of fields or `*`')],
      [`${ALL} LOAD 2 a AS`, error('must be accompanied with NAME')],
      [`${ALL} GROUPBY 0 LOAD 1 a`, error('LOAD cannot be applied after projectors or reducers')],
      [`${ALL} GROUPBY 2 @kind @kind`, error('Property `kind` specified more than once')],
      [
        `${ALL} GROUPBY 0 REDUCE SUM 1 @colours`,
        error('Property is not present in document or pipeline: `colours`'),
      ],
      [
        `${ALL} GROUPBY 0 REDUCE FIRST_VALUE 2 @left up`,
        error('Unknown argument `up` at position 1 for FIRST_VALUE'),
      ],
      [`${ALL} SORTBY 1 @kind SORTBY 1 @left`, error('Multiple SORTBY steps')],
      [`${ALL} LIMIT 1 0`, error('must be 0 when')],
      [`${ALL} LOAD 1 left APPLY @left*2`, error('consider using EXISTS if applicable for left')],
      [`${ALL} ${'FILTER 1 '.repeat(513)}`, error('more than 512 steps')],
    ],
  },
  { before: STOCK },
);

stories(
  {
    'RESP3 has maps, and counts at the end': [
      [
        'FT.AGGREGATE i sock LOAD 1 left',
        [
          ...['attributes', [], 'format', 'STRING', 'results'],
          ['40', '7'].map((left) => ['extra_attributes', ['left', left], 'values', []]),
          ...['total_results', 2, 'warning', []],
        ],
      ],
    ],
    'FORMAT EXPAND gives JSON its structure, and numbers their type': [
      ['FT.CREATE j ON JSON SCHEMA $.n AS n NUMERIC'],
      ['JSON.SET j:1 $ \'{"n":2,"o":{"a":[1,"x"]}}\''],
      [
        'FT.AGGREGATE j * LOAD 2 n $.o APPLY @n*2 AS d FORMAT EXPAND',
        expect.arrayContaining([
          [['extra_attributes', ['n', [2], '$.o', [['a', [1, 'x']]], 'd', 4], 'values', []]],
        ]),
      ],
    ],
  },
  { before: STOCK, protocol: 3 },
);

test('FT.PROFILE lists the stages, with the rows that each gave', async () => {
  const { wire } = await start({ 'search-_print-profile-clock': 'no' });
  await play(wire, STOCK);
  const [results, [, [shard]]] = await wire.run(
    'FT.PROFILE i AGGREGATE QUERY * LOAD 1 left FILTER exists(@left) GROUPBY 1 @kind SORTBY 1 @kind MAX 1',
  );
  expect(results).toEqual([2, row('kind hat')]);
  expect(shard.at(-1).map(([, type, , count]) => `${type} ${count}`)).toEqual([
    'Index 4',
    'Loader 4',
    'Filter - Function exists 3',
    'Grouper 2',
    'Sorter 1',
  ]);
});

test('no step sees a key or a field that is due', async () => {
  const { wire, pass } = await start();
  await play(wire, [
    ...STOCK,
    ['DEBUG SET-ACTIVE-EXPIRE 0'],
    ['PEXPIRE s:3 5'],
    ['HPEXPIRE s:1 5 FIELDS 2 price left'],
  ]);
  const totals = () =>
    wire.run(`${ALL} GROUPBY 0 REDUCE SUM 1 @price AS p REDUCE SUM 1 @left AS l REDUCE COUNT 0 AS n`);
  pass(4);
  expect(await totals()).toEqual([1, row('p 124.5 l 51 n 4')]);
  pass(1);
  expect(await totals()).toEqual([1, row('p 12 l 47 n 3')]);
});

describe('limits', () => {
  const LISTS = `APPLY "split('${Array.from({ length: 1000 }, (_, i) => i)}')" AS a APPLY @a AS b APPLY @a AS c`;

  stories(
    { 'on time': [[`${ALL} TIMEOUT 1 ${LISTS} GROUPBY 3 @a @b @c`, error('Timeout limit was reached')]] },
    { before: STOCK },
  );
  stories(
    { 'on groups': [[`${ALL} ${LISTS} GROUPBY 2 @a @b`, error('MAX_AGGREGATE_GROUPS limit of 100 groups')]] },
    { before: STOCK, settings: { 'search-max-aggregate-groups': 100 } },
  );

  test('on memory, for what is held and for one row', async () => {
    const { wire } = await start({ 'search-max-aggregate-memory': '1mb' });
    await play(wire, STOCK);
    await wire.call('HSET', 's:1', 'long', 'x'.repeat(300_000));
    const tooMuch = error('OOM the aggregation needs more than the 1048576 bytes');
    await play(wire, [
      [`${ALL} ${LISTS} GROUPBY 2 @a @b`, tooMuch],
      [`${ALL} LOAD 12 ${[...'abcd'].map((name) => `long AS ${name}`).join(' ')}`, tooMuch],
      [
        `${ALL} LOAD 1 long FILTER exists(@long) APPLY "strlen(format('%s%s%s', @long, @long, @long))"`,
        tooMuch,
      ],
      [`${ALL} LOAD 1 long GROUPBY 0 REDUCE COUNT_DISTINCT 1 @long AS n`, [1, row('n 1')]],
    ]);
  });
});

test.each(SEEDS)('groups, reducers and orders agree with a plain computation (seed %i)', async (seed) => {
  const random = new Random(seed);
  const { wire } = await start();
  await wire.run('FT.CREATE i SCHEMA a TAG SORTABLE b NUMERIC x NUMERIC SORTABLE y NUMERIC');
  const documents = Array.from({ length: 600 }, () => ({
    a: `k${random.below(5)}`,
    b: random.below(4),
    x: random.below(4000) / 8 - 100,
    ...(random.below(5) > 0 && { y: random.below(300) }),
  }));
  await wire.pipeline(documents.map((fields, at) => ['HSET', at, ...Object.entries(fields).flat()]));
  const near = (value) => between(value - 1e-6, value + 1e-6);
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const REDUCERS = {
    'SUM 1 @y': (ys) => near(sum(ys)),
    'AVG 1 @y': (ys) => near(sum(ys) / ys.length),
    'MIN 1 @y': (ys) => near(Math.min(...ys)),
    'MAX 1 @y': (ys) => near(Math.max(...ys)),
    'STDDEV 1 @y': (ys) =>
      near(Math.sqrt(sum(ys.map((y) => (y - sum(ys) / ys.length) ** 2)) / (ys.length - 1))),
    'QUANTILE 2 @y 0.75': (ys) => near(ys.toSorted((p, q) => p - q)[Math.ceil(ys.length * 0.75) - 1]),
    'COUNT_DISTINCT 1 @y': (ys) => near(new Set(ys).size),
    'COUNT_DISTINCTISH 1 @y': (ys) => near(new Set(ys).size),
    'TOLIST 1 @y': (ys) => [...new Set(ys)].map(String),
    'FIRST_VALUE 3 @y BY @y': (ys) => near(Math.min(...ys)),
  };
  const reductions = Object.keys(REDUCERS).map((clause, at) => `REDUCE ${clause} AS r${at}`);

  for (let round = 0; round < 8; round++) {
    const floor = random.below(150) - 100;
    const [offset, limit] = [random.below(6), 1 + random.below(40)];
    const kept = documents.filter(({ x }) => x > floor);
    const keys = [...new Set(kept.map(({ a, b }) => `${a} b ${b}`))].sort().reverse();
    const groups = keys.slice(offset, offset + limit).map((key) => {
      const ys = kept.flatMap(({ a, b, y }) => (`${a} b ${b}` === key && y !== undefined ? [y] : []));
      return [
        ...row(`a ${key}`),
        ...Object.values(REDUCERS).flatMap((expected, at) => [`r${at}`, expected(ys)]),
      ];
    });
    const page = `LIMIT ${offset} ${limit}`;
    expect(
      await wire.run(
        `${ALL} FILTER @x>${floor} GROUPBY 2 @a @b ${reductions.join(' ')} SORTBY 4 @a DESC @b DESC ${page}`,
      ),
    ).toEqual([keys.length, ...groups]);

    const sorted = kept
      .toSorted((p, q) => (q.y ?? -1) - (p.y ?? -1) || p.x - q.x)
      .slice(offset, offset + limit);
    expect(await wire.run(`FT.AGGREGATE i "@x:[(${floor} inf]" SORTBY 3 @y DESC @x ${page}`)).toEqual([
      kept.length,
      ...sorted.map(({ x, y }) => row(`y ${y} x ${x}`)),
    ]);
  }
});
