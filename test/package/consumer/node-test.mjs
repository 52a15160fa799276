import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';
import { useModules } from './modules.cjs';

test('import and require give the same module', () => {
  assert.equal(createRequire(import.meta.url)('mayflydb').startServer, startServer);
});

test('the date clock follows mock timers', async (t) => {
  t.mock.timers.enable({ now: 1_000_000 });
  const server = await startServer({ clock: 'date' });
  const redis = new Redis(server.url);
  await redis.set('code', '482913', 'EX', 300);
  t.mock.timers.tick(299_999);
  assert.equal(await redis.eval('return redis.call("PTTL", KEYS[1])', 1, 'code'), 1);
  t.mock.timers.tick(1);
  assert.equal(await redis.get('code'), null);
  await redis.quit();
  await server.close();
});

test('the types of modules and search load', async () => {
  const server = await startServer({ listen: false });
  await useModules(server).finally(() => server.close());
});
