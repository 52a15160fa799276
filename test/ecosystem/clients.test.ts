import { once } from 'node:events';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import KeyvRedis from '@keyv/redis';
import { createAdapter } from '@socket.io/redis-adapter';
import { RedisStore } from 'connect-redis';
import Redis from 'ioredis';
import Redis5 from 'ioredis5';
import Keyv from 'keyv';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import { createClient } from 'redis';
import Redlock from 'redlock';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { expect, onTestFinished, test } from 'vitest';
import { startMayfly, until } from '../support/servers';

function ioredis(port, Client = Redis) {
  const client = new Client(port, '127.0.0.1');
  onTestFinished(() => client.disconnect());
  return client;
}

async function nodeRedis(port, options = {}) {
  const client = await createClient({ url: `redis://127.0.0.1:${port}`, ...options }).connect();
  onTestFinished(() => client.destroy());
  return client;
}

test.each([
  [5, Redis5],
  [6, Redis],
])('ioredis %i runs its scripts, in transactions and after a flush', async (_, Client) => {
  const client = ioredis((await startMayfly()).port, Client);
  client.defineCommand('add', { numberOfKeys: 1, lua: 'return redis.call("incrby", KEYS[1], ARGV[1])' });
  expect(await client.add('n', 2)).toBe(2);
  await client.script('FLUSH');
  expect(await client.add('n', 3)).toBe(5);
  expect(await client.multi().add('n', 1).hset('h', 'f', 'é').hgetall('h').exec()).toEqual([
    [null, 6],
    [null, 1],
    [null, { f: 'é' }],
  ]);
});

test.each([2, 3])('node-redis runs scripts and functions in RESP%i', async (RESP) => {
  const client = await nodeRedis((await startMayfly()).port, { RESP });
  expect(await client.eval('return {KEYS[1], ARGV[1]}', { keys: ['k'], arguments: ['é'] })).toEqual([
    'k',
    'é',
  ]);
  await client.functionLoad(
    '#!lua name=sums\nredis.register_function("twice", function(_, args) return args[1] * 2 end)',
  );
  expect(await client.fCall('twice', { arguments: ['21'] })).toBe(42);
  expect(await client.functionList()).toMatchObject([
    { library_name: 'sums', functions: [{ name: 'twice' }] },
  ]);
});

test.each(['ioredis', 'node-redis'])('rate-limiter-flexible counts through %s', async (name) => {
  const { port } = await startMayfly();
  const useRedisPackage = name === 'node-redis';
  const storeClient = useRedisPackage ? await nodeRedis(port) : ioredis(port);
  const limiter = new RateLimiterRedis({ storeClient, useRedisPackage, points: 2, duration: 3600 });
  expect((await limiter.consume('user')).remainingPoints).toBe(1);
  await limiter.consume('user');
  await expect(limiter.consume('user')).rejects.toMatchObject({ consumedPoints: 3, remainingPoints: 0 });
  expect((await limiter.get('user')).msBeforeNext).toBeGreaterThan(0);
});

test('redlock excludes, extends and releases', async () => {
  const servers = await Promise.all([0, 1, 2].map(() => startMayfly()));
  const redlock = new Redlock(
    servers.map(({ port }) => ioredis(port)),
    { retryCount: 0 },
  );
  const lock = await redlock.lock('resource', 600_000);
  await expect(redlock.lock('resource', 600_000)).rejects.toThrow('attempts to lock');
  await (await lock.extend(900_000)).unlock();
  expect((await redlock.lock('resource', 600_000)).value).not.toBe(lock.value);
});

test('connect-redis keeps sessions', async () => {
  const client = await nodeRedis((await startMayfly()).port);
  const store = new RedisStore({ client, ttl: 3600 });
  const call = (method, ...args) => promisify(store[method].bind(store))(...args);
  await call('set', 'id', { cookie: {}, user: 'a' });
  await call('touch', 'id', { cookie: {} });
  expect(await call('all')).toEqual([{ id: 'id', cookie: {}, user: 'a' }]);
  expect(await client.ttl('sess:id')).toBeGreaterThan(3000);
  await call('destroy', 'id');
  expect(await call('length')).toBe(0);
});

test('@keyv/redis caches with a TTL', async () => {
  const { port } = await startMayfly();
  const keyv = new Keyv(new KeyvRedis(`redis://127.0.0.1:${port}`), { namespace: 'cache' });
  onTestFinished(() => keyv.disconnect());
  await keyv.set('kept', { n: 1 });
  await keyv.set('brief', 2, 5);
  await until(async () => !(await keyv.has('brief')));
  expect(await keyv.get(['kept', 'brief'])).toEqual([{ n: 1 }, undefined]);
  await keyv.clear();
  expect(await keyv.has('kept')).toBe(false);
});

test('@socket.io/redis-adapter carries events between two servers', async () => {
  const { port } = await startMayfly();
  const node = async () => {
    const [publisher, subscriber] = [ioredis(port), ioredis(port)];
    const http = createServer().listen(0, '127.0.0.1');
    await once(http, 'listening');
    const server = new Server(http, {
      adapter: createAdapter(publisher, subscriber, { requestsTimeout: 30_000 }),
    });
    onTestFinished(async () => {
      await server.close();
      await subscriber.ping();
    });
    await subscriber.ping();
    return { server, url: `http://127.0.0.1:${http.address().port}` };
  };
  const [near, far] = [await node(), await node()];
  const socket = io(near.url, { transports: ['websocket'] });
  onTestFinished(() => void socket.close());
  await once(socket, 'connect');
  const greeting = once(socket, 'greeting');
  far.server.emit('greeting', 'from afar');
  expect(await greeting).toEqual(['from afar']);
  expect((await far.server.fetchSockets()).map(({ id }) => id)).toEqual([socket.id]);
});
