import { expect, test } from 'vitest';
import { Slice } from '../../src/base/bytes/slice';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { ModuleWriter, writeModuleType } from '../../src/store/rdb/module-records';
import { RdbWriter } from '../../src/store/rdb/writer';
import { seal } from '../persistence/encodings';
import { range, runAll, untilRewritten } from '../persistence/support';
import { follow, inStep, node } from '../replication/support';
import { error, play } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { startMayfly, temporaryFolder, until } from '../support/servers';
import { anyWrite, infoWith, rows } from './support';

const MODULE_RECORD = 7;
const double = (value) => ({ double: value });
const padded = (hex, size) => Buffer.concat([Buffer.from(hex, 'hex')], size);
const bitsOf = (value) => new BigUint64Array(new Float64Array([value]).buffer)[0];

/** Fields are unsigned numbers, strings and `double`s. */
function record(version, fields) {
  const out = new RdbWriter(false);
  out.byte(MODULE_RECORD);
  writeModuleType(out, { name: 'TSDB-TYPE', version });
  const values = new ModuleWriter(out);
  for (const field of fields) {
    if (typeof field === 'string' || Buffer.isBuffer(field)) values.string(Slice.of(field));
    else if (typeof field === 'object') values.double(field.double);
    else values.unsigned(field);
  }
  values.end();
  return Buffer.concat(out.take());
}

// The samples are 1000 2, 1010 2 and 1020 3. From the lowest bit: 1 0 and the step's change of 10 in five bits; 0 for
// the same value; 0 for the same step; 1 1, 12 leading zeros in five bits, a width of 1 in six, and that one bit.
const BITS = 0b1_000000_01100_11_0_0_01010_01;
const COMPRESSED = [
  48,
  3,
  23,
  bitsOf(2),
  1000,
  1020,
  10,
  bitsOf(3),
  12,
  51,
  padded(Buffer.from(new Uint32Array([BITS]).buffer).toString('hex'), 48),
];
const UNCOMPRESSED = [
  1,
  2,
  48,
  padded('0100000000000000000000000000f03f' + '02000000000000000000000000000040', 48),
];
const newest = (flags, rules, ...chunks) => [
  ...['t', 0, 48, flags, 1020, double(3), 3, 1, 0, 0, double(0), 1, 'a', 'b'],
  ...[rules.length, ...rules.flat(), chunks.length, ...chunks.flat()],
];
const TWA = ['d', 100, 0, 13, 1000, 1, double(45), 1020, double(3), 1000, 1100, 1000, 1020, 1, 3, 0];
const restoring = (version, fields, key = 't') => [
  'RESTORE',
  key,
  0,
  seal(record(version, fields), 11),
  'REPLACE',
];

test("a series has Redis's record, bit for bit", async () => {
  const wire = await (await startMayfly({ rdbcompression: 'no' })).connect();
  await play(wire, [['TS.CREATE t CHUNK_SIZE 48 LABELS a b'], ['TS.MADD t 1000 2 t 1010 2 t 1020 3']]);
  expect(await wire.run('DUMP t')).toBe(seal(record(9, newest(2, [], COMPRESSED)), 13).toString('latin1'));
});

test('every older version of the record is read', async () => {
  const wire = await (await startMayfly()).connect();
  const listed = [2, 1, double(1), 2, double(2)];
  const sum = (version) => [
    'd',
    10,
    ...(version >= 6 ? [0] : []),
    3,
    0,
    double(3),
    ...(version >= 3 && version < 7 ? [0] : []),
  ];
  const max = (version) => [
    'e',
    10,
    ...(version >= 6 ? [0] : []),
    2,
    0,
    double(2),
    double(1),
    ...(version < 6 ? ['\0'] : []),
  ];
  const avg = (version) => [
    'f',
    10,
    ...(version >= 6 ? [0] : []),
    4,
    0,
    double(3),
    double(2),
    ...(version >= 4 ? [0] : []),
  ];
  const head = (version, key, source) => [
    ...[key, 0, version < 2 ? 3 : 48, ...(version >= 1 ? [1] : [])],
    ...(version >= 2 ? [2, double(2), 2, ...(version >= 3 ? [2] : []), ...(source ? [1, source] : [0])] : []),
    ...(version >= 8 ? [0, double(0)] : []),
    ...[1, 'a', 'b'],
  ];
  for (let version = 0; version <= 8; version++) {
    const rules = [3, ...[sum, max, avg].flatMap((rule) => rule(version))];
    await runAll(wire, [
      restoring(version, [...head(version, 't'), ...rules, ...(version < 2 ? listed : [1, ...UNCOMPRESSED])]),
    ]);
    await play(wire, [
      ['TS.MRANGE - + FILTER a=b', expect.arrayContaining([['t', [], rows('1 1, 2 2')]])],
      [
        'TS.INFO t',
        infoWith({ chunkSize: 48, chunkType: 'uncompressed', duplicatePolicy: version >= 3 ? 'last' : null }),
      ],
    ]);
    if (version < 2) continue;
    await runAll(
      wire,
      [...'def'].map((key) => restoring(version, [...head(version, key, 't'), 0, 0], key)),
    );
    await play(wire, [['TS.ADD t 10 0'], ['TS.NRANGE 3 d e f - +', [[0, ['3', '2', '1.5']]]]]);
  }
});

