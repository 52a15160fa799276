import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { restoreSnapshot, takeSnapshot } from '../../src/embed/data';
import { search } from '../../src/features/search';
import { RdbError } from '../../src/store/rdb/format';
import { bytes, fileOf, moduleId, sized } from '../persistence/encodings';
import { recordingLog, untilRewritten } from '../persistence/support';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { play } from '../support/cases';
import { hasRedis, startMayfly, temporaryFolder, until } from '../support/servers';
import { encode } from '../support/wire';
import { blob, fieldsOf, finds } from './support';

const MODULE_AUX = 247;
const LONG_NUMBER = 0x81;

function frameOf(value) {
  if (typeof value === 'string') return bytes(5, sized(value));
  if (Array.isArray(value)) return bytes(4, Buffer.from(Float64Array.from(value).buffer));
  if (value >= 0 && value < 64) return bytes(2, value);
  if (value >= 0 && value < 2 ** 14) return bytes(2, 0x40 | (value >> 8), value & 0xff);
  const long = Buffer.alloc(8);
  long.writeBigInt64BE(BigInt(value));
  return value > 0 ? bytes(2, 0x80, long.subarray(4)) : bytes(2, LONG_NUMBER, long);
}

/** A double is in brackets. */
const recordOf = (version, ...values) =>
  bytes(MODULE_AUX, moduleId('ft_index0', version), ...[1, ...values].map(frameOf), 0);

/** One index with a text, a tag and a graph, whose last numbers differ between versions. */
const indexWith = (...graph) => [
  ...[1, 'i\0', 0x8c15b, 3],
  ...['t\0', 1, 'title\0', 1, 0x1, 0, 0, [2]],
  ...['g\0', 0, 8, 0x200, -1, 7, ';'],
  ...['v\0', 0, 16, 0, -1, 8, 2, 1, 0, 0, 2, 2, 0, ...graph],
  ...['HASH\0', 1, 'k\0', 0, 0, 0, 0, [0.5], 9, 0],
  ...[1, 'der', 1, 'auto\0', 1, 's\0', -1000, 1, 'shop\0'],
];
const VERSION_24 = recordOf(24, ...indexWith(1024, 8, 200, 10));

const DEFINING = [
  [
    'FT.CREATE i PREFIX 1 k LANGUAGE german SCORE 0.5 STOPWORDS 1 der SCHEMA title AS t TEXT WEIGHT 2 SORTABLE ' +
      'g TAG SEPARATOR ; CASESENSITIVE INDEXMISSING',
  ],
  ['FT.ALTER i SCHEMA ADD v VECTOR HNSW 8 TYPE FLOAT32 DIM 2 DISTANCE_METRIC COSINE M 8'],
  ['FT.SYNUPDATE i s auto'],
  ['FT.ALIASADD shop i'],
];

const rdbOf = ({ server }) => takeSnapshot(server).rdb;
const definitionsIn = (rdb) =>
  rdb.subarray(rdb.indexOf(moduleId('ft_index0', 24)) - 1).subarray(0, VERSION_24.length);

test("definitions are written in Redis's encoding 24", async () => {
  const server = await node(startMayfly);
  await play(server.wire, DEFINING);
  expect(definitionsIn(rdbOf(server))).toEqual(VERSION_24);
});

test.each([
  [24, VERSION_24],
  [25, recordOf(25, ...indexWith(8, 200, 10, [0.01]))],
  [26, recordOf(26, ...indexWith(8, 200, 10, [0.01]))],
  [27, recordOf(27, ...indexWith(8, 200, 10, [0.01], 1))],
])('encoding %i is read', async (_, record) => {
  const server = await node(startMayfly);
  await restoreSnapshot(server.server, fileOf('REDIS0012', record));
  await play(server.wire, [['HSET k1 title Katzen'], ['FT.SEARCH shop katze NOCONTENT', [1, 'k1']]]);
  expect(definitionsIn(rdbOf(server))).toEqual(VERSION_24);
});

test('a blank record does not load the module, and one of an unknown encoding changes nothing', async () => {
  const { server, wire } = await node(startMayfly);
  await restoreSnapshot(server, fileOf('REDIS0012', recordOf(99, 0)));
  expect(server.modules.stateOf(search).loaded).toBeUndefined();
  await play(wire, [['FT.CREATE j SCHEMA t TEXT'], ['SET k v']]);
  await expect(restoreSnapshot(server, fileOf('REDIS0012', recordOf(28, 1)))).rejects.toThrow(
    'reads 24 to 27',
  );
  await play(wire, [
    ['FT._LIST', ['j']],
    ['GET k', 'v'],
  ]);
});

test('every option comes back from a snapshot', async () => {
  const { server, wire } = await node(startMayfly);
  const described = () =>
    Promise.all(
      ['i', 'j'].map(async (name) => {
        const { index_options, index_definition, attributes, stopwords_list } = fieldsOf(
          await wire.call('FT.INFO', name),
        );
        return { index_options, index_definition, attributes, stopwords_list };
      }),
    );
  await play(wire, [
    [
      'FT.CREATE i ON JSON FILTER @n>0 LANGUAGE_FIELD $.l SCORE_FIELD $.s PAYLOAD_FIELD $.p MAXTEXTFIELDS NOOFFSETS ' +
        'NOFREQS TEMPORARY 900 STOPWORDS 0 INDEXALL ENABLE SCHEMA $.n AS n NUMERIC SORTABLE NOINDEX $.g AS g TAG ' +
        '$.v[*] AS v VECTOR FLAT 6 TYPE BFLOAT16 DIM 3 DISTANCE_METRIC IP INDEXMISSING',
    ],
    [
      'FT.CREATE j NOFIELDS SCHEMA u TEXT NOINDEX t TEXT NOSTEM PHONETIC dm:fr WITHSUFFIXTRIE INDEXEMPTY s GEOSHAPE f GEOSHAPE FLAT p GEO',
    ],
  ]);
  const before = await described();
  await restoreSnapshot(server, takeSnapshot(server));
  expect(await described()).toEqual(before);
});

