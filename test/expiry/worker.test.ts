import { Redis } from 'ioredis';
import { Redis as Redis5 } from 'ioredis5';
import { createClient } from 'redis';
import { describe, expect, onTestFinished, test } from 'vitest';
import { onExpiry } from '../../src/worker';
import { embed } from '../embed/support';
import { node } from '../support/programs';
import { until } from '../support/servers';

/** None of them is ever connected. */
const CLIENTS = {
  ioredis: (url) => new Redis(url, { lazyConnect: true, keyPrefix: 'app:', commandTimeout: 1 }),
  'ioredis 5': (url) => new Redis5(url, { lazyConnect: true, enableOfflineQueue: false }),
  'node-redis, RESP2': (url) => createClient({ url, RESP: 2 }),
  'node-redis, RESP3': (url) => createClient({ url, RESP: 3 }),
};

async function start(makeClient = CLIENTS.ioredis, settings = {}) {
  const { server } = await embed({ clock: 'manual', 'expiry-stream': 'expired', ...settings });
  const work = (options = {}, handler = () => {}) => {
    const [seen, errors] = [[], []];
    const onError = (error) => errors.push(error);
    const worker = onExpiry(makeClient(server.url), { stream: 'expired', onError, ...options }, (expiry) => {
      seen.push(expiry);
      return handler(expiry);
    });
    onTestFinished(() => worker.close());
    const got = async (count) => (await until(() => seen.length >= count)) && seen;
    return { worker, seen, errors, got };
  };
  const expire = async (key) => {
    await server.call('SET', key, 'v');
    await server.call('EXPIRE', key, 0);
  };
  const drained = () => until(async () => (await server.call('XLEN', 'expired')) === 0);
  return { server, work, expire, drained };
}

const keysOf = (expiries) => expiries.map(({ key }) => key);

describe.each(Object.entries(CLIENTS))('through %s', (_, makeClient) => {
  test('each kind of expiry is handed over, also from before the start, and then deleted', async () => {
    const { server, work, drained } = await start(makeClient);
    const { now } = server.clock;
    await server.call('SET', 'ké', 'vé', 'PX', 1);
    await server.clock.advance(1);
    const { got, errors } = work();
    await server.call('HSETEX', 'h', 'PX', 1, 'FIELDS', 1, 'f', '');
    await server.call('SADDEX', 's', 'PX', 2, 'MEMBERS', 1, 'amy');
    await server.call('ZADDEX', 'z', 'PX', 3, 'MEMBERS', 1, '-inf', 'bob');
    await server.call('HSET', 'whole', 'key', '1', '__proto__', '2');
    await server.call('PEXPIRE', 'whole', 4);
    await server.call('RPUSH', 'l', 'a');
    await server.call('PEXPIRE', 'l', 5);
    const dump = await server.callBuffer('DUMP', 'l');
    await server.clock.advance(5);
    const fields = new Map([
      ['key', '1'],
      ['__proto__', '2'],
    ]);
    expect((await got(6)).map(({ id, deadline, ...rest }) => [deadline - now, rest])).toEqual([
      [1, { kind: 'key', key: 'ké', type: 'string', value: 'vé' }],
      [2, { kind: 'field', key: 'h', type: 'hash', field: 'f', value: '' }],
      [3, { kind: 'member', key: 's', type: 'set', member: 'amy' }],
      [4, { kind: 'member', key: 'z', type: 'zset', member: 'bob', score: -Infinity }],
      [5, { kind: 'key', key: 'whole', type: 'hash', fields }],
      [6, { kind: 'key', key: 'l', type: 'list', dump }],
    ]);
    await drained();
    expect(errors).toEqual([]);
  });

  test('it outlives FLUSHALL, reset, lost connections and an outage, and then leaves nothing open', async () => {
    const { server, work, expire, drained } = await start(makeClient);
    const { worker, got, errors } = work();
    await worker.ready;
    const upsets = {
      flush: () => server.call('FLUSHALL'),
      reset: () => server.reset(),
      drop: () => server.faults.dropConnections(),
      outage: async () => {
        await server.faults.goDown();
        await until(() => errors.length > 1);
        await server.faults.comeBack();
      },
    };
    for (const [i, [name, upset]] of Object.entries(upsets).entries()) {
      await upset();
      await expire(name);
      expect(keysOf(await got(i + 1)).slice(i)).toEqual([name]);
      await drained();
      if (name === 'reset') expect(errors).toEqual([]);
    }
    await worker.close();
    // The test's own connection was dropped, and the call has one.
    await until(async () => /connected_clients:1\r/.test(await server.call('INFO', 'clients')));
  });

  test('it can be closed before it has connected, and while the server is down', async () => {
    const { server, work } = await start(makeClient);
    await work().worker.close();
    await server.faults.goDown();
    const { worker, errors } = work();
    await until(() => errors.length > 0);
    await expect(Promise.all([worker.close(), worker.ready])).resolves.toHaveLength(2);
  });
});