test.each([
  ['a newer version', 10, newest(2, [], COMPRESSED)],
  ['more samples than bits', 9, newest(2, [], COMPRESSED.with(1, 2n ** 60n))],
  ['more bits than bytes', 9, newest(2, [], COMPRESSED.with(2, 999))],
  ['a size that is not its own', 9, newest(2, [], COMPRESSED.with(0, 2n ** 40n))],
  ['chunks that overlap', 9, newest(1, [], UNCOMPRESSED, UNCOMPRESSED)],
  ['two rules for one key', 9, newest(2, [TWA, TWA], COMPRESSED)],
  ['a rule for itself', 9, newest(2, [TWA.with(0, 't')], COMPRESSED)],
  ['buckets of no length', 9, newest(2, [TWA.with(1, 0)], COMPRESSED)],
])('a payload with %s is refused', async (_, version, fields) => {
  const wire = await (await startMayfly()).connect();
  expect(await wire.call(...restoring(version, fields))).toEqual(error('Bad data format'));
});

test('a damaged payload is an error or a sound series, and leaks no memory', async () => {
  const server = await startMayfly({ rdbcompression: 'no' });
  const wire = await server.connect();
  const random = new Random(1);
  const expectNoLeak = await watchForLeaks(server, wire);
  await runAll(
    wire,
    range(30, (i) => ['TS.ADD', 't', i ** 7, Math.sqrt(i % 5), 'CHUNK_SIZE', 128]),
  );
  const bodies = [
    Buffer.from((await wire.run('DUMP t')).slice(0, -10), 'latin1'),
    record(9, newest(2, [TWA], COMPRESSED)),
    record(9, newest(1, [], UNCOMPRESSED)),
  ];
  const outcomes = new Set();
  for (let round = 0; round < 450; round++) {
    const copy = Buffer.from(bodies[round % bodies.length]);
    for (let left = 1 + random.below(2); left > 0; left--)
      copy[10 + random.below(copy.length - 10)] ^= 1 + random.below(255);
    const [reply, ...uses] = await wire.pipeline([
      ['RESTORE', 't', 0, seal(copy, 11), 'REPLACE'],
      ['TS.ADD', 't', '9223372036854775807', 1, 'ON_DUPLICATE', 'LAST'],
      ['TS.DEL', 't', 1010, 1010],
      ['TS.RANGE', 't', '-', '+'],
      ['TS.REVRANGE', 't', '-', '+'],
      ['DEBUG', 'RELOAD'],
      ['DEL', 't'],
    ]);
    outcomes.add(reply.error ?? reply);
    expect(uses.filter((it) => it.error)).toEqual([]);
    expect(uses[3].reverse()).toEqual(uses[2]);
  }
  expect(outcomes).toEqual(new Set(['OK', 'ERR Bad data format']));
  expectNoLeak();
});

const SETTINGS = {
  'ts-compaction-policy': 'max:20m:0',
  'ts-duplicate-policy': 'last',
  'ts-chunk-size-bytes': 64,
};
const STATE = [
  ['DEBUG', 'DIGEST'],
  ['TS.MRANGE', '-', '+', 'LATEST', 'FILTER', 'any=x'],
];