test('a damaged record is refused, or gives indexes that work', async () => {
  const { server, wire } = await node(startMayfly);
  const random = new Random(1);
  const spoilers = [0, 1, 2, 3, 63, 2 ** 20, -1, '', 'x\0', [NaN]];
  const outcomes = new Set();
  for (let round = 0; round < 400; round++) {
    const values = indexWith(1024, 8, 200, 10);
    values[random.below(values.length)] = spoilers[random.below(spoilers.length)];
    const record = recordOf(24, ...values);
    if (round % 4 === 0) record[11 + random.below(record.length - 11)] = random.below(256);
    const failure = await restoreSnapshot(server, fileOf('REDIS0012', record)).catch((error) => error);
    outcomes.add(failure?.constructor);
    if (failure) continue;
    await wire.run(`HSET k1 title Katzen g a;b v ${blob(1, round)}`);
    for (const name of await wire.call('FT._LIST'))
      expect((await wire.call('FT.SEARCH', name, '*', 'NOCONTENT'))[0]).toBeLessThan(2);
  }
  expect(outcomes).toEqual(new Set([undefined, RdbError]));
});

const WRITING = [
  ['HSET k1 title Auto n 1'],
  ...DEFINING,
  ['FT.ALTER i SCHEMA ADD n NUMERIC'],
  ['FT.CREATE gone PREFIX 1 x SCHEMA t TEXT'],
  ['HSET x1 t reed'],
  ['FT.DROPINDEX gone DD'],
  ['FT.SYNUPDATE i s wagen'],
];
const READING = [
  ['FT._LIST', ['i']],
  ['KEYS *', ['k1']],
  ['FT.SEARCH shop wagen NOCONTENT', [1, 'k1']],
];

test.each([
  ['as it is', false, {}],
  ['after a rewrite', true, {}],
  ['before a cluster is up', false, { 'cluster-enabled': 'yes', 'cluster-single-node': 'yes' }],
])('indexes come back from the log, %s', async (_, isRewritten, mode) => {
  const settings = { appendonly: 'yes', dir: temporaryFolder(), ...mode };
  const first = await node(startMayfly, settings);
  await play(first.wire, WRITING);
  if (isRewritten) await first.wire.call('BGREWRITEAOF').then(() => untilRewritten(first.wire));
  await first.server.close();
  await play((await node(startMayfly, settings)).wire, READING);
});

test("the commands in a Redis's log are replayed", async () => {
  const dir = temporaryFolder();
  const log = [
    ['_FT._CREATEIFNX', 'i', 'SCHEMA', 't', 'TEXT'],
    ['_FT._CREATEIFNX', 'i', 'SCHEMA', 'other', 'TEXT'],
    ['_FT._CREATEIFNX', 'j', 'SCHEMA', 't', 'TEXT'],
    ['_FT._ALTERIFNX', 'i', 'SCHEMA', 'ADD', 'n', 'NUMERIC'],
    ['_FT._ALIASADDIFNX', 'old', 'i'],
    ['_FT.ALIASUPDATE', 'shop', 'i'],
    ['_FT._ALIASDELIFX', 'old'],
    ['_FT.SYNUPDATE', 'i', 's', 'auto', 'wagen'],
    ['_FT.DICTADD', 'd', 'one', 'two'],
    ['_FT.DICTDEL', 'd', 'one'],
    ['HSET', 'a', 't', 'auto'],
    ['_FT._DROPINDEXIFX', 'j', '_FORCEKEEPDOCS'],
  ];
  writeFileSync(join(dir, 'appendonly.aof'), Buffer.concat(log.map(encode)));
  const { wire } = await node(startMayfly, { appendonly: 'yes', dir });
  await play(wire, [
    ['FT._LIST', ['i']],
    ['FT.ALIASLIST i', ['shop']],
    ['FT.DICTDUMP d', ['two']],
    finds('wagen', 'a'),
  ]);
});

test('replicas get indexes from the stream and from a full sync, in place of their own', async () => {
  const [primary, early, late] = [await node(startMayfly), await node(startMayfly), await node(startMayfly)];
  await follow(early, primary);
  await play(primary.wire, WRITING);
  await late.wire.run('FT.CREATE own SCHEMA t TEXT');
  await follow(late, primary);
  await inStep(primary, early, late);
  for (const { wire } of [early, late]) await play(wire, READING);
});

test.skipIf(!hasRedis)('a Redis without the module is turned away, and the log says why', async () => {
  const log = recordingLog();
  const [primary, redis] = [await node(startMayfly, {}, { log }), await node(startPromptRedis)];
  await primary.wire.run('FT.CREATE i SCHEMA t TEXT');
  await redis.wire.call('REPLICAOF', '127.0.0.1', primary.port);
  await until(() =>
    log.lines.some((line) => /a search index, which needs Redis with the module search/.test(line)),
  );
  expect(await redis.wire.info('master_link_status')).toBe('down');
});
