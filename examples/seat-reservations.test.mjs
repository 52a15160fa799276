// A seat is held for ten minutes. When a hold runs out, a worker puts the seat back on sale, even if the worker
// was down at the time: the expiry stream keeps the news until someone acknowledges it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';

const MINUTE = 60_000;

/** `free:<show>` is the set of seats on sale, and `holds:<show>` a hash from seat to customer. */
const HOLD = `
  if redis.call('SREM', KEYS[1], ARGV[1]) == 0 then return 0 end
  return redis.call('HSETEX', KEYS[2], 'PX', ARGV[3], 'FIELDS', 1, ARGV[1], ARGV[2])`;

/** Deleting the hold is no expiry, so a seat that was paid for never reaches the worker. */
const PAY = `
  if redis.call('HGET', KEYS[1], ARGV[1]) ~= ARGV[2] then return 0 end
  return redis.call('HDEL', KEYS[1], ARGV[1])`;

async function hold(redis, show, seat, customer) {
  return (await redis.eval(HOLD, 2, `free:${show}`, `holds:${show}`, seat, customer, 10 * MINUTE)) === 1;
}

async function pay(redis, show, seat, customer) {
  return (await redis.eval(PAY, 1, `holds:${show}`, seat, customer)) === 1;
}

/** With the ID "0", gives what this worker read before and never acknowledged; with ">", waits for news. */
async function read(redis, id) {
  const [[, entries]] = await redis.xreadgroup(
    'GROUP',
    'box-office',
    'worker-1',
    'BLOCK',
    0,
    'STREAMS',
    'expired',
    id,
  );
  return entries;
}

/** Returns who lost which seat. */
async function release(redis, entries) {
  const released = [];
  for (const [id, words] of entries) {
    const entry = new Map(words.flatMap((word, i) => (i % 2 === 0 ? [[word, words[i + 1]]] : [])));
    const show = entry.get('key').slice('holds:'.length);
    // In one transaction with the XACK, so that a crash cannot free a seat twice.
    await redis
      .multi()
      .sadd(`free:${show}`, entry.get('field'))
      .xack('expired', 'box-office', id)
      .xdel('expired', id)
      .exec();
    released.push(`${entry.get('value')} lost ${entry.get('field')}`);
  }
  return released;
}

test('seats that were not paid for go back on sale', async (t) => {
  const server = await startServer({
    clock: 'manual',
    'expiry-stream': 'expired',
    'expiry-stream-match': 'holds:*',
  });
  const redis = new Redis(server.url);
  t.after(() => redis.quit().then(() => server.close()));
  await redis.xgroup('CREATE', 'expired', 'box-office', 0, 'MKSTREAM');
  await redis.sadd('free:matinee', 'A1', 'A2');

  assert.equal(await hold(redis, 'matinee', 'A1', 'customer:1'), true);
  assert.equal(await hold(redis, 'matinee', 'A2', 'customer:2'), true);
  assert.equal(await hold(redis, 'matinee', 'A2', 'customer:3'), false);
  assert.equal(await pay(redis, 'matinee', 'A1', 'customer:1'), true);

  // The second hold runs out while no worker is listening.
  await server.clock.advance(10 * MINUTE);
  assert.equal(await pay(redis, 'matinee', 'A2', 'customer:2'), false);

  // A worker reads the entry and dies before acting on it. Its successor starts with what was left pending.
  await read(redis, '>');
  assert.deepEqual(await release(redis, await read(redis, '0')), ['customer:2 lost A2']);

  assert.deepEqual(await redis.smembers('free:matinee'), ['A2']);
  assert.equal(await hold(redis, 'matinee', 'A2', 'customer:3'), true);
  assert.equal(await redis.xlen('expired'), 0);
});
