// A move of the clock waits for the app.

import { stat } from 'node:fs/promises';
import { Queue, Worker } from 'bullmq';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { sleep } from '../../src/base/time/real-time';
import { CLIENTS, embed } from './support';

const MINUTE = 60_000;
const EXPIRED = '__keyevent@0__:expired';
const TIMERS = ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];

const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

afterEach(() => vi.useRealTimers());

describe.each(
  Object.keys(CLIENTS).flatMap((client) => [
    [client, 'manual'],
    [client, 'date'],
  ]),
)('with %s, the %s clock', (client, clock) => {
  async function begin() {
    if (clock === 'date') vi.useFakeTimers({ toFake: TIMERS });
    const { server } = await embed({ clock, 'notify-keyspace-events': 'Ex' });
    return { server, start: server.clock.now, open: (url = server.url) => CLIENTS[client](url) };
  }

  test.each([
    ['a few commands', () => {}, {}],
    ['a file', () => stat(import.meta.filename), {}],
    ['a real timer', () => sleep(1), { quietMs: 5 }],
    ['long work before a real timer', () => stall(6) && sleep(1), { quietMs: 5 }],
  ])('waits for a subscriber that renews a key, with %s', async (_, work, options) => {
    const { server, start, open } = await begin();
    const [redis, subscriber] = [open(), open()];
    await subscriber.subscribe(EXPIRED, async (key) => {
      await redis.call('INCR', 'runs');
      await work();
      await redis.call('RPUSH', 'times', (await redis.call('TIME'))[0]);
      await redis.call('SET', key, 1, 'EX', 45);
    });
    await redis.call('SET', 'lease', 1, 'EX', 45);
    expect(await server.clock.advance(9 * MINUTE, options)).toBe(start + 9 * MINUTE);
    const times = Array.from({ length: 12 }, (_, i) => String(Math.floor(start / 1000) + 45 * (i + 1)));
    expect(await server.call('LRANGE', 'times', 0, -1)).toEqual(times);
  });

  test('waits for a stream worker, at each of its timeouts', async () => {
    const { server, open } = await begin();
    const redis = open();
    await server.call('XGROUP', 'CREATE', 'jobs', 'g', '$', 'MKSTREAM');
    (async () => {
      for (;;) {
        await redis.call(...'XREADGROUP GROUP g me BLOCK 5000 STREAMS jobs >'.split(' '));
        await server.call('INCR', 'rounds');
      }
    })().catch(() => {});
    await server.clock.advance(MINUTE);
    expect(await server.call('GET', 'rounds')).toBe('12');
  });

  test.each(['127.0.0.1', 'localhost'])('times out a client that is still connecting to %s', async (host) => {
    const { server, open } = await begin();
    const popped = open(`redis://${host}:${server.port}`).call('BLPOP', 'queue', 5);
    await server.clock.advance(5000);
    expect(await popped).toBeNull();
  });

  test('leaves a blocked client its time when it goes back', async () => {
    const { server, start, open } = await begin();
    const popped = open().call('BLPOP', 'queue', 5);
    await server.clock.set(start - MINUTE);
    expect(await server.clock.next()).toBe(start - MINUTE + 5000);
    expect(await popped).toBeNull();
  });
});

test('a client that never stops does not stop the clock', async () => {
  const { server, wire } = await embed({ clock: 'manual' });
  await wire.run('SET a 1 PX 10');
  let isChatting = true;
  const chatter = (async () => {
    while (isChatting) await wire.run('PING');
  })();
  await server.clock.advance(10);
  isChatting = false;
  await chatter;
  expect(await wire.run('DBSIZE')).toBe(0);
});

describe('under fake timers', () => {
  test.each(Object.keys(CLIENTS))('timers and deadlines come in order, for %s', async (client) => {
    vi.useFakeTimers({ now: 0, toFake: TIMERS });
    const { server } = await embed({ clock: 'date', 'notify-keyspace-events': 'Ex' });
    const [redis, seen] = [CLIENTS[client](server.url), []];
    CLIENTS[client](server.url).subscribe(EXPIRED, (key) => seen.push([Date.now(), key]));
    redis.call('SET', 'a', 1, 'PX', 250);
    const timer = setInterval(async () => seen.push([Date.now(), await redis.call('PTTL', 'a')]), 100);
    await server.clock.advance(300);
    clearInterval(timer);
    expect(seen).toEqual([
      [100, 150],
      [200, 50],
      [250, 'a'],
      [300, -2],
    ]);
  });

  test("BullMQ's delays and retries come on time", async () => {
    vi.useFakeTimers({ now: 1e12, toFake: TIMERS });
    const { server } = await embed({ clock: 'date' });
    const connection = { host: server.host, port: server.port };
    const [queue, tries] = [new Queue('mail', { connection }), []];
    const send = async () => {
      if (tries.push(Date.now() - 1e12) < 3) throw new Error('Try again');
    };
    const worker = new Worker('mail', send, { connection });
    onTestFinished(() => Promise.all([worker.close(), queue.close()]));
    const backoff = { type: 'exponential', delay: 10_000 };
    const job = await queue.add('reminder', {}, { delay: MINUTE, attempts: 3, backoff });
    await server.clock.advance(2 * MINUTE);
    expect([tries, await job.getState()]).toEqual([[60_000, 70_000, 90_000], 'completed']);
  });

  test('a move may be longer than any timer', async () => {
    vi.useFakeTimers({ now: 0 });
    const { server } = await embed({ clock: 'date' });
    await server.clock.advance(2 ** 33);
    expect([Date.now(), vi.getTimerCount()]).toEqual([2 ** 33, 0]);
  });

  test("a timer's error rejects the move, and so does the lack of fakes", async () => {
    const { server } = await embed({ clock: 'date' });
    await expect(server.clock.advance(1)).rejects.toThrow('fake timers');
    vi.useFakeTimers();
    setTimeout(() => expect.unreachable('in the app'), 5);
    await expect(server.clock.advance(10)).rejects.toThrow('in the app');
    expect(vi.getTimerCount()).toBe(0);
  });
});
