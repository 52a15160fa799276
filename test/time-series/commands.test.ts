import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { startMayfly, until } from '../support/servers';
import { fill, infoOf, infoWith, pick, rows, scripts } from './support';

const LAST = '9223372036854775807';

scripts('samples', {
  'a series is made, described and altered': [
    [
      'TS.CREATE t RETENTION 50 CHUNK_SIZE 128 ENCODING uncompressed LABELS a 1 IGNORE 2',
      error("Couldn't parse IGNORE"),
    ],
    ['TS.CREATE t RETENTION 50 CHUNK_SIZE 128 ENCODING uncompressed IGNORE 2 0.5 LABELS a 1', 'OK'],
    ['TS.CREATE t', error('key already exists')],
    ['TYPE t', 'TSDB-TYPE'],
    ['SCAN 0 TYPE TSDB-TYPE', ['0', ['t']]],
    ['TS.GET t', []],
    ['TS.ALTER t DUPLICATE_POLICY max LABELS b 2', 'OK'],
    ['TS.ADD t 7 1', 7],
    [
      'TS.INFO t DEBUG',
      infoWith({
        totalSamples: 1,
        retentionTime: 50,
        chunkType: 'uncompressed',
        duplicatePolicy: 'max',
        labels: [['b', '2']],
        ignoreMaxValDiff: '0.5',
        Chunks: [
          ['startTimestamp', 7, 'endTimestamp', 7, 'samples', 1, 'size', 128, 'bytesPerSample', '128'],
        ],
      }),
    ],
    ['TS.ALTER t LABELS', 'OK'],
    ['TS.INFO t', infoWith({ labels: [] })],
  ],
  'a key may be spelled like an option': [
    ['TS.ADD labels 1 2', 1],
    ['TS.INFO labels', infoWith({ labels: [] })],
    ['TS.ADD count 1 2', 1],
    ['TS.RANGE count - +', rows('1 2')],
  ],
  'a command that fails makes no key': [
    ['TS.CREATE t CHUNK_SIZE 1152921504606846976', error('multiple of 8 in the range [48 .. 1048576]')],
    ['TS.CREATE t RETENTION -1', { error: "TSDB: Couldn't parse RETENTION" }],
    ['TS.ADD t 1 1 LABELS a (b)', error("Couldn't parse LABELS")],
    [`TS.ADD t 1 1 LABELS a ${'x'.repeat(2 ** 20)}`, error('LABELS may have at most')],
    ['TS.ADD t -1 1', error('nonnegative')],
    ['TS.INCRBY t x', error('invalid increase/decrease value')],
    ['TS.INCRBY t 1 TIMESTAMP', error('invalid timestamp')],
    ['TS.DECRBY t 1 TIMESTAMP -5', error('invalid timestamp')],
    ['TS.MADD t 1 1', [error('not a TSDB key')]],
    ['TS.DEL t - +', error('does not exist')],
    ['DBSIZE', 0],
  ],
  'values are read as JSON spells them': [
    ...['+1', '01', '.5', '-.5', '5.', '1e999', 'inf', '0x1', '""'].map((word) => [
      `TS.ADD t 1 ${word}`,
      error('invalid value'),
    ]),
    ['TS.CREATE t'],
    fill(
      't',
      '1 -0, 2 0.25, 3 1e3, 4 -NaN, 5 12.125, 6 1.0000001, 7 4503599627370500, 8 9007199254740992, 9 1e22',
    ),
    [
      'TS.RANGE t - +',
      rows(
        '1 -0, 2 2.5E-1, 3 1000, 4 NaN, 5 12.125, 6 1.0000001, 7 4.5035996273705E15, 8 9007199254740992, 9 1E22',
      ),
    ],
  ],
  'timestamps are exact to 63 bits': [
    ['TS.CREATE t'],
    fill('t', `0 1, 9007199254740993 2, 9007199254740994 3, ${LAST} 4, 5 5`),
    ['DEBUG RELOAD'],
    ['TS.REVRANGE t 1 +', rows(`${LAST} 4, 9007199254740994 3, 9007199254740993 2, 5 5`)],
    ['TS.RANGE t 9007199254740993 + AGGREGATION sum 3', rows('9007199254740993 5, 9223372036854775806 4')],
    [`TS.RANGE t - + AGGREGATION count ${LAST} BUCKETTIMESTAMP +`, rows(`${LAST} 4, ${LAST} 1`)],
  ],
  'duplicates follow the policy': [
    ['TS.ADD t 1 5', 1],
    ['TS.ADD t 1 6', error('BLOCK')],
    ...[
      ['FIRST', 9, '5'],
      ['SUM', 2, '7'],
      ['MIN', 3, '3'],
      ['MAX', 1, '3'],
      ['LAST', 8, '8'],
      ['LAST', 'nan', '8'],
    ].flatMap(([policy, value, kept]) => [
      [`TS.ADD t 1 ${value} ON_DUPLICATE ${policy}`, 1],
      ['TS.GET t', [1, kept]],
    ]),
    ['TS.ADD t 1 nan ON_DUPLICATE SUM', error('NaN')],
  ],
  'IGNORE drops what is near the last sample': [
    ['TS.CREATE t DUPLICATE_POLICY LAST IGNORE 10 1'],
    ['TS.MADD t 100 5 t 110 6 t 111 5 t 112 6.5 t 105 6.5 t 113 nan', [100, 100, 111, 112, 105, 113]],
    ['TS.INFO t', infoWith({ totalSamples: 5 })],
  ],
  'a counter goes on from its last value': [
    ['TS.INCRBY t 5 TIMESTAMP 10', 10],
    ['TS.DECRBY t 1.5 TIMESTAMP 10', 10],
    ['TS.INCRBY t inf TIMESTAMP 11', 11],
    ['TS.INCRBY t 1 TIMESTAMP 9', error('equal to or higher')],
    ['TS.RANGE t - +', rows('10 3.5, 11 Infinity')],
    ['TS.ADD t 12 nan'],
    ['TS.INCRBY t 1 TIMESTAMP 13', error('NaN')],
  ],
  'the retention hides old samples and refuses older ones': [
    ['TS.CREATE t RETENTION 10'],
    fill('t', '1 1, 10 2, 20 3'),
    ['TS.ADD t 9 1', error('older than retention')],
    ['TS.RANGE t - +', rows('10 2, 20 3')],
    ['TS.INFO t', infoWith({ totalSamples: 2, firstTimestamp: 10 })],
  ],
  'other types are left alone': [
    ['SET s x'],
    ['TS.ADD s 1 1', error('not a TSDB key')],
    ['TS.GET s', error('ERR WRONGTYPE')],
    ['TS.READ s -', error('WRONGTYPE')],
  ],
});

