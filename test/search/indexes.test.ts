import { describe, expect, test } from 'vitest';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { ManualClock } from '../../src/base/time/manual-clock';
import { TimerlessClock } from '../expiry/support';
import { range, runAll } from '../persistence/support';
import { error, play } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { startMayfly, until } from '../support/servers';
import { casesAfter, fieldsOf, finds, floats, START } from './support';

const infoOf = async (wire, name = 'i') => fieldsOf(await wire.call('FT.INFO', name));

describe('definitions', () => {
  casesAfter(
    [['HSET a t reed g x n 1'], ['FT.CREATE i PREFIX 2 a b SCHEMA t TEXT n NUMERIC'], ['HSET b t reed n 2']],
    {
      'an index takes the keys under its prefixes, those that were there too': [
        ['HSET c t reed'],
        finds('reed', 'ab'),
        ['FT._LIST', ['i']],
        ['FT.MGET i b c', [['t', 'reed', 'n', '2'], null]],
        ['FT.DEL i b', 1],
        finds('reed', 'a'),
      ],
      'the errors that clients look for': [
        ['FT.CREATE i SCHEMA t TEXT', { error: 'Index already exists' }],
        ['FT.DROPINDEX j', { error: 'Unknown index name' }],
        ...[
          'INFO j',
          'ALTER j SCHEMA ADD t TEXT',
          'TAGVALS j g',
          'EXPLAIN j *',
          'SYNDUMP j',
          'ALIASLIST j',
        ].map((rest) => [`FT.${rest}`, { error: 'j: no such index' }]),
        ['_FT._DROPINDEXIFX i', error('unknown command')],
      ],
      'a bad definition leaves nothing behind': [
        ['FT.CREATE j SCHEMA t TEXT t TAG', error('Duplicate field')],
        ['FT.CREATE j FILTER "@a >" SCHEMA t TEXT', error('Syntax error')],
        ['FT.CREATE j LANGUAGE yiddish SCHEMA t TEXT', error('no stemmer for yiddish')],
        ['FT.CREATE j SCHEMA v VECTOR HNSW 4 TYPE INT8 DIM 2', error('DISTANCE_METRIC')],
        ['FT.CREATE j SCHEMA v VECTOR SVS-VAMANA 0', error('not supported')],
        ['FT.ALTER i SCHEMA ADD g TAG u WORDS', error('Invalid field type')],
        ['FT.SEARCH i @g:{x} DIALECT 2', error('Unknown field')],
        ['SELECT 1'],
        ['FT.CREATE j SCHEMA t TEXT', error('db != 0')],
        ['FT._LIST', ['i']],
      ],
      'FT.ALTER indexes the new field': [['FT.ALTER i SCHEMA ADD g TAG', 'OK'], finds('@g:{x}', 'a')],
      'a filter follows writes': [
        ['FT.CREATE j FILTER "@n > 1 && startswith(@__key, \'b\')" SCHEMA n NUMERIC'],
        ['FT.SEARCH j * NOCONTENT', [1, 'b']],
        ['HINCRBY b n -1'],
        ['FT.SEARCH j * NOCONTENT', [0]],
      ],
      'a drop deletes the documents only if asked to': [
        ['FT.DROPINDEX i', 'OK'],
        ['FT.CREATE i PREFIX 1 a SCHEMA t TEXT'],
        ['FT.DROP i KEEPDOCS', 'OK'],
        ['FT.CREATE i PREFIX 1 a SCHEMA t TEXT'],
        ['FT.DROPINDEX i DD', 'OK'],
        ['KEYS *', ['b']],
      ],
      aliases: [
        ['FT.CREATE j PREFIX 1 b SCHEMA t TEXT'],
        ['FT.ALIASADD shop i', 'OK'],
        ['FT.ALIASADD shop j', error('already exists')],
        ['FT.ALIASUPDATE shop j', 'OK'],
        ['FT.SEARCH shop reed NOCONTENT', [1, 'b']],
        ['FT.ALIASLIST i', []],
        ['FT.ALIASDEL shop', 'OK'],
        ['FT.ALIASADD shop j'],
        ['FT.DROPINDEX shop'],
        ['FT.ALIASDEL shop', error('does not exist')],
      ],
      'a write is found at once, in a transaction and in a script too': [
        ['MULTI'],
        ['FT.CREATE j SCHEMA g TAG'],
        ['HSET b g x'],
        ['FT.SEARCH j @g:{x} LIMIT 0 0'],
        ['EXEC', ['OK', 1, [2]]],
        [
          `EVAL "redis.call('DEL', 'a') return redis.call('FT.SEARCH', 'i', 'reed', 'NOCONTENT')" 0`,
          [1, 'b'],
        ],
      ],
      'only a flush of database 0 drops indexes': [
        ['SELECT 1'],
        ['HSET b t moss'],
        finds('reed | moss', 'ab'),
        ['FLUSHDB'],
        ['FT._LIST', ['i']],
        ['FLUSHALL'],
        ['FT._LIST', []],
      ],
      'FT.CONFIG has the settings under their old names': [
        ['FT.CONFIG SET default_dialect 2', 'OK'],
        ['FT.CONFIG GET DEFAULT_DIALECT', [['DEFAULT_DIALECT', '2']]],
        ['CONFIG GET search-default-dialect', ['search-default-dialect', '2']],
        finds('@n>1', 'b', ''),
        ['FT.CONFIG SET TIMEOUT soon', error('Invalid value')],
        ['FT.CONFIG HELP MINPREFIX', [['MINPREFIX', 'Description', expect.any(String), 'Value', '2']]],
      ],
      'a user needs all the keys that an index could hold': [
        ['FT.CREATE j PREFIX 1 ab SCHEMA t TEXT'],
        ['ACL SETUSER ann on nopass +@all %R~a* ~b'],
        ['AUTH ann x'],
        ['FT.SEARCH i *', error('NOPERM')],
        ['FT.INFO i', error('NOPERM')],
        ['FT.DROPINDEX i', error('NOPERM')],
        ['FT.DEL j a', error('NOPERM')],
        ['FT._LIST', ['j']],
        ['FT.SEARCH j *', [0]],
        ['FT.DROPINDEX j DD', error('NOPERM')],
        ['FT.CREATE k PREFIX 1 ab TEMPORARY 1 SCHEMA t TEXT', error('NOPERM')],
      ],
    },
  );
});