test('pieces come as one expiry, to one of several workers', async () => {
  const { server, work, drained } = await start(undefined, { 'expiry-stream-max-content': 100 });
  const workers = [work({ buffers: true }), work({ buffers: true })];
  const pairs = Array.from({ length: 900 }, (_, i) => [`f${i}`, 'value']);
  const bytes = Buffer.from(Array.from({ length: 5000 }, (_, i) => i));
  await server.call('HSET', 'h', ...pairs.flat());
  await server.call('RPUSH', 'l', ...pairs.flat());
  await server.call('SET', 's', bytes, 'PX', 1);
  await server.call('PEXPIRE', 'h', 1);
  await server.call('PEXPIRE', 'l', 1);
  await server.clock.advance(1);
  await drained();
  const seen = workers.flatMap((it) => it.seen).sort((a, b) => a.key.compare(b.key));
  expect(keysOf(seen).map(String)).toEqual(['h', 'l', 's']);
  expect([...seen[0].fields].map(String).sort()).toEqual(pairs.map(String).sort());
  await server.call('RESTORE', 'back', 0, seen[1].dump);
  expect(await server.call('LRANGE', 'back', 0, -1)).toEqual(pairs.flat());
  expect(seen[2].value.equals(bytes)).toBe(true);
});

test('an expiry that has lost pieces to trimming comes without content', async () => {
  const { server, work } = await start(undefined, {
    'expiry-stream-max-content': 2,
    'expiry-stream-maxlen': 2,
  });
  await server.call('SET', 'k', '123456', 'PX', 1);
  await server.clock.advance(1);
  const [{ value, omitted }] = await work().got(1);
  expect([value, omitted]).toEqual([undefined, 'value']);
});

test("a failure and a dead consumer's entry come again, and hold nothing else up", async () => {
  const { server, work, expire, drained } = await start();
  await server.call('XGROUP', 'CREATE', 'expired', 'workers', 0, 'MKSTREAM');
  await expire('abandoned');
  await server.call('XREADGROUP', 'GROUP', 'workers', 'dead', 'STREAMS', 'expired', '>');
  const failure = new Error('Not now');
  const { got, seen, errors } = work(
    { retryAfterMs: 60 },
    () => seen.length === 1 && Promise.reject(failure),
  );
  await expire('failing');
  await expire('fine');
  expect(keysOf(await got(2))).toEqual(['failing', 'fine']);
  await until(async () => (await server.call('XLEN', 'expired')) === 2);
  await server.clock.advance(60);
  await drained();
  expect([keysOf(seen).slice(2), errors]).toEqual([['abandoned', 'failing'], [failure]]);
});

test('a slow handler keeps its entry, and close waits for it', async () => {
  const { server, work, expire } = await start();
  let finish = () => {};
  const { worker, got } = work({ retryAfterMs: 60 }, () => new Promise((resolve) => (finish = resolve)));
  await expire('slow');
  await got(1);
  await server.clock.advance(50);
  await until(async () => (await server.call('XPENDING', 'expired', 'workers', '-', '+', 1))[0][2] === 0);
  const closing = worker.close();
  finish();
  await closing;
  expect(await server.call('XLEN', 'expired')).toBe(0);
});

test('an entry stays until every group has it, or for good with keepEntries', async () => {
  const { server, work, expire, drained } = await start();
  await server.call('XGROUP', 'CREATE', 'expired', 'late', 0, 'MKSTREAM');
  await expire('k');
  for (const options of [{ group: 'first' }, { group: 'late', keepEntries: true }]) {
    const { worker, got } = work(options);
    await got(1);
    await worker.close();
    expect(await server.call('XLEN', 'expired')).toBe(1);
  }
  await work({ group: 'last' }).got(1);
  await drained();
});

test('it drains the stream of a server that is at its memory limit', async () => {
  const { server, work, expire, drained } = await start();
  await server.call('XGROUP', 'CREATE', 'expired', 'workers', 0, 'MKSTREAM');
  await expire('k');
  await server.call('CONFIG', 'SET', 'maxmemory', 1);
  const { seen, errors } = work();
  await drained();
  expect([keysOf(seen), errors]).toEqual([['k'], []]);
});

test('it gives a manual clock nothing to stop at', async () => {
  const { server, work } = await start();
  const { worker, got } = work();
  await worker.ready;
  await server.call('SET', 'k', 'v', 'PX', 86_400_000);
  expect(-server.clock.now + (await server.clock.next())).toBe(86_400_000);
  expect(keysOf(await got(1))).toEqual(['k']);
});

test('wrong arguments are refused at once', () => {
  const client = createClient();
  expect(() => onExpiry({}, { stream: 's' }, () => {})).toThrow(/client/);
  expect(() => onExpiry(client, () => {})).toThrow(/stream/);
  expect(() => onExpiry(client, { stream: 's', retryAfterMs: 0 }, () => {})).toThrow(/retryAfterMs/);
  expect(() => onExpiry(client, { stream: 's' })).toThrow(/function/);
});

test('the package loads it alone', async () => {
  const { stdout } = await node('-p', "require('mayflydb/worker'), Object.keys(require.cache).length");
  expect(stdout.trim()).toBe('1');
});
