import { Redis } from 'ioredis';
import { expect, test, vi } from 'vitest';

// Before the package is loaded, as a setup file would.
vi.useFakeTimers({ now: 0 });
const { startServer } = await import('mayflydb');

test('the real clock ignores fake timers', async () => {
  const server = await startServer();
  const redis = new Redis(server.url);
  expect(Number((await redis.time())[0])).toBeGreaterThan(1e9);
  expect(await redis.blpop('queue', 0.01)).toBeNull();
  await redis.quit();
  await server.close();
});

test('the date clock follows them', async () => {
  const server = await startServer({ clock: 'date', listen: false });
  const redis = new Redis({ Connector: server.Connector });
  await redis.set('code', '482913', 'EX', 300);
  vi.advanceTimersByTime(300_000);
  expect(await redis.get('code')).toBeNull();
  await redis.quit();
  await server.close();
});
