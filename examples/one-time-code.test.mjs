// A one-time code that lives for five minutes, inside a profile that stays.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startServer } from 'mayflydb';
import { createClient } from 'redis';

test('the code expires, and the profile does not', async (t) => {
  const server = await startServer({ clock: 'manual' });
  const redis = await createClient({ url: server.url }).connect();
  t.after(() => redis.close().then(() => server.close()));

  await redis.hSet('user:42', { plan: 'basic', code: '482913' });
  await redis.hExpire('user:42', 'code', 300);

  await server.clock.advance(299_999);
  assert.equal(await redis.hGet('user:42', 'code'), '482913');

  await server.clock.advance(1);
  assert.deepEqual(await redis.hKeys('user:42'), ['plan']);
});
