// The versions of the format: which one is written, and what is made of the records of newer servers.

import { describe, expect, test } from 'vitest';
import { LiveSnapshot } from '../../src/store/rdb/live-snapshot';
import { ModuleReader, ModuleWriter } from '../../src/store/rdb/module-records';
import { RdbReader } from '../../src/store/rdb/reader';
import { audiencesFor, Format } from '../../src/store/rdb/versions';
import { RdbWriter } from '../../src/store/rdb/writer';
import { error, play } from '../support/cases';
import { onBoth, startMayfly } from '../support/servers';
import {
  bytes,
  fileOf,
  keyMetadata,
  listpack,
  moduleId,
  seal,
  sized,
  TEMPLATE_PAYLOADS,
  TEMPLATE_RECORDS,
} from './encodings';
import { range, recordingLog, runAll, YEAR_2100_MS } from './support';

const STRING = bytes(0, sized('k'), sized('v'));
const TIMED_HASH = ['HSETEX', 'timed', 'PXAT', YEAR_2100_MS, 'FIELDS', 1, 'f', 'v'];

async function startFrom(file, environment) {
  const server = await startMayfly({}, environment);
  const { loading } = server.server.persistence;
  loading.install(loading.readNow(file));
  return server.connect();
}

const signatureOf = ({ server }) => server.persistence.snapshots.toBuffer().toString('latin1', 0, 9);

