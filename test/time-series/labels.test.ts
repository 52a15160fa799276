import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { startServer } from '../../src/index';
import { range } from '../persistence/support';
import { error, inAnyOrder, play } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { freePort, startMayfly, until } from '../support/servers';
import { Wire } from '../support/wire';
import { rows, scripts } from './support';

const ROOMS = [
  ['TS.ADD b 1 10 LABELS kind heat room hall'],
  ['TS.ADD a 1 1 LABELS kind heat room attic url x=y'],
  ['TS.ADD a 2 nan'],
  ['TS.CREATE c LABELS kind light'],
];

scripts('filters', {
  'each kind of expression': [
    ...ROOMS,
    ...[
      ['kind=heat', 'ab'],
      ['kind=(light,heat) room!=hall', 'ac'],
      ['kind=(light,heat) room=', 'c'],
      ['room!= kind=(light,heat)', 'ab'],
      ['kind=heat room!=(hall,attic)', ''],
      ['url=x=y', 'a'],
      ['kind=()', ''],
    ].map(([filter, keys]) => [`TS.QUERYINDEX ${filter}`, [...keys]]),
    ['TS.QUERYINDEX room!=hall', error('at least one matcher')],
    ['TS.QUERYINDEX kind=(a,', error('failed parsing labels')],
    [`TS.QUERYINDEX ${'a=b '.repeat(1025)}`, error('too large')],
  ],
  'labels and their values are listed': [
    ...ROOMS,
    ['TS.QUERYLABELS LABELS', ['kind', 'room', 'url']],
    ['TS.QUERYLABELS VALUES room FILTER kind=heat url=', ['hall']],
    ['TS.QUERYLABELS VALUES', error('wrong number')],
    ['TS.QUERYLABELS LABELS FILTER', error('no filter expressions')],
  ],
  'samples come with the labels that are asked for': [
    ...ROOMS,
    [
      'TS.MGET SELECTED_LABELS KIND room FILTER kind=light',
      [
        [
          'c',
          [
            ['kind', 'light'],
            ['room', null],
          ],
          [],
        ],
      ],
    ],
    [
      'TS.MREVRANGE 2 + FILTER kind=heat',
      [
        ['a', [], rows('2 NaN')],
        ['b', [], []],
      ],
    ],
    ['TS.MRANGE 2 + FILTER kind=heat EXCLUDEEMPTY', [['a', [], rows('2 NaN')]]],
  ],
  'groups are reduced at each timestamp': [
    ...ROOMS,
    [
      'TS.MRANGE - + WITHLABELS FILTER kind=heat GROUPBY kind REDUCE sum',
      [
        [
          'kind=heat',
          [
            ['kind', 'heat'],
            ['__reducer__', 'sum'],
            ['__source__', 'a,b'],
          ],
          rows('1 11, 2 NaN'),
        ],
      ],
    ],
    ['TS.MREVRANGE - + FILTER kind=heat GROUPBY kind REDUCE countnan', [['kind=heat', [], rows('2 1, 1 0')]]],
    ['TS.MRANGE - + FILTER kind=heat GROUPBY kind REDUCE twa', error('Invalid reducer')],
    [
      'TS.MRANGE - + EXCLUDEEMPTY FILTER kind=heat GROUPBY kind REDUCE sum',
      error('not allowed with GROUPBY'),
    ],
    [
      'TS.MRANGE - + AGGREGATION min,max 5 FILTER kind=heat GROUPBY kind REDUCE sum',
      error('multiple aggregators'),
    ],
  ],
  'a user gets no samples or labels of keys that it may not read': [
    ...ROOMS,
    ['ACL SETUSER u on nopass ~a +@timeseries +@transaction +eval'],
    ['AUTH u x'],
    ['TS.MGET FILTER room=attic', [['a', [], [2, 'NaN']]]],
    ['TS.MRANGE - + FILTER kind=heat', error('NOPERM')],
    [`EVAL "return redis.call('TS.MGET', 'FILTER', 'kind=heat')" 0`, error('NOPERM')],
    ['MULTI'],
    ['TS.MGET FILTER kind=heat'],
    ['EXEC', [error('NOPERM')]],
    ['TS.QUERYLABELS VALUES room', ['attic']],
    ['TS.QUERYINDEX kind=heat', ['a']],
  ],
});

test('RESP3 has maps, sets and doubles', async () => {
  const wire = await (await startMayfly()).connect(3);
  await play(wire, [
    ...ROOMS,
    [
      'TS.MRANGE - + AGGREGATION min,max 5 FILTER room=hall',
      ['b', [[], ['aggregators', ['min', 'max']], rows('0 10 10')]],
    ],
    [
      'TS.MRANGE - + WITHLABELS FILTER kind=heat GROUPBY kind REDUCE max',
      ['kind=heat', [['kind', 'heat'], ['reducers', ['max']], ['sources', ['a', 'b']], rows('1 10, 2 nan')]],
    ],
  ]);
  expect((await wire.frame('TS.MGET', 'FILTER', 'kind=heat')).type).toBe('%');
  expect((await wire.frame('TS.QUERYINDEX', 'kind=heat')).type).toBe('~');
  expect((await wire.frame('TS.GET', 'b')).value[1]).toEqual({ type: ',', value: '10' });
});