test('FT.INFO and INFO tell of the definition, the documents and the failures', async () => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.info('search_number_of_indexes')).toBe('0');
  await play(wire, [
    ['FT.CREATE i NOHL STOPWORDS 1 Moss SCHEMA t AS u TEXT NOSTEM n NUMERIC'],
    ['HSET a t "the moss"'],
    ['HSET b n x'],
  ]);
  expect(await infoOf(wire)).toMatchObject({
    index_options: ['NOHL'],
    attributes: [
      ['identifier', 't', 'attribute', 'u', 'type', 'TEXT', 'WEIGHT', '1', 'NOSTEM'],
      expect.anything(),
    ],
    num_docs: 1,
    num_terms: 1,
    hash_indexing_failures: 1,
    stopwords_list: ['moss'],
    'Index Errors': expect.arrayContaining(["Invalid numeric value: 'x'", 'b']),
  });
  expect(await wire.info('search_number_of_indexes')).toBe('1');
});

test('a node that has only some slots refuses to search', async () => {
  const wire = await (
    await startMayfly({ 'cluster-enabled': 'yes', 'cluster-require-full-coverage': 'no' })
  ).connect();
  await until(async () => {
    await wire.run('CLUSTER ADDSLOTSRANGE 0 16383');
    return (await wire.run('FT.CREATE i SCHEMA t TEXT')) === 'OK';
  });
  await play(wire, [
    ['FT.SEARCH i *', [0]],
    ['CLUSTER DELSLOTS 7'],
    ['FT.SEARCH i *', error('needs every key')],
  ]);
});