scripts('ranges', {
  'empty buckets are reported between samples, and for twa wherever its line goes': [
    ['TS.CREATE t'],
    fill('t', '0 0, 1 2, 41 42'),
    ['TS.RANGE t - + AGGREGATION last 20 EMPTY', rows('0 2, 20 2, 40 42')],
    ['TS.RANGE t 10 30 AGGREGATION sum 10 EMPTY', []],
    ['TS.RANGE t 10 30 AGGREGATION twa 10 EMPTY', rows('10 16, 20 26, 30 31')],
    ['TS.RANGE t 10 29 AGGREGATION sum,last 10 EMPTY', rows('10 0 2, 20 0 2')],
  ],
  'in reverse, first and last still go by time': [
    ['TS.CREATE t'],
    fill('t', '1 1, 2 2'),
    ['TS.REVRANGE t - + AGGREGATION first 10', rows('0 1')],
    ['TS.REVRANGE t - + AGGREGATION first,last 10', rows('0 1 2')],
  ],
  'averages and variances survive extreme values': [
    ['TS.CREATE t'],
    fill('t', '1 1.5e308, 2 1.5e308, 11 1000000000001, 12 1000000000003'),
    ['TS.RANGE t - + AGGREGATION avg,var.p 10', rows('0 1.5E308 0, 10 1000000000002 1')],
  ],
  'a flood of empty buckets is refused, unless COUNT stems it': [
    ['TS.CREATE t LABELS a b'],
    fill('t', `0 1, ${LAST} 1`),
    ['TS.RANGE t - + AGGREGATION sum 1 EMPTY', error('empty buckets')],
    ['TS.REVRANGE t 5 9223372036854775000 AGGREGATION twa 1 EMPTY', error('empty buckets')],
    ['TS.MREVRANGE - + AGGREGATION sum 1 EMPTY FILTER a=b GROUPBY a REDUCE sum', error('empty buckets')],
    ['TS.RANGE t - + COUNT 2 AGGREGATION count 1 EMPTY', rows('0 1, 1 0')],
    [`TS.NRANGE 65 ${'t '.repeat(65)} - +`, error('at most 64 times')],
  ],
  'several series stand side by side': [
    ['TS.CREATE a'],
    ['TS.CREATE b'],
    fill('a', '1 1, 3 3'),
    fill('b', '3 30, 12 40'),
    [
      'TS.NRANGE 2 a b - +',
      [
        [1, ['1', 'NaN']],
        [3, ['3', '30']],
        [12, ['NaN', '40']],
      ],
    ],
    [
      'TS.NREVRANGE 2 a b - + AGGREGATION first,count count 10 COUNT 2',
      [
        [10, ['NaN', 'NaN', '1']],
        [0, ['1', '2', '1']],
      ],
    ],
    ['TS.NRANGE 2 a b - + AGGREGATION sum 10', error('equal to numkeys')],
    ['TS.NRANGE 3 a b - +', error('wrong number')],
    ['TS.NRANGE 2 a c - +', error('does not exist')],
  ],
  'options are checked': [
    ['TS.CREATE t'],
    ...[
      ['x +', 'wrong fromTimestamp'],
      ['- + COUNT', 'COUNT argument is missing'],
      ['- + COUNT 0', 'Invalid COUNT'],
      ['- + AGGREGATION sum', "Couldn't parse AGGREGATION"],
      ['- + AGGREGATION sum, 1', 'Empty aggregation type'],
      ['- + AGGREGATION sum 0', 'greater than zero'],
      ['- + EMPTY AGGREGATION sum 1', 'EMPTY flag'],
      ['- + ALIGN 5', 'only be used with AGGREGATION'],
      ['- + ALIGN end AGGREGATION sum 1', 'explicit end'],
      ['- + FILTER_BY_VALUE 1 nan', "Couldn't parse MAX"],
      ['- + FILTER_BY_TS x', 'arguments are missing'],
    ].map(([words, text]) => [`TS.RANGE t ${words}`, error(text)]),
  ],
});

