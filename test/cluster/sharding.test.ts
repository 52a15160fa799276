import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort, isOnPath, startMayfly, temporaryFolder, until } from '../support/servers';
import { Wire } from '../support/wire';

const ROOT = join(import.meta.dirname, '../..');

/** Runs the example's config on free ports. */
async function startProxy() {
  const shards = [await startMayfly(), await startMayfly()];
  const [port, statsPort, path] = [
    await freePort(),
    await freePort(),
    join(temporaryFolder(), 'nutcracker.yml'),
  ];
  const ports = { 6379: port, 6380: shards[0].port, 6381: shards[1].port };
  const example = readFileSync(join(ROOT, 'examples/sharding/nutcracker.yml'), 'utf8');
  writeFileSync(
    path,
    example.replace(/:(63\d\d)\b/g, (_, it) => `:${ports[it]}`),
  );
  const proxy = spawn('nutcracker', ['-c', path, '-a', '127.0.0.1', '-s', String(statsPort)], {
    stdio: 'ignore',
  });
  onTestFinished(() => proxy.kill('SIGKILL'));
  return { shards, connect: () => until(() => Wire.connect(port).catch(() => undefined)) };
}

describe.skipIf(!isOnPath('nutcracker'))('behind nutcracker', () => {
  test('keys spread over the shards, and a hash tag keeps some together', async () => {
    const { shards, connect } = await startProxy();
    const wire = await connect();
    const keys = Array.from({ length: 200 }, (_, i) => `key:${i}`);
    await wire.pipeline(keys.map((key) => ['SET', key, key, 'EX', 1000]));
    expect(await wire.call('MGET', ...keys)).toEqual(keys);
    const sizes = await Promise.all(shards.map(async (shard) => (await shard.connect()).call('DBSIZE')));
    expect([sizes[0] + sizes[1], Math.min(...sizes) > 50]).toEqual([200, true]);
    await wire.pipeline([
      ['SADD', '{u}a', 1, 2],
      ['SADD', '{u}b', 2],
    ]);
    expect(await wire.call('SINTER', '{u}a', '{u}b')).toEqual(['2']);
    const script =
      "redis.call('HSET', KEYS[1], 'f', 'v') return redis.call('HEXPIRE', KEYS[1], 60, 'FIELDS', 1, 'f')";
    expect(await wire.call('EVAL', script, 1, 'h')).toEqual([1]);
    wire.close();
  });
});
