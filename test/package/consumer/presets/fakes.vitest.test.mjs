import { server } from 'mayflydb/vitest';
import { createClient } from 'redis';
import { describe, expect, test, vi } from 'vitest';

const redis = await createClient({ url: process.env.REDIS_URL }).connect();

test('no other file shares the server', async () => {
  expect(await server.call('DBSIZE')).toBe(0);
});

test('plain fake timers do not hang node-redis', async ({ onTestFinished }) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  expect(await redis.incr('n')).toBe(1);
});

test('the server stays when the modules are reset', async () => {
  vi.resetModules();
  expect((await import('mayflydb/vitest')).server).toBe(server);
});

test('a test may skip itself', async ({ skip }) => {
  await redis.incr('n');
  skip();
});

test('each try starts anew', { repeats: 2 }, async () => {
  expect(await redis.incr('n')).toBe(1);
});

describe.concurrent('tests that overlap', () => {
  test('share the data', () => redis.rPush('queue', ['a', 'b']));
  test('until the last has ended', async () => {
    await server.call('BLPOP', 'queue', 0);
    await server.whenQuiet({ quietMs: 10 });
    expect(await redis.lLen('queue')).toBe(1);
  });
});