describe('The version that is written', () => {
  test.each([
    ['redis', 'REDIS0012', 12],
    ['valkey', 'VALKEY080', 80],
  ])('is the oldest that holds the data, in the dialect %s', async (dialect, signature, version) => {
    const server = await startMayfly({ 'rdb-dialect': dialect });
    const wire = await server.connect();
    const payloadVersion = async (key) => (await wire.call('DUMP', key)).at(-10).charCodeAt(0);
    await runAll(wire, [['SET', 'k', 'v', 'EX', 1000], TIMED_HASH]);
    expect([signatureOf(server), await payloadVersion('k'), await payloadVersion('timed')]).toEqual([
      signature,
      11,
      version,
    ]);
    await play(wire, [
      ['DEBUG RELOAD'],
      ['HPEXPIRETIME timed FIELDS 1 f', [YEAR_2100_MS]],
      ['HPERSIST timed FIELDS 1 f'],
    ]);
    expect([signatureOf(server), await payloadVersion('timed')]).toEqual(['REDIS0011', 11]);
  });

  test.each([
    ['XADD k IDMP producer 1 * f v', 'REDIS0013'],
    ['ARSET k 0 v', 'REDIS0014'],
    ['SADDEX k EX 1000 MEMBERS 1 m', 'REDIS0017'],
  ])('after %j is %s, also once that is loaded, and 11 once it is gone', async (line, signature) => {
    const [server, other] = [await startMayfly(), await startMayfly()];
    const wire = await server.connect();
    await play(wire, [['SELECT 3'], [line]]);
    const { loading } = other.server.persistence;
    loading.install(loading.readNow(server.server.persistence.snapshots.toBuffer()));
    expect([server, other].map(signatureOf)).toEqual([signature, signature]);
    await wire.run('DEL k');
    expect(signatureOf(server)).toBe('REDIS0011');
  });

  test('counts a protection from eviction in a snapshot, and not in a payload, which lacks it', async () => {
    const server = await startMayfly();
    const replies = await (await server.connect()).pipeline([
      ['SET', 'k', 'v'],
      ['BLESS', 'SET', 'k', 'NO-EVICT'],
      ['DUMP', 'k'],
    ]);
    expect([signatureOf(server), replies[2].at(-10)]).toEqual(['REDIS0017', '\x0b']);
  });

  const BARE = { aux: {}, libraries: [], compresses: true, checksums: true, keepsUse: false };
  const COMMON_ONLY = { newest: Format.Common, isMayfly: false };

  async function takeAround(before, meanwhile, audiences) {
    const server = await startMayfly();
    const wire = await server.connect();
    await runAll(wire, [...range(500, (i) => ['SET', i, i]), ...before]);
    const snapshot = new LiveSnapshot(server.engine.keyspace, { ...BARE, audiences });
    await runAll(wire, meanwhile);
    while (!snapshot.isScanned) snapshot.step();
    const chunks = [];
    for (let chunk = snapshot.nextChunk(); chunk; chunk = snapshot.nextChunk()) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  test('is that of the moment at which a snapshot began', async () => {
    const withDeadline = await takeAround([TIMED_HASH], [['DEL', 'timed']], audiencesFor('valkey'));
    const without = await takeAround([], [TIMED_HASH], [COMMON_ONLY]);
    expect([withDeadline, without].map((file) => file.toString('latin1', 0, 9))).toEqual([
      'VALKEY080',
      'REDIS0011',
    ]);
    await play(await startFrom(withDeadline), [['HPEXPIRETIME timed FIELDS 1 f', [YEAR_2100_MS]]]);
  });

  test('is for the next audience if the first cannot read a value, with what was written meanwhile', async () => {
    const file = await takeAround(
      [TIMED_HASH],
      [['SET', 7, 'later']],
      [COMMON_ONLY, ...audiencesFor('redis')],
    );
    await play(await startFrom(file), [
      ['GET 7', '7'],
      ['DBSIZE', 501],
    ]);
  });

  test.each([[[]], [[['DEL', 'timed']]]])(
    'is none if no audience can read a value (then: %j)',
    async (meanwhile) => {
      await expect(takeAround([TIMED_HASH], meanwhile, [COMMON_ONLY])).rejects.toThrow(
        'the key "timed" is a hash with field deadlines, which needs Redis 7.4 or Valkey 9.0',
      );
    },
  );
});

test.each([...range(5, (i) => `REDIS00${13 + i}`), 'VALKEY080', 'VALKEY081'])(
  'a file that starts with %s loads',
  async (signature) => {
    await play(await startFrom(fileOf(signature, STRING)), [['GET k', 'v']]);
  },
);

test('hashes that share a template load as plain ones', async () => {
  const wire = await startFrom(fileOf('REDIS0015', TEMPLATE_RECORDS));
  await runAll(
    wire,
    TEMPLATE_PAYLOADS.map((body, i) => ['RESTORE', i, 0, seal(body, 15)]),
  );
  for (const key of ['packed', 'plain', 0, 1, 2, 3])
    expect(await wire.call('HGETALL', key)).toEqual(['a', '1', 'b', 'two']);
  for (const body of [
    bytes(29, 0, listpack('a', 'b'), listpack(0, 1)),
    bytes(29, 0, listpack('a'), listpack(0, 1, 2)),
    bytes(29, 0, listpack('a', 'a'), listpack(0, 1, 2)),
    bytes(31, 1, 0),
    bytes(32, 5, 0xc0, 1, 0xc0, 2),
  ]) {
    expect(await wire.call('RESTORE', 'bad', 0, seal(body, 15))).toEqual(error('Bad data format'));
  }
});

test('the records of modules that were not used are passed over', async () => {
  const record = (name, when, ...values) => bytes(247, moduleId(name), 2, when, ...values, 0);
  const file = fileOf(
    'REDIS0012',
    record('scdtype00', 1),
    record('ft_index0', 1, 2, 0),
    STRING,
    record('scdtype00', 2, 2, 0),
  );
  await play(await startFrom(file), [['GET k', 'v']]);
});

test('key metadata that may be ignored is left out, with a log line', async () => {
  const log = recordingLog();
  await play(await startFrom(fileOf('REDIS0013', keyMetadata('tag1', true), STRING), { log }), [
    ['GET k', 'v'],
  ]);
  expect(log.lines).toContainEqual(expect.stringContaining("class 'tag1'"));
});

onBoth('RESTORE', (start) => {
  test('takes a payload without a checksum, and one with metadata only if that may be ignored', async () => {
    const wire = await (await start()).connect();
    const value = bytes(0, sized('v'));
    expect(
      await wire.pipeline([
        ['RESTORE', 'a', 0, bytes(value, 13, 0, Buffer.alloc(8))],
        ['RESTORE', 'b', 0, seal(bytes(keyMetadata('tag1', true), value), 13)],
        ['RESTORE', 'c', 0, seal(bytes(keyMetadata('tag1', false), value), 13)],
        ['MGET', 'a', 'b', 'c'],
      ]),
    ).toEqual(['OK', 'OK', error('Bad data format'), ['v', 'v', null]]);
  });
});

test.each([
  ['the key "k" is a path hash', fileOf('VALKEY081', 23, sized('k'), 0)],
  [
    'the key "k" is of the object type 25',
    fileOf('VALKEY081', 25, sized('k'), Buffer.alloc(8), listpack('a', 'b', 0)),
  ],
  ['slots were being imported', fileOf('VALKEY080', 243, sized('job'), 0)],
  ['the key "k" is a GCRA rate limiter', fileOf('REDIS0017', 36, sized('k'), 0)],
  [
    'the key "k" is of the module type \'unheard-1\'',
    fileOf('REDIS0013', 7, sized('k'), moduleId('unheard-1'), 0),
  ],
  ["data of the module type 'unheard-1'", fileOf('REDIS0013', 247, moduleId('unheard-1'), 2, 1, 2, 1, 0)],
  ["metadata of the class 'tag1'", fileOf('REDIS0013', keyMetadata('tag1', false), STRING)],
  ['a template that is missing', fileOf('REDIS0015', 32, sized('k'), 5, sized('v'))],
  ['RDB version is 82', fileOf('VALKEY082')],
  ['RDB version is 80', fileOf('REDIS0080')],
])('a load stops, and says: %s', async (message, file) => {
  await expect(startFrom(file)).rejects.toThrow(message);
});

test("a module record's values are read as they were written, and only as that", () => {
  const out = new RdbWriter(true);
  const writer = new ModuleWriter(out);
  writer.signed(-5);
  writer.unsigned(2n ** 64n - 1n);
  writer.float(1.5);
  writer.double(0.1);
  writer.end();
  const reader = new ModuleReader(new RdbReader(Buffer.concat(out.take())), {
    name: 'unheard-1',
    version: 0,
  });
  expect([reader.signed(), reader.unsigned(), reader.float(), reader.double()]).toEqual([
    -5,
    2n ** 64n - 1n,
    1.5,
    0.1,
  ]);
  expect(() => reader.string()).toThrow("'unheard-1' has an unknown layout");
});