scripts(
  'settings',
  {
    'they are shown as Redis shows them': [
      ['CONFIG GET ts-compaction-policy', ['ts-compaction-policy', 'max:1M:1d;twa:1h:0d:30s']],
      ['CONFIG GET ts-ignore-max-val-diff', ['ts-ignore-max-val-diff', '0.000000']],
      ['CONFIG SET ts-compaction-policy max:0:1d', error('Invalid compaction policy')],
      ['CONFIG SET ts-chunk-size-bytes 50', error('multiple of 8')],
    ],
    'a series that a sample creates gets the compactions of the policy': [
      ['TS.CREATE plain'],
      ['TS.ADD t 1 5 LABELS a b'],
      ['TS.ADD t 60000 1'],
      ['TS.INFO plain', infoWith({ rules: [], retentionTime: 900000 })],
      [
        'TS.INFO t',
        infoWith({
          rules: [
            ['t_MAX_60000', 60000, 'MAX', 0],
            ['t_TWA_3600000_30000', 3600000, 'TWA', 30000],
          ],
        }),
      ],
      [
        'TS.INFO t_MAX_60000',
        infoWith({
          retentionTime: 86400000,
          chunkType: 'uncompressed',
          duplicatePolicy: null,
          labels: [
            ['a', 'b'],
            ['aggregation', 'MAX'],
            ['time_bucket', '60000'],
          ],
        }),
      ],
      ['TS.GET t_MAX_60000', [0, '5']],
      ['SET u_MAX_60000 taken'],
      ['TS.INCRBY u 1'],
      ['GET u_MAX_60000', 'taken'],
    ],
  },
  {
    settings: {
      'ts-compaction-policy': 'MAX:60s:24h;twa:1h:0:30s',
      'ts-encoding': 'UNCOMPRESSED',
      'ts-retention-policy': 900000,
    },
  },
);

test('`*` follows the clock, and the retention keeps a week of samples from piling up', async () => {
  const clock = new ManualClock(1_700_000_000_000);
  const wire = await (await startMayfly({}, { clock })).connect();
  await wire.run('TS.CREATE t RETENTION 3600000 CHUNK_SIZE 128');
  for (let step = 1; step <= 7 * 48; step++) {
    clock.set(1_700_000_000_000 + step * 1_800_000);
    expect(await wire.call('TS.ADD', 't', '*', Math.sqrt(step))).toBe(clock.now());
  }
  expect(await infoOf(wire, 't', 'totalSamples')).toBe(3);
  expect(await infoOf(wire, 't', 'memoryUsage')).toBeLessThan(1000);
});

test('each write has its event', async () => {
  const server = await startMayfly({ 'notify-keyspace-events': 'Kdg' });
  const [wire, listener] = [await server.connect(), await server.connect()];
  await listener.run('PSUBSCRIBE __keyspace*');
  const lines = [
    'TS.CREATE a',
    'TS.INCRBY b 1 TIMESTAMP 0',
    'TS.CREATERULE a b AGGREGATION sum 5',
    'TS.ADD a 6 1',
    'TS.ADD a 6 1',
  ];
  for (const line of [
    ...lines,
    'TS.MADD a 11 1',
    'TS.DELETERULE a b',
    'TS.ALTER a',
    'TS.DECRBY b 1',
    'TS.DEL a - +',
  ])
    await wire.run(line);
  const expected =
    'a create, b incrby, a createrule:src, b createrule:dest, a add, b add:dest, a add, a deleterule:src, b deleterule:dest, a alter, b decrby, a del';
  for (const [key, event] of expected.split(', ').map((it) => it.split(' ')))
    expect((await listener.next()).slice(2)).toEqual([`__keyspace@0__:${key}`, `ts.${event}`]);
});

