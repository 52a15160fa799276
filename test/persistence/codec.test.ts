import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Block } from '../../src/base/bytes/block';
import { Slice } from '../../src/base/bytes/slice';
import { Random } from '../../src/base/random';
import { Crc64 } from '../../src/store/rdb/crc64';
import { RdbError } from '../../src/store/rdb/format';
import { Compressor, decompress } from '../../src/store/rdb/lzf';
import { error } from '../support/cases';
import { onBoth, startMayfly } from '../support/servers';
import {
  bytes,
  fileOf,
  keyMetadata,
  le32,
  listpack,
  moduleId,
  seal,
  sized,
  TEMPLATE_PAYLOADS,
  TEMPLATE_RECORDS,
} from './encodings';
import { contentsOf, everyKindOfValue, range, runAll, YEAR_2100_MS } from './support';

const FUZZ_ROUNDS = Number(process.env.MAYFLY_FUZZ_ROUNDS ?? 1);

/** Each element is given encoded. */
function ziplist(...elements) {
  const entries = elements.map((it, i) => bytes(i === 0 ? 0 : elements[i - 1].length + 1, it));
  const size = 11 + bytes(...entries).length;
  return sized(
    bytes(le32(size), le32(size - 1 - entries.at(-1).length), elements.length, 0, ...entries, 0xff),
  );
}

const streamId = (ms) => bytes(Buffer.alloc(7), ms, Buffer.alloc(8));
const time = (ms) => bytes(ms, Buffer.alloc(7));
const oneEntryNode = bytes(1, sized(streamId(5)), listpack(1, 0, 1, 'f', 0, 2, 0, 0, 'v', 4), 1, 5, 0);
const ziplistIntegers = [
  [0xf1],
  [0xfd],
  [0xfe, 0x80],
  [0xc0, 0, 0x80],
  [0xf0, 0, 0, 0x80],
  [0xd0, 0, 0, 0, 0x80],
];
const hashContent = [['HGETALL'], ['a', 'b']];
const listContent = [
  ['LRANGE', 0, -1],
  ['a', 'b'],
];
const zsetContent = [
  ['ZRANGE', 0, -1, 'WITHSCORES'],
  ['a', '1.5', 'b', 'inf'],
];

/** A payload's body, the command that reads it, and the reply. */
const ENCODINGS = {
  'ziplist list': [
    bytes(10, ziplist(sized('a'), ...ziplistIntegers, bytes(0xe0, Buffer.alloc(7), 0x80))),
    ['LRANGE', 0, -1],
    ['a', '0', '12', '-128', '-32768', '-8388608', '-2147483648', '-9223372036854775808'],
  ],
  'quicklist of ziplists': [
    bytes(14, 2, ziplist(sized('a')), ziplist(bytes(0x40, sized('b')))),
    ...listContent,
  ],
  'quicklist with a plain node': [bytes(18, 2, 1, sized('a'), 2, listpack('b')), ...listContent],
  'zipmap hash': [bytes(9, sized(bytes(1, sized('a'), 1, 2, 'b..', 0xff))), ...hashContent],
  'ziplist hash': [bytes(13, ziplist(sized('a'), sized('b'))), ...hashContent],
  'listpack hash': [bytes(16, listpack('a', 'b')), ...hashContent],
  "release candidate's timed hash": [bytes(22, 1, 0, sized('a'), sized('b')), ...hashContent],
  "release candidate's timed listpack": [bytes(23, listpack('a', 'b', 0)), ...hashContent],
  intset: [bytes(11, sized(bytes(le32(2), le32(2), 0xff, 0xff, 7, 0))), ['SMEMBERS'], ['-1', '7']],
  'sorted set with text scores': [bytes(3, 2, sized('a'), sized('1.5'), sized('b'), 254), ...zsetContent],
  'ziplist sorted set': [bytes(12, ziplist(...['a', '1.5', 'b', 'inf'].map(sized))), ...zsetContent],
  'stream of Redis 5': [
    bytes(
      15,
      oneEntryNode,
      1,
      sized('g'),
      5,
      0,
      1,
      streamId(5),
      time(9),
      3,
      1,
      sized('c'),
      time(9),
      1,
      streamId(5),
    ),
    ['XPENDING', 'g'],
    [1, '5-0', '5-0', [['c', '1']]],
  ],
  'stream of Redis 7.0': [
    bytes(19, oneEntryNode, 5, 0, 0, 0, 1, 0),
    ['XRANGE', '-', '+'],
    [['5-0', ['f', 'v']]],
  ],
};

