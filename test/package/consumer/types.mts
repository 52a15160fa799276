import { strict as assert } from 'node:assert';
import { Redis } from 'ioredis';
import { type ServerOptions, startServer } from 'mayflydb';
import { onExpiry } from 'mayflydb/worker';

export const wrong: ServerOptions[] = [
  // @ts-expect-error: no such policy.
  { 'maxmemory-policy': 'newest' },
  // @ts-expect-error: no such setting.
  { maxmemroy: 1 },
  // @ts-expect-error: neither yes nor no.
  { appendonly: 'maybe' },
];

export const asInRedisConf: ServerOptions[] = [
  { appendonly: 'yes', appendfsync: 'no', save: '60 1', databases: '4', 'enable-debug-command': 'local' },
  { appendonly: true, save: [60, 1], 'enable-debug-command': true, user: ['a on', 'b off'] },
];

export const startWorkers = (redis: Redis) => [
  onExpiry(redis, { stream: 'expired' }, (it) => it.kind === 'field' && it.field.toUpperCase()),
  onExpiry(redis, { stream: 'expired', buffers: true }, ({ key }) => key.readUInt8()),
  // @ts-expect-error: only a field's expiry has one.
  onExpiry(redis, { stream: 'expired' }, ({ field }) => field),
];

async function main(): Promise<void> {
  await using server = await startServer({
    clock: 'manual',
    maxmemory: '64mb',
    'maxmemory-policy': 'allkeys-lru',
  });
  const names: string[] = [];
  server.on('command', ({ name }) => names.push(name));
  const redis = new Redis({ Connector: server.Connector });
  await redis.set('code', '482913', 'EX', 300);
  await server.clock.advance(300_000);
  assert.equal(await redis.get('code'), null);
  assert.deepEqual(names.slice(-2), ['SET', 'GET']);
  assert.equal(await server.call('INCRBY', 'n', 5), 5);
  await redis.quit();
}

main();
