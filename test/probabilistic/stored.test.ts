// What holds for all five types: snapshots, the log, replicas, damaged data and lack of memory.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { OUT_OF_MEMORY } from '../../src/base/errors';
import { Random } from '../../src/base/random';
import { CompactionPass } from '../../src/store/compaction-pass';
import { LiveSnapshot } from '../../src/store/rdb/live-snapshot';
import { MAYFLY } from '../../src/store/rdb/versions';
import { seal } from '../persistence/encodings';
import { range, recordingLog, runAll } from '../persistence/support';
import { follow, inStep, node, startPromptRedis } from '../replication/support';
import { between, error, play } from '../support/cases';
import { watchForLeaks } from '../support/leaks';
import { hasRedis, startMayfly, temporaryFolder, until } from '../support/servers';
import { changes, chunksOf, creations, KEYS, manyChanges, named, start } from './support';

const SEAL_BYTES = 10;
const SNAPSHOT_OPTIONS = {
  audiences: [MAYFLY],
  aux: {},
  libraries: [],
  compresses: true,
  checksums: false,
  keepsUse: false,
};

const digestOf = (wire) => wire.call('DEBUG', 'DIGEST-VALUE', ...KEYS);

test('a snapshot holds huge values as they were, though they are written to and moved meanwhile', async () => {
  const server = await start();
  const { wire, engine } = server;
  const { memory } = engine.keyspace.storage;
  const expectNoLeak = await watchForLeaks(server, wire);
  await runAll(wire, [...creations(true), ...manyChanges(3)]);
  const digest = await digestOf(wire);
  const snapshot = new LiveSnapshot(engine.keyspace, SNAPSHOT_OPTIONS);
  for (let step = 0; !snapshot.isScanned; step++, snapshot.step()) {
    if (step % 8 === 0) await runAll(wire, changes(10 + step));
    if (step % 40 !== 0) continue;
    memory.startDraining(Infinity, Infinity);
    for (const pass = new CompactionPass(engine.keyspace.database(0).table); pass.step(); );
    memory.stopDraining();
  }
  const chunks = [];
  for (let chunk = snapshot.nextChunk(); chunk; chunk = snapshot.nextChunk()) chunks.push(chunk);
  const dir = temporaryFolder();
  writeFileSync(join(dir, 'dump.rdb'), Buffer.concat(chunks));
  expect(await digestOf((await start({ dir })).wire)).toEqual(digest);
  expect(await digestOf(wire)).not.toEqual(digest);
  await wire.call('DEL', ...KEYS);
  expectNoLeak();
});

describe('the same data comes about under other settings', () => {
  const OWN_SETTINGS = [
    'CONFIG',
    'SET',
    'bf-initial-size',
    3,
    'bf-expansion-factor',
    0,
    'cf-bucket-size',
    1,
    'cf-max-expansions',
    50,
  ];
  const WRITES = [
    OWN_SETTINGS,
    ['BF.MADD', 'made:bf', ...named('', 5)],
    ['BF.RESERVE', 'reserved:bf', 0.01, 5],
    ['CF.INSERT', 'made:cf', 'CAPACITY', 2, 'ITEMS', ...named('', 70)],
    ['CF.ADD', 'made:cf', 'beyond the usual limit'],
    ['CF.INSERT', 'crowded:cf', 'ITEMS', ...range(700, () => 'same'), 'last'],
    ['CF.COMPACT', 'made:cf'],
    ...manyChanges(60, 60),
    ['TOPK.INCRBY', 'topk', 'a', 500, 'b', -1],
    ['CMS.MERGE', 'cms', 1, 'cms', 'WEIGHTS', 3],
    ['TDIGEST.MERGE', 'merged', 1, 'td'],
  ];

  test('on a replica that starts from a snapshot', async () => {
    const [primary, replica] = [await start(), await start()];
    await runAll(primary.wire, [...creations(false), ...manyChanges(60)]);
    await follow(replica, primary);
    await runAll(primary.wire, WRITES);
    await inStep(primary, replica);
    expect(await replica.wire.run('DEBUG DIGEST')).toBe(await primary.wire.run('DEBUG DIGEST'));
    expect(await replica.wire.run('DUMP td')).toBe(await primary.wire.run('DUMP td'));
    expect([await primary.wire.info('sync_full'), await replica.wire.info('total_error_replies')]).toEqual([
      '1',
      '0',
    ]);
  });

  test('from the log', async () => {
    const settings = { dir: temporaryFolder(), appendonly: 'yes' };
    const { wire, server } = await start(settings);
    await runAll(wire, [...creations(false), ...WRITES]);
    const digest = await wire.run('DEBUG DIGEST');
    await server.close();
    expect(await (await start(settings)).wire.run('DEBUG DIGEST')).toBe(digest);
  });
});

test.skipIf(!hasRedis)('a Redis that is not said to have the module is cut off, and told why', async () => {
  const log = recordingLog();
  const [primary, redis] = await Promise.all([node(startMayfly, {}, { log }), node(startPromptRedis)]);
  await follow(redis, primary);
  await primary.wire.run('TOPK.RESERVE t 3');
  for (const reason of [
    'a write with TOPK.RESERVE needs Redis 7.2 with the module bf',
    'is a top-k, which needs Redis with the module bf',
  ])
    await until(() => log.lines.some((line) => line.includes(reason)));
  expect(await redis.wire.run('DBSIZE')).toBe(0);
});