onBoth('Older encodings', (start) => {
  test('are restored', async () => {
    const wire = await (await start()).connect();
    for (const [key, [body, [command, ...words], reply]] of Object.entries(ENCODINGS)) {
      expect(await wire.call('RESTORE', key, 0, seal(body)), key).toBe('OK');
      expect(await wire.call(command, key, ...words), key).toEqual(reply);
    }
  });
});

test('CRC-64 has the published check value, however the input is cut', () => {
  for (let cut = 0; cut <= 9; cut++) {
    const crc = new Crc64()
      .update(Buffer.from('123456789'.slice(0, cut)))
      .update(Buffer.from('123456789'.slice(cut)));
    expect(crc.digest().readBigUInt64LE()).toBe(0xe9c6d914c4b8d9can);
  }
});

test('LZF gives back what it compressed, and stays within its limit', () => {
  const compressor = new Compressor();
  const run = fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 80 }), fc.integer({ min: 1, max: 400 }));
  const property = fc.property(fc.array(run, { minLength: 1 }), (runs) => {
    const content = bytes(...runs.map(([unit, times]) => Buffer.alloc(unit.length * times, unit)));
    const target = Block.allocate(content.length);
    const length = compressor.compress(Slice.of(content), target, content.length);
    fc.pre(length > 0);
    const restored = Slice.of(Buffer.alloc(content.length));
    decompress(new Slice(target, 0, length), restored);
    return restored.view().equals(content);
  });
  fc.assert(property, { seed: 1 });
});