test('the nearest are live ones, and no reply shows what is due', async () => {
  const clock = new TimerlessClock(START);
  const wire = await (await startMayfly({}, { clock })).connect();
  await wire.run('FT.CREATE i SCHEMA v VECTOR HNSW 6 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2 g TAG n NUMERIC');
  await runAll(wire, [
    ...range(200, (i) => ['HSET', i, 'v', floats(i), 'g', i < 150 ? 'old' : 'new', 'n', i]),
    ...range(100, (i) => ['PEXPIRE', i, 10]),
    ...range(50, (i) => ['HPEXPIRE', 100 + i, 10, 'FIELDS', 2, 'v', 'g']),
  ]);
  clock.set(START + 11);
  const nearest = [
    'FT.SEARCH',
    'i',
    '*=>[KNN 2 @v $q]',
    'NOCONTENT',
    'PARAMS',
    2,
    'q',
    floats(0),
    'DIALECT',
    2,
  ];
  expect(await wire.call(...nearest)).toEqual([2, '150', '151']);
  await play(wire, [
    ['FT.SEARCH i -@g:{new} SORTBY n LIMIT 0 1', [50, '100', ['n', '100']]],
    ['FT.TAGVALS i g', ['new']],
  ]);
  expect((await infoOf(wire)).num_docs).toBe(100);
});

test('a temporary index goes with its documents once it has been idle', async () => {
  const clock = new ManualClock(START);
  const wire = await (await startMayfly({}, { clock })).connect();
  const moveTo = (ms) => {
    while (clock.stepToward(START + ms));
  };
  await play(wire, [['FT.CREATE i TEMPORARY 10 PREFIX 1 a SCHEMA t TEXT'], ['HSET a t x'], ['HSET b t x']]);
  moveTo(9000);
  await wire.run('FT.SEARCH i x');
  moveTo(18_000);
  expect(await wire.run('FT._LIST')).toEqual(['i']);
  moveTo(19_001);
  await play(wire, [
    ['FT._LIST', []],
    ['KEYS *', ['b']],
  ]);
});

test('a large database is scanned while clients go on, and their writes count', async () => {
  const wire = await (await startMayfly()).connect();
  await runAll(
    wire,
    range(12_000, (i) => ['HSET', i, 'n', i]),
  );
  const replies = await wire.pipeline([
    ['FT.CREATE', 'i', 'SCHEMA', 'n', 'NUMERIC'],
    ['FT.INFO', 'i'],
    ['DEL', 7],
    ['HSET', 8, 'n', -1],
  ]);
  expect(fieldsOf(replies[1]).indexing).toBe(1);
  await until(async () => (await infoOf(wire)).indexing === 0);
  expect(await wire.run('FT.SEARCH i "@n:[0 inf]" LIMIT 0 0')).toEqual([11_998]);
});

test('a query that runs out of time gets an error, or if the server is set so a warning', async () => {
  class HastyClock extends ManualClock {
    ticks = 0;
    elapsedMs = () => ++this.ticks * 100;
  }
  const wire = await (await startMayfly({}, { clock: new HastyClock(START) })).connect(3);
  const slow = `FT.SEARCH i "${'@n>0 '.repeat(5000)}" LIMIT 0 0 DIALECT 2`;
  await play(wire, [
    ['FT.CREATE i SCHEMA n NUMERIC'],
    ['HSET a n 1'],
    [slow, { error: 'Timeout limit was reached' }],
    [`${slow} TIMEOUT 0`, expect.arrayContaining([1])],
    ['CONFIG SET search-on-timeout return'],
    [slow, expect.arrayContaining([0, ['Timeout limit was reached']])],
  ]);
});

