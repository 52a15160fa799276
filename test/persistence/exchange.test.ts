// Data goes from Redis to Mayfly and back, as files, as logs and key by key.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { error } from '../support/cases';
import {
  hasRedis,
  hasValkey,
  startMayfly,
  startRedis,
  startValkey,
  temporaryFolder,
} from '../support/servers';
import {
  contentsOf,
  everyKindOfValue,
  generatedCommands,
  runAll,
  untilInfo,
  untilRewritten,
} from './support';

const LIBRARY = "#!lua name=kept\nredis.register_function('answer', function() return 42 end)";

async function startFilled(start, settings) {
  const server = await start(settings);
  const wire = await server.connect();
  await wire.pipeline(generatedCommands(1, 500));
  await runAll(wire, [
    ['SELECT', 0],
    ['DEL', 'stream:wide'],
    ...everyKindOfValue(),
    ['FUNCTION', 'LOAD', LIBRARY],
  ]);
  return { server, wire };
}

describe.skipIf(!hasRedis)('With Redis', () => {
  test('a snapshot goes there and back with the same digest', async () => {
    const dir = temporaryFolder();
    const { server, wire } = await startFilled(startRedis, { dir });
    const [contents, digest] = [await contentsOf(server), await wire.call('DEBUG', 'DIGEST')];
    await wire.call('SAVE');

    const mayfly = await startMayfly({ dir, 'maxmemory-policy': 'allkeys-lru' });
    expect(await contentsOf(mayfly)).toEqual(contents);
    const ours = await mayfly.connect();
    const digests = [
      ['DEBUG', 'DIGEST'],
      ['DEBUG', 'DIGEST-VALUE', 'missing', ...(await wire.call('KEYS', '*'))],
    ];
    expect(await ours.pipeline(digests)).toEqual(await wire.pipeline(digests));
    await ours.call('BGSAVE');
    await untilInfo(ours, 'rdb_bgsave_in_progress', '0');
    expect(String(execFileSync('redis-check-rdb', [join(dir, 'dump.rdb')]))).toMatch(
      /mayfly-ver.*RDB looks OK/s,
    );

    const back = await startRedis({ dir, 'sanitize-dump-payload': 'yes' });
    expect(await contentsOf(back)).toEqual(contents);
    expect(
      await (await back.connect()).pipeline([
        ['DEBUG', 'DIGEST'],
        ['FCALL', 'answer', 0],
      ]),
    ).toEqual([digest, 42]);
  });

  test('a log goes there and back, and grows on both', async () => {
    const settings = { dir: temporaryFolder(), appendonly: 'yes' };
    const { server, wire } = await startFilled(startRedis, { ...settings, 'aof-timestamp-enabled': 'yes' });
    await wire.call('BGREWRITEAOF');
    await untilRewritten(wire);
    await wire.pipeline(
      generatedCommands(2, 1000).filter(([name]) => name !== 'FLUSHALL' && name !== 'FLUSHDB'),
    );
    await server.kill('SIGTERM');
    // Redis's log misses some idle consumers, so what counts is what Redis itself makes of it.
    const first = await contentsOf(await startRedis(settings), { isExact: false });

    const mayfly = await startMayfly(settings);
    expect(await contentsOf(mayfly, { isExact: false })).toEqual(first);
    const ours = await mayfly.connect();
    await ours.call('BGREWRITEAOF');
    await untilRewritten(ours);
    await ours.pipeline(generatedCommands(3, 1000));
    const second = await contentsOf(mayfly, { isExact: false });
    await mayfly.server.close();
    const manifest = join(settings.dir, 'appendonlydir/appendonly.aof.manifest');
    expect(String(execFileSync('redis-check-aof', [manifest]))).toContain(
      'All AOF files and manifest are valid',
    );
    expect(await contentsOf(await startRedis(settings), { isExact: false })).toEqual(second);
  });

  test('a log whose base is commands loads', async () => {
    const settings = { dir: temporaryFolder(), appendonly: 'yes' };
    const { server, wire } = await startFilled(startRedis, { ...settings, 'aof-use-rdb-preamble': 'no' });
    await wire.call('BGREWRITEAOF');
    await untilRewritten(wire);
    await server.kill('SIGTERM');
    const theirs = await contentsOf(await startRedis(settings), { isExact: false });
    expect(await contentsOf(await startMayfly(settings), { isExact: false })).toEqual(theirs);
  });

  test('MIGRATE moves every key there and back', async () => {
    const { server, wire } = await startFilled(startRedis, { 'sanitize-dump-payload': 'yes' });
    const keys = await wire.call('KEYS', '*');
    // MIGRATE sends the time left, so deadlines drift.
    await wire.pipeline(keys.map((key) => ['PERSIST', key]));
    const contents = await contentsOf(server);
    const mayfly = await startMayfly();
    const migrate = (port) => ['MIGRATE', '127.0.0.1', port, '', 0, 30_000, 'KEYS', ...keys];
    await runAll(wire, [migrate(mayfly.port)]);
    expect(await (await mayfly.connect()).pipeline([['DBSIZE'], migrate(server.port), ['DBSIZE']])).toEqual([
      keys.length,
      'OK',
      0,
    ]);
    expect(await contentsOf(server)).toEqual(contents);
  });
});