describe('Damaged input', () => {
  function mutate(original, random) {
    const copy = Buffer.from(original);
    const at = random.below(copy.length);
    const kind = random.below(5);
    if (kind === 0) return copy.subarray(0, at);
    if (kind === 1) return bytes(copy.subarray(0, at), copy.subarray(random.below(copy.length)));
    copy[at] = [random.below(256), copy[at] + 1, [0, 0x80, 0x81, 0xc3, 0xff][random.below(5)]][kind - 2];
    return copy;
  }

  async function startWithSmallValues() {
    const server = await startMayfly({ 'hash-max-listpack-entries': 4, 'stream-node-max-entries': 3 });
    const wire = await server.connect();
    await runAll(
      wire,
      everyKindOfValue().filter((words) => words.some((it) => /^[\w-]+:(short|wide)$/.test(it))),
    );
    await runAll(wire, [
      ['SET', 'compressed', 'abc'.repeat(50), 'EX', 1000],
      ['XADD', 'released', YEAR_2100_MS, 'f', 'v'],
      ...range(4, (i) => ['XADD', 'released', 'IDMP', i % 2, i, '*', 'f', 'v']),
      ['XGROUP', 'CREATE', 'released', 'g', 0],
      ['XREADGROUP', 'GROUP', 'g', 'c', 'STREAMS', 'released', '>'],
      ['XNACK', 'released', 'g', 'FAIL', 'IDS', 2, `${YEAR_2100_MS}-2`, YEAR_2100_MS],
    ]);
    return { server, wire, memory: server.engine.keyspace.storage.memory };
  }

  test('to RESTORE is an error or a sound value, and leaks no memory', async () => {
    const { server, wire, memory } = await startWithSmallValues();
    const dumps = await wire.pipeline((await wire.call('KEYS', '*')).map((key) => ['DUMP', key]));
    const bodies = [
      ...dumps.map((it) => bytes(it.slice(0, -10))),
      ...Object.values(ENCODINGS).map(([body]) => body),
      ...TEMPLATE_PAYLOADS,
      bytes(keyMetadata('tag1', true), 0, sized('v')),
    ];
    await runAll(wire, [['FLUSHALL'], ['SET', 'warm', 'up', 'EX', 1000]]);
    const random = new Random(1);
    const usedBefore = memory.usedBytes;
    let accepted = 0;
    for (let round = 0; round < FUZZ_ROUNDS; round++) {
      const requests = bodies.flatMap((body, i) =>
        range(40, (j) => ['RESTORE', `${i}:${j}`, 0, seal(mutate(body, random))]),
      );
      const replies = await wire.pipeline(requests);
      expect(new Set(replies.map((it) => it.error ?? it))).toEqual(new Set(['OK', 'ERR Bad data format']));
      const contents = await contentsOf(server);
      await runAll(wire, [['DEBUG', 'RELOAD']]);
      expect(await contentsOf(server)).toEqual(contents);
      accepted += replies.filter((it) => it === 'OK').length;
      await runAll(wire, [['FLUSHALL'], ['SET', 'warm', 'up', 'EX', 1000]]);
    }
    while (server.engine.keyspace.storage.reclaimer.step());
    expect(accepted).toBeGreaterThan(40);
    expect(memory.usedBytes - usedBefore).toBeLessThan(500);
  });

  test('in a file is always refused, and leaks no memory', async () => {
    const { server, memory } = await startWithSmallValues();
    const file = server.server.persistence.snapshots.toBuffer();
    const random = new Random(2);
    const usedBefore = memory.usedBytes;
    for (let i = 0; i < 150 * FUZZ_ROUNDS; i++) {
      const damaged = mutate(file, random);
      if (damaged.subarray(0, file.length).equals(file) || damaged.toString('latin1', 5, 9) < '0005')
        continue;
      expect(() => server.server.persistence.loading.readNow(damaged)).toThrow(RdbError);
    }
    while (server.engine.keyspace.storage.reclaimer.step());
    expect(memory.usedBytes).toBe(usedBefore);
  });

  test('among the newer records of a file without a checksum is refused or loads, and leaks no memory', async () => {
    const { server, memory } = await startWithSmallValues();
    const idleModule = bytes(247, moduleId('ft_index0'), 2, 1, 2, 0, 0);
    const file = fileOf(
      'REDIS0015',
      idleModule,
      TEMPLATE_RECORDS,
      keyMetadata('tag1', true),
      0,
      sized('k'),
      sized('v'),
    );
    const random = new Random(3);
    const usedBefore = memory.usedBytes;
    const outcomes = range(1000 * FUZZ_ROUNDS, () => {
      try {
        return server.server.persistence.loading.readNow(mutate(file, random)).discard() ?? 'loaded';
      } catch (failure) {
        return failure instanceof RdbError ? 'refused' : failure;
      }
    });
    while (server.engine.keyspace.storage.reclaimer.step());
    expect(new Set(outcomes)).toEqual(new Set(['loaded', 'refused']));
    expect(memory.usedBytes).toBe(usedBefore);
  });

  test('is not believed about sizes', async () => {
    const wire = await (await startMayfly()).connect();
    const huge = bytes(0x80, 0x7f, 0xff, 0xff, 0xff);
    for (const body of [
      bytes(0, huge),
      bytes(0, 0xc3, 2, huge, 0, 0),
      ...[1, 2, 4, 5, 18, 21].map((it) => bytes(it, huge)),
    ]) {
      expect(await wire.call('RESTORE', 'k', 0, seal(body))).toEqual(error('Bad data format'));
    }
  });

  test.each([
    ['a newer version', bytes('REDIS0018', 0xff), 'RDB version is 18'],
    [
      "another module's value",
      bytes('REDIS0009', 7, sized('k'), 0x81, [0x82, 0xb6, 0xa9, 0x85, 0xd6, 0xad, 0x68, 0x3]),
      'graphdata',
    ],
    ['too many databases', bytes('REDIS0009', 0xfe, 16), "'databases' setting is 16"],
    ['another kind of file', bytes('hello'), 'does not start as an RDB file'],
  ])('with %s gets an error that names it', async (_, file, message) => {
    const { server } = await startMayfly();
    expect(() => server.persistence.loading.readNow(file)).toThrow(message);
  });
});

test('a file of Redis 2.6 loads, with deadlines in seconds and no checksum', async () => {
  const server = await startMayfly();
  const loading = server.server.persistence.loading;
  const empty = bytes(2, sized('empty'), 0);
  loading.install(
    loading.readNow(
      bytes('REDIS0002', 0xfe, 0, 0xfd, le32(2 ** 31 - 1), 0, sized('k'), 0xc0, 7, empty, 0xff),
    ),
  );
  expect(await contentsOf(server)).toEqual({ '0/k': '["string","2147483647000","7"]' });
});
