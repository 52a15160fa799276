import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { error, play } from '../support/cases';
import { onBoth, startMayfly, startMayflyProcess, until } from '../support/servers';
import { encode } from '../support/wire';

const MB = 1024 * 1024;
const MEGABYTE = 'x'.repeat(MB);

onBoth('limits', (start) => {
  test('maxclients', async () => {
    const { connect } = await start({ maxclients: 1 });
    const first = await connect();
    await first.run('PING');
    expect(await (await connect()).next()).toEqual({ error: 'ERR max number of clients reached' });
    expect(await first.info('rejected_connections')).toBe('1');
  });

  test('only small frames before AUTH', async () => {
    const { connect } = await start({ requirepass: 'pw' });
    for (const [frame, reason] of [
      ['*11\r\n', 'unauthenticated multibulk length'],
      ['*1\r\n$16385\r\n', 'unauthenticated bulk length'],
    ]) {
      const wire = await connect();
      wire.socket.write(frame);
      expect(await wire.next()).toEqual(error(reason));
    }
    const replies = await (await connect()).pipeline([
      ['AUTH', 'pw'],
      ['SET', 'k', MEGABYTE],
    ]);
    expect(replies).toEqual(['OK', 'OK']);
  });

  test('a reply over the hard limit is never sent', async () => {
    const wire = await (await start({ 'client-output-buffer-limit': 'normal 500kb 0 0' })).connect();
    // Redis 8.6 does not count a large string that it sends without copying.
    await wire.call('RPUSH', 'k', MEGABYTE);
    await expect(wire.run('LINDEX k 0')).rejects.toThrow('closed');
  });
});

/** Publishes until the subscriber has a backlog of about this size, or is gone. */
async function stallSubscriber(connect, megabytes) {
  const [publisher, subscriber] = [await connect(), await connect()];
  await subscriber.run('SUBSCRIBE news');
  subscriber.socket.pause();
  for (let i = 0; i < megabytes && (await publisher.call('PUBLISH', 'news', MEGABYTE)) === 1; i++);
  return publisher;
}

test('a stalled subscriber is cut off as its backlog reaches the hard limit', async () => {
  const wire = await stallSubscriber(
    (await startMayfly({ 'client-output-buffer-limit': 'pubsub 4mb 0 0' })).connect,
    28,
  );
  expect(await wire.run('PUBLISH news hi')).toBe(0);
});

test('a subscriber that stays over the soft limit is cut off, though nothing more is sent', async () => {
  const { connect } = await startMayfly({ 'client-output-buffer-limit': 'pubsub 0 100kb 1' });
  const wire = await stallSubscriber(connect, 24);
  await until(async () => (await wire.info('client_output_buffer_limit_disconnections')) === '1');
  expect(await wire.run('PUBLISH news hi')).toBe(0);
});

test('maxmemory-clients drops the largest client', async () => {
  const wire = await stallSubscriber((await startMayfly({ 'maxmemory-clients': '6mb' })).connect, 28);
  await until(async () => (await wire.info('evicted_clients')) === '1');
  expect(await wire.run('PUBLISH news hi')).toBe(0);
});

test('timeout drops idle clients, but not those that wait or listen', async () => {
  const clock = new ManualClock(1_000_000);
  const { connect, engine } = await startMayfly({ timeout: 10 }, { clock });
  const [idle, subscriber, monitor, waiter] = [
    await connect(),
    await connect(),
    await connect(),
    await connect(),
  ];
  await Promise.all([idle.run('PING'), subscriber.run('SUBSCRIBE news'), monitor.run('MONITOR')]);
  waiter.send('BLPOP', 'queue', 0);
  await until(() => engine.blocking.waits.size === 1);
  await (await connect()).run('MAYFLY CLOCK ADVANCE 11000');
  await idle.closed;
  await play(await connect(), [['PUBLISH news hi', 1], ['RPUSH queue job']]);
  expect(await waiter.next()).toEqual(['queue', 'job']);
  expect(await waiter.run('CLIENT LIST')).toContain('flags=O');
});

test.skipIf(process.platform !== 'linux')('misbehaving clients are dropped with memory bounded', async () => {
  vi.stubEnv('NODE_OPTIONS', '--max-old-space-size=64');
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await startMayflyProcess({ requirepass: 'pw', 'client-query-buffer-limit': '8mb' });
  const logIn = async () => {
    const wire = await server.connect();
    await wire.run('AUTH pw');
    return wire;
  };
  /** Sends up to 400 MB and reads nothing. */
  const flood = async ({ socket }, chunk) => {
    socket.pause();
    for (let sent = 0; sent < 400 * MB && !socket.destroyed; sent += chunk.length) {
      await new Promise((resolve) => socket.write(chunk, resolve));
    }
    expect(socket.destroyed).toBe(true);
  };

  await flood(await server.connect(), Buffer.concat(Array(10_000).fill(encode(['PING']))));
  const [endless, queueing, oversized] = [await logIn(), await logIn(), await logIn()];
  endless.socket.write(`*1\r\n$${500 * MB}\r\n`);
  await flood(endless, MEGABYTE);
  await queueing.run('MULTI');
  await flood(queueing, encode(['SET', 'k', MEGABYTE]));
  oversized.socket.write(`*1\r\n$${513 * MB}\r\n`);
  expect(await oversized.next()).toEqual(error('invalid bulk length'));
  const wire = await stallSubscriber(logIn, 400);

  expect(await wire.run('PUBLISH news hi')).toBe(0);
  const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/status`, 'utf8'))[1];
  expect(peakKb * 1024).toBeLessThan(320 * MB);
});

test('an unexpected exception is logged and answered, and disturbs nothing else', async () => {
  const log = { debug() {}, info() {}, warn() {}, error: vi.fn() };
  const { connect, engine } = await startMayfly({}, { log });
  const [wire, other] = [await connect(), await connect()];
  const db = engine.keyspace.database(0);
  const read = db.read.bind(db);
  vi.spyOn(db, 'read').mockImplementation((key, ...rest) => {
    if (key.toString() === 'cursed') throw new TypeError('a bug');
    return read(key, ...rest);
  });
  const replies = await wire.pipeline([
    ['ECHO', 'before'],
    ['HMGET', 'cursed', 'a', 'b'],
    ['ECHO', 'after'],
  ]);
  expect(replies).toEqual(['before', error('internal error'), 'after']);
  expect(log.error).toHaveBeenCalledOnce();
  expect(await other.run('PING')).toBe('PONG');
});