describe('memory', () => {
  const SCHEMA =
    'FT.CREATE i SCHEMA t TEXT PHONETIC dm:en SORTABLE g TAG INDEXMISSING n NUMERIC at GEO s GEOSHAPE FLAT ' +
    'v VECTOR HNSW 8 TYPE FLOAT32 DIM 1 DISTANCE_METRIC L2 EF_CONSTRUCTION 8';
  const writeOf = (i) => [
    ...[
      'HSET',
      `k${i}`,
      't',
      `walking ${i}ings`,
      'n',
      i,
      'at',
      `${i % 90},1`,
      's',
      `POINT(${i} 1)`,
      'v',
      floats(i),
    ],
    ...(i % 3 ? ['g', `x,${i}`] : []),
  ];

  test('all of it comes back when the documents go, and when the index does', async () => {
    const server = await startMayfly();
    const wire = await server.connect();
    const expectNoLeak = await watchForLeaks(server, wire);
    await wire.run(SCHEMA);
    const fill = () => runAll(wire, [...range(700, writeOf), ['HEXPIRE', 'k1', 99, 'FIELDS', 1, 't']]);
    await fill();
    const full = Number((await infoOf(wire)).total_index_memory_sz_mb);
    await runAll(
      wire,
      range(700, (i) => ['DEL', `k${i}`]),
    );
    const info = await infoOf(wire);
    expect(info).toMatchObject({ num_docs: 0, num_terms: 0, num_records: 0 });
    expect(Number(info.total_index_memory_sz_mb)).toBeLessThan(full / 20);
    await fill();
    await runAll(wire, [['FT.DROPINDEX', 'i', 'DD'], ['FLUSHALL'], ['SET', 'warm', 'up']]);
    expectNoLeak();
  });

  test('it counts toward maxmemory, and evicted keys leave the index', async () => {
    const wire = await (await startMayfly({ 'maxmemory-policy': 'allkeys-random' })).connect();
    await runAll(wire, range(1000, writeOf));
    const keysAlone = Number(await wire.info('used_memory'));
    await play(wire, [
      [SCHEMA],
      ['FT.SEARCH i walks LIMIT 0 0', [1000]],
      [`CONFIG SET maxmemory ${keysAlone * 6}`],
    ]);
    await until(async () => Number(await wire.info('used_memory')) <= keysAlone * 6);
    const left = await wire.call('DBSIZE');
    expect(left).toBeGreaterThan(100);
    expect(left).toBeLessThan(1000);
    expect(await wire.run('FT.SEARCH i walks LIMIT 0 0')).toEqual([left]);
  });

  test('compaction moves it, and leaves it whole', async () => {
    const { engine, connect } = await startMayfly();
    const wire = await connect();
    await wire.run(SCHEMA);
    await runAll(wire, [
      ...range(1500, writeOf),
      ...range(1500, (i) => (i % 5 ? ['DEL', `k${i}`] : ['PING'])),
    ]);
    const query = 'FT.SEARCH i "walks @g:{x} @n:[100 900] *5ings" SORTBY t LIMIT 0 99';
    const before = await wire.run(query);
    const { memory } = engine.keyspace.storage;
    const { usedBytes, effort } = memory;
    memory.startDraining(2, Infinity);
    engine.keyspace.hooks.compacting.emit((step) => {
      while (step());
    });
    memory.stopDraining();
    expect(memory.effort - effort).toBeGreaterThan(usedBytes);
    expect(before[0]).toBeGreaterThan(5);
    expect(await wire.run(query)).toEqual(before);
  });

  test('a document that there is no memory for is left out whole, wherever that happens', async () => {
    const server = await startMayfly();
    const wire = await server.connect();
    const expectNoLeak = await watchForLeaks(server, wire);
    const { memory } = server.engine.keyspace.storage;
    const allocate = memory.allocate.bind(memory);
    let left = Infinity;
    memory.allocate = (bytes) => {
      if (left-- <= 0) throw OUT_OF_MEMORY;
      return allocate(bytes);
    };
    await wire.run(SCHEMA);
    for (let failAt = 0; failAt < 60; failAt++) {
      const starve = () => {
        left = failAt;
      };
      server.engine.keyspace.hooks.changed.toggle(starve, true);
      await wire.call(...writeOf(failAt));
      server.engine.keyspace.hooks.changed.toggle(starve, false);
      left = Infinity;
      const { num_docs, hash_indexing_failures } = await infoOf(wire);
      expect(num_docs + hash_indexing_failures).toBe(failAt + 1);
      expect(await wire.run('FT.SEARCH i "walks | @n:[0 99]" LIMIT 0 0')).toEqual([num_docs]);
    }
    await runAll(wire, [['FLUSHALL'], ['SET', 'warm', 'up']]);
    expectNoLeak();
  });
});