test('TS.READ waits for enough samples, for its timeout or for the key to go', async () => {
  const clock = new ManualClock(0);
  const server = await startMayfly({}, { clock });
  const [wire, reader] = [await server.connect(), await server.connect()];
  const after = async (line, act) => {
    const reply = reader.run(line);
    await until(async () => (await wire.info('blocked_clients')) === '1');
    await act();
    return reply;
  };
  expect(await after('TS.READ t - BLOCK 0 1', () => wire.run('TS.ADD t 1 1'))).toEqual(rows('1 1'));
  expect(
    await after('TS.READ t $ BLOCK 0 2', () => play(wire, [['TS.ADD t 2 2'], ['TS.ADD t 3 3']])),
  ).toEqual(rows('2 2, 3 3'));
  expect(await after('TS.READ t + BLOCK 50 2', () => clock.set(60))).toEqual(rows('3 3'));
  await play(wire, [
    ['TS.READ t 2 MAX_COUNT 1', rows('2 2')],
    ['TS.READ none -', []],
    ['TS.READ t - BLOCK 0 2 MAX_COUNT 1', error('<= MAX_COUNT')],
    ['TS.READ t - BLOCK 0', error('wrong number')],
    [`EVAL "return redis.call('TS.READ', 't', '$', 'BLOCK', 0, 1)" 0`, error('not allowed')],
    ['TS.CREATE d'],
    ['TS.CREATERULE t d AGGREGATION sum 10'],
  ]);
  expect(await after('TS.READ d $ BLOCK 0 1', () => wire.run('TS.MADD t 4 4 t 10 0'))).toEqual(rows('0 4'));
  expect(await after('TS.READ t $ BLOCK 0 1', () => wire.run('DEL t'))).toEqual([]);
});

test('no jumble of words gets an internal error', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(1);
  const words = [
    ...`t d - + * $ 0 1 7 48 -1 ${LAST} 9007199254740992 nan inf 1e308 a=b a=( a!= = twa last,twa,countnan LAST UNCOMPRESSED`.split(
      ' ',
    ),
    ...'LABELS RETENTION CHUNK_SIZE IGNORE ON_DUPLICATE TIMESTAMP COUNT ALIGN AGGREGATION EMPTY BUCKETTIMESTAMP LATEST MAX_COUNT'.split(
      ' ',
    ),
    ...'FILTER_BY_TS FILTER_BY_VALUE FILTER GROUPBY REDUCE WITHLABELS SELECTED_LABELS EXCLUDEEMPTY VALUES DEBUG'.split(
      ' ',
    ),
    '',
  ];
  const range = `0 ${LAST} COUNT 9 ALIGN 7 AGGREGATION twa 9007199254740992 BUCKETTIMESTAMP + EMPTY`;
  const requests = [
    ...[
      'TS.CREATE t RETENTION 7 IGNORE 1 1 LABELS a b',
      'TS.ALTER t RETENTION 0 LABELS a b',
      'TS.ADD t 7 1 ON_DUPLICATE LAST',
    ],
    ...[
      'TS.MADD t 48 1 d 1 1',
      'TS.INCRBY d 1 TIMESTAMP 7',
      'TS.DEL t 1 7',
      'TS.CREATERULE t d AGGREGATION twa 7 1',
      'TS.DELETERULE t d',
    ],
    ...[
      'TS.GET d LATEST',
      'TS.INFO t DEBUG',
      'TS.READ t $ MAX_COUNT 1',
      'TS.MGET SELECTED_LABELS a FILTER a=b',
      'TS.QUERYLABELS VALUES a FILTER a=b',
    ],
    ...[
      `TS.RANGE t ${range}`,
      `TS.NREVRANGE 1 t ${range}`,
      `TS.MREVRANGE ${range} FILTER a=b GROUPBY a REDUCE sum`,
    ],
  ];
  const spoiled = Array.from({ length: 3000 }, () => {
    const request = pick(random, requests).split(' ');
    for (let left = random.below(3); left > 0; left--)
      request.splice(
        1 + random.below(request.length),
        random.below(3),
        ...(random.below(4) ? [pick(random, words)] : []),
      );
    return request;
  });
  const replies = await wire.pipeline(spoiled);
  expect(spoiled.filter((_, i) => replies[i].error?.includes('internal'))).toEqual([]);
  expect(replies.filter((reply) => !reply.error).length).toBeGreaterThan(600);
});