describe.skipIf(!hasValkey)('With Valkey', () => {
  /** Valkey has no idempotent producers, and counts what a group has read in its own way. */
  const sharedContents = async (server) =>
    Object.entries(await contentsOf(server))
      .filter(([name]) => !name.includes('stream:'))
      .sort();

  test.each(['no', 'yes'])(
    'files go there and back with the same digest (appendonly %s)',
    async (appendonly) => {
      const settings = { dir: temporaryFolder(), appendonly, save: '3600 1' };
      const { server, wire } = await startFilled(startValkey, settings);
      await runAll(wire, [['HPEXPIREAT', 'timed-hash:many', 2 ** 52, 'FIELDS', 1, 'member:9']]);
      const [contents, digest] = [await sharedContents(server), await wire.call('DEBUG', 'DIGEST')];
      await server.kill('SIGTERM');

      const mayfly = await startMayfly({ ...settings, 'rdb-dialect': 'valkey' });
      expect(await sharedContents(mayfly)).toEqual(contents);
      const ours = await mayfly.connect();
      await ours.call(appendonly === 'yes' ? 'BGREWRITEAOF' : 'SAVE');
      await untilRewritten(ours);
      await mayfly.server.close();

      const back = await startValkey(settings);
      expect(await sharedContents(back)).toEqual(contents);
      expect(await (await back.connect()).call('DEBUG', 'DIGEST')).toBe(digest);
    },
  );

  test('MIGRATE moves every key there and back, and keeps one that Valkey refuses', async () => {
    const { server, wire } = await startFilled(startValkey, {});
    const keys = await wire.call('KEYS', '*');
    await wire.pipeline(keys.map((key) => ['PERSIST', key]));
    const digest = await wire.call('DEBUG', 'DIGEST');
    const mayfly = await startMayfly();
    const migrate = (port) => ['MIGRATE', '127.0.0.1', port, '', 0, 30_000, 'KEYS', ...keys];
    await runAll(wire, [migrate(mayfly.port)]);
    expect(
      await (await mayfly.connect()).pipeline([
        migrate(server.port),
        ['EXISTS', 'timed-hash:many'],
        ['EXISTS', 'hash:many'],
        ['CONFIG', 'SET', 'rdb-dialect', 'valkey'],
        migrate(server.port),
        ['DBSIZE'],
      ]),
    ).toEqual([error('Target instance replied with error'), 1, 0, 'OK', 'OK', 0]);
    expect(await wire.call('DEBUG', 'DIGEST')).toBe(digest);
  });
});
