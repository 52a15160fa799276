// A shopping cart that is forgotten half an hour after its last change.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';

const MINUTE = 60_000;

function addToCart(redis, user, item) {
  const key = `cart:${user}`;
  return redis
    .multi()
    .hincrby(key, item, 1)
    .pexpire(key, 30 * MINUTE)
    .exec();
}

test('each change gives the cart another half hour', async (t) => {
  const server = await startServer({ clock: 'manual' });
  const redis = new Redis(server.url);
  t.after(() => redis.quit().then(() => server.close()));

  await addToCart(redis, 42, 'tea');
  await server.clock.advance(29 * MINUTE);
  await addToCart(redis, 42, 'milk');

  await server.clock.advance(29 * MINUTE);
  assert.deepEqual({ ...(await redis.hgetall('cart:42')) }, { tea: '1', milk: '1' });

  await server.clock.advance(MINUTE);
  assert.equal(await redis.exists('cart:42'), 0);
});