describe('damage gets an error or leaves a sound value, and leaks nothing', () => {
  const READS = [
    ['BF.DEBUG', 'bf'],
    ['CF.COMPACT', 'cf'],
    ['CMS.MERGE', 'cms', 1, 'cms'],
    ['TOPK.LIST', 'topk'],
    ['TDIGEST.QUANTILE', 'td', 0.1, 0.5],
    ['TDIGEST.RANK', 'td', 20, 50],
  ];

  function damage(original, random) {
    const copy = Buffer.from(original, 'latin1');
    for (let left = 1 + random.below(2); left > 0; left--) {
      // The sizes come first.
      const at = Math.floor(copy.length * random.fraction() ** 2);
      copy[at] = [0, 1, 0xff, random.below(256), copy[at] ^ (1 << random.below(8))][random.below(5)];
    }
    return random.below(20) === 0 ? copy.subarray(0, random.below(copy.length)) : copy;
  }

  async function fuzz(key, attemptsFor) {
    const server = await start({ rdbcompression: 'no' });
    const { wire } = server;
    const expectNoLeak = await watchForLeaks(server, wire);
    await runAll(wire, [...creations(false), ...manyChanges(20)]);
    const attempt = await attemptsFor(wire);
    await wire.call('DEL', ...KEYS);
    const random = new Random(1);
    const uses = [...changes(3), ...changes(4), ...READS].filter((words) => words[1] === key);
    const reloading = [
      'EVAL',
      "local p = redis.call('DUMP', KEYS[1]) return p and redis.call('RESTORE', KEYS[1], 0, p, 'REPLACE')",
      1,
      key,
    ];
    const stride = uses.length + 3;
    const replies = await wire.pipeline(
      range(150, () => [attempt(random), ...uses, reloading, ['DEL', key]]).flat(),
    );
    const outcomes = replies
      .filter((_, i) => i % stride === 0)
      .map((reply) => (reply.error ? 'error' : reply));
    expect(new Set(outcomes)).toEqual(new Set(['OK', 'error']));
    expect(
      replies.filter((reply, i) => reply?.error?.includes(i % stride === stride - 2 ? '' : 'internal')),
    ).toEqual([]);
    await wire.run('SCRIPT FLUSH');
    expectNoLeak();
  }

  test.each(KEYS)('in a payload of %s', (key) =>
    fuzz(key, async (wire) => {
      const body = (await wire.call('DUMP', key)).slice(0, -SEAL_BYTES);
      return (random) => ['RESTORE', key, 0, seal(damage(body, random))];
    }),
  );

  test.each(['BF', 'CF'])('in the first chunk of %s.SCANDUMP', (prefix) =>
    fuzz(prefix.toLowerCase(), async (wire) => {
      const [[, header]] = await chunksOf(wire, prefix, prefix.toLowerCase());
      return (random) => [`${prefix}.LOADCHUNK`, prefix.toLowerCase(), 1, damage(header, random)];
    }),
  );
});

test('a write for which memory runs out changes nothing, here or on a replica', async () => {
  const [primary, replica] = [await start(), await start()];
  const { wire, engine } = primary;
  const { memory } = engine.keyspace.storage;
  const expectNoLeak = await watchForLeaks(primary, wire);
  await follow(replica, primary);
  const allocate = memory.allocate.bind(memory);
  const writes = [
    ...creations(false),
    ...range(25, (i) => [
      ['BF.ADD', 'bf', i],
      ['CF.ADD', 'cf', 'same'],
      ['TOPK.ADD', 'topk', i],
      ['TDIGEST.ADD', 'td', i, i, i],
    ]).flat(),
    ['CMS.MERGE', 'cms', 1, 'cms'],
    ['TDIGEST.MERGE', 'td', 1, 'td'],
    ['BF.RESERVE', 'paged', 0.01, 200_000],
  ];
  let refusals = 0;
  for (const words of writes) {
    const before = await wire.run('DEBUG DIGEST');
    for (let allowed = 0; ; allowed++) {
      let left = allowed;
      memory.allocate = (bytes) => {
        if (left-- <= 0) throw OUT_OF_MEMORY;
        return allocate(bytes);
      };
      const [reply] = [await wire.call(...words)].flat();
      memory.allocate = allocate;
      if (!reply?.error) break;
      refusals++;
      expect(await wire.run('DEBUG DIGEST'), words.join(' ')).toBe(before);
    }
  }
  expect(refusals).toBeGreaterThan(40);
  await inStep(primary, replica);
  expect(await replica.wire.run('DEBUG DIGEST')).toBe(await wire.run('DEBUG DIGEST'));
  await wire.call('DEL', 'paged', ...KEYS);
  expectNoLeak();
});

test('a filter counts toward maxmemory from the start, and shows none of the bytes that were there', async () => {
  const { wire } = await start({ maxmemory: '20mb' });
  await runAll(wire, [...range(60, (i) => ['SET', i, '\xff'.repeat(65_000)]), ['FLUSHALL', 'SYNC']]);
  await play(wire, [
    ['CF.INSERT c CAPACITY 4000000 ITEMS a'],
    [
      `EVAL "return #string.gsub(redis.call('CF.SCANDUMP', 'c', 1)[2]:sub(1, 200000), '%z', '')" 0`,
      between(0, 1),
    ],
    ['BF.RESERVE b 0.01 20000000'],
    ['MEMORY USAGE b', between(27e6, 28e6)],
    ['BF.ADD b a', error('OOM')],
    ['CF.DEL c a', 1],
  ]);
});
