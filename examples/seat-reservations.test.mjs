// A seat is held for ten minutes. When a hold runs out, a worker puts the seat back on sale, even if the worker
// was down at the time: the expiry stream keeps the news until someone acknowledges it.

import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';
import { onExpiry } from 'mayflydb/worker';

const MINUTE = 60_000;

/** `free:<show>` is the set of seats on sale. `holds:<show>` and `sold:<show>` are hashes from seat to customer. */
const HOLD = `
  if redis.call('SREM', KEYS[1], ARGV[1]) == 0 then return 0 end
  return redis.call('HSETEX', KEYS[2], 'PX', ARGV[3], 'FIELDS', 1, ARGV[1], ARGV[2])`;

/** Deleting the hold is no expiry, so a seat that was paid for never reaches the worker. */
const PAY = `
  if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
  redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
  return redis.call('HDEL', KEYS[1], ARGV[1])`;

/** A worker may be given an expiry twice, and the seat may have been taken in between. */
const RELEASE = `
  if redis.call('HEXISTS', KEYS[2], ARGV[1]) + redis.call('HEXISTS', KEYS[3], ARGV[1]) > 0 then return 0 end
  return redis.call('SADD', KEYS[1], ARGV[1])`;

async function hold(redis, show, seat, customer) {
  return (await redis.eval(HOLD, 2, `free:${show}`, `holds:${show}`, seat, customer, 10 * MINUTE)) === 1;
}

async function pay(redis, show, seat, customer) {
  return (await redis.eval(PAY, 2, `holds:${show}`, `sold:${show}`, seat, customer)) === 1;
}

async function release(redis, show, seat) {
  await redis.eval(RELEASE, 3, `free:${show}`, `holds:${show}`, `sold:${show}`, seat);
}

test('seats that were not paid for go back on sale', async (t) => {
  const server = await startServer({
    clock: 'manual',
    'expiry-stream': 'expired',
    'expiry-stream-match': 'holds:*',
  });
  const redis = new Redis(server.url);
  t.after(() => redis.quit().then(() => server.close()));
  await redis.sadd('free:matinee', 'A1', 'A2');

  assert.equal(await hold(redis, 'matinee', 'A1', 'customer:1'), true);
  assert.equal(await hold(redis, 'matinee', 'A2', 'customer:2'), true);
  assert.equal(await hold(redis, 'matinee', 'A2', 'customer:3'), false);
  assert.equal(await pay(redis, 'matinee', 'A1', 'customer:1'), true);

  // The second hold runs out while no worker is listening.
  await server.clock.advance(10 * MINUTE);
  assert.equal(await pay(redis, 'matinee', 'A2', 'customer:2'), false);

  const news = new EventEmitter();
  const worker = onExpiry(redis, { stream: 'expired' }, async ({ key, field, value }) => {
    await release(redis, key.slice('holds:'.length), field);
    news.emit('released', `${value} lost ${field}`);
  });
  assert.deepEqual(await once(news, 'released'), ['customer:2 lost A2']);
  await worker.close();

  assert.deepEqual(await redis.smembers('free:matinee'), ['A2']);
  assert.equal(await hold(redis, 'matinee', 'A2', 'customer:3'), true);
  assert.equal(await redis.xlen('expired'), 0);
});