test('the index follows every way that a key comes or goes, and leaves nothing behind', async () => {
  const clock = new ManualClock(0);
  const server = await startMayfly({}, { clock });
  const wire = await server.connect();
  await play(wire, [['SELECT 1'], ['SELECT 0'], ['SET timed x EX 9999']]);
  const expectNoLeak = await watchForLeaks(server, wire);
  const step = (line, keys) =>
    play(wire, [[line], ['TS.QUERYINDEX l=v', [...keys]], ['TS.QUERYLABELS LABELS', keys ? ['l'] : []]]);
  await step('TS.CREATE a LABELS l v l v', 'a');
  await step('COPY a b', 'ab');
  await step('RENAME a c', 'bc');
  await step('EXPIRE b 1', 'bc');
  await wire.call('RESTORE', 'd', 0, await wire.call('DUMP', 'c'));
  await step('MOVE c 1', 'bd');
  await step('SWAPDB 0 1', 'c');
  await step('FLUSHDB ASYNC', '');
  await step('SWAPDB 0 1', 'bd');
  await step('DEBUG RELOAD', 'bd');
  await step('COPY d e', 'bde');
  await step('TS.ALTER d LABELS l w', 'be');
  await step('SET e x', 'b');
  await step('SUNIONSTORE d none', 'b');
  clock.set(1000);
  await step('DEL e', '');
  expect(await wire.run('DBSIZE')).toBe(2);
  expectNoLeak();
});

test('the index counts toward the memory, and survives eviction and compaction', async () => {
  const { connect, engine } = await startMayfly({ 'maxmemory-policy': 'allkeys-random' });
  const wire = await connect();
  await wire.pipeline(
    range(6000, (i) => ['TS.ADD', `t${i}`, 1, i, 'LABELS', 'id', i, 'tenth', i % 10, 'pad', 'x'.repeat(400)]),
  );
  const perKey = await wire.run('MEMORY USAGE t1000');
  expect(engine.keyspace.storage.memory.usedBytes / 6000).toBeGreaterThan(perKey + 50);
  await wire.call('CONFIG', 'SET', 'maxmemory', Number(await wire.info('used_memory')) - 100_000);
  await wire.pipeline([
    ['CONFIG', 'SET', 'maxmemory', 0],
    ...range(6000, (i) => ['UNLINK', i % 10 === 3 ? 'none' : `t${i}`]),
    ['MEMORY', 'PURGE'],
  ]);
  const keys = (await wire.run('KEYS *')).sort();
  expect(keys.length).toBeLessThan(600);
  expect(await wire.run('TS.QUERYINDEX tenth=3')).toEqual(keys);
  expect(await wire.run(`TS.QUERYINDEX tenth=3 id=${keys[0].slice(1)}`)).toEqual([keys[0]]);
});

test("the index follows an embedded server's reset and restore", async () => {
  const server = await startServer();
  onTestFinished(() => server.close());
  const wire = await Wire.connect(server.port);
  onTestFinished(() => wire.close());
  await wire.run('TS.CREATE a LABELS l v');
  const seeded = await server.snapshot();
  await server.reset();
  await play(wire, [['TS.CREATE b LABELS l v'], ['TS.QUERYINDEX l=v', ['b']]]);
  await server.restore(seeded);
  await play(wire, [['TS.QUERYINDEX l=v', ['a']]]);
});

test('a node with only some of the slots answers for no filter, and keeps compactions in their slot', async () => {
  const settings = {
    'cluster-enabled': 'yes',
    'cluster-require-full-coverage': 'no',
    'ts-compaction-policy': 'max:1s:0',
  };
  const wire = await (await startMayfly({ ...settings, 'cluster-port': await freePort() })).connect();
  await wire.run('CLUSTER ADDSLOTSRANGE 0 16383');
  await until(async () => (await wire.run('CLUSTER INFO')).includes('cluster_state:ok'));
  await play(wire, [
    ['TS.ADD a 1 1'],
    ['TS.ADD {b} 1 1'],
    ['KEYS *', inAnyOrder('a', '{b}', '{b}_MAX_1000')],
    ['TS.QUERYINDEX aggregation=MAX', ['{b}_MAX_1000']],
    ['CLUSTER DELSLOTS 0'],
  ]);
  for (const line of [
    'TS.QUERYINDEX l=v',
    'TS.QUERYLABELS LABELS',
    'TS.MGET FILTER l=v',
    'TS.MRANGE - + FILTER l=v',
  ])
    expect(await wire.run(line)).toEqual(error('needs every key'));
});