test('replicas and the log, with other settings, end with the same series', async () => {
  const files = { dir: temporaryFolder(), appendonly: 'yes' };
  const primary = await node(startMayfly, { ...SETTINGS, ...files, 'repl-diskless-sync-delay': 0 });
  const replica = await node(startMayfly);
  const random = new Random(2);
  const write = (count) => primary.wire.pipeline(range(count, () => anyWrite(random)));
  await replica.wire.run('TS.CREATE stale LABELS any x');
  await write(100);
  await Promise.all([follow(replica, primary), primary.wire.run('BGREWRITEAOF'), write(100)]);
  await untilRewritten(primary.wire);
  await play(primary.wire, [
    ['TS.ADD now * 1'],
    ['TS.MADD now * 2'],
    ['TS.INCRBY now 1'],
    ['TS.DECRBY new 1 TIMESTAMP *'],
  ]);
  for (let round = 0; round < 25; round++) {
    await write(40);
    await inStep(primary, replica);
    expect(await replica.wire.pipeline(STATE)).toEqual(await primary.wire.pipeline(STATE));
  }
  expect(await replica.wire.info('unexpected_error_replies')).toBe('0');
  const expected = await primary.wire.pipeline(STATE);
  await primary.server.close();
  expect(await (await node(startMayfly, files)).wire.pipeline(STATE)).toEqual(expected);
});

test('a write that runs out of memory at any point changes nothing', async () => {
  const server = await startMayfly(SETTINGS);
  const wire = await server.connect();
  const { memory } = server.engine.keyspace.storage;
  const expectNoLeak = await watchForLeaks(server, wire);
  const random = new Random(3);
  const allocate = memory.allocate.bind(memory);
  let failures = 0;
  for (let round = 0; round < 200; round++) {
    const words = anyWrite(random);
    // TS.MADD answers for each sample by itself.
    const isWhole = words[0].startsWith('TS.') && words[0] !== 'TS.MADD';
    const before = await wire.pipeline(STATE);
    for (let allowed = isWhole ? 0 : Infinity; ; allowed++) {
      let left = allowed;
      memory.allocate = (bytes) => {
        if (left-- <= 0) throw OUT_OF_MEMORY;
        return allocate(bytes);
      };
      const reply = await wire.call(...words);
      memory.allocate = allocate;
      if (!reply.error?.startsWith('OOM')) break;
      failures++;
      expect(await wire.pipeline(STATE), words.join(' ')).toEqual(before);
    }
  }
  expect(failures).toBeGreaterThan(150);
  await wire.call('DEL', ...(await wire.run('KEYS [a-d]*')));
  // The table of keys keeps the size that it has grown to.
  await wire.run('DEBUG RELOAD');
  expectNoLeak();
});

test('a large series is saved as it was when the snapshot began', async () => {
  const dir = temporaryFolder();
  const wire = await (await startMayfly({ dir })).connect();
  await runAll(wire, [
    ['TS.CREATE', 't', 'UNCOMPRESSED'],
    ...range(70, (i) => ['TS.MADD', ...range(1000, (j) => ['t', i * 1000 + j, j]).flat()]),
  ]);
  const [digest] = await wire.pipeline([
    ['DEBUG', 'DIGEST'],
    ['BGSAVE'],
    ['TS.DEL', 't', 69_888, '+'],
    ['TS.INCRBY', 't', 1, 'TIMESTAMP', 69_887],
    ['TS.DEL', 't', 5, 9000],
  ]);
  await until(async () => (await wire.info('rdb_bgsave_in_progress')) === '0');
  expect(await (await node(startMayfly, { dir })).wire.run('DEBUG DIGEST')).toBe(digest);
});

test('a series that is restored after each write keeps the same chunks as one that never is', async () => {
  const wire = await (await startMayfly()).connect();
  const random = new Random(4);
  const restore = "return redis.call('RESTORE', 'b', 0, redis.call('DUMP', 'b'), 'REPLACE')";
  const writes = range(600, (i) => [
    (i >> 2) * 3 - (random.below(3) ? 0 : random.below((i >> 2) + 1)),
    random.fraction(),
  ]);
  await runAll(wire, [
    ...['a', 'b'].map((key) => ['TS.CREATE', key, 'CHUNK_SIZE', 48, 'DUPLICATE_POLICY', 'LAST']),
    ...writes.flatMap((sample) => [
      ['TS.MADD', 'a', ...sample, 'b', ...sample],
      ['EVAL', restore, 0],
    ]),
  ]);
  const [a, b] = await wire.run('DEBUG DIGEST-VALUE a b');
  expect(b).toBe(a);
});
