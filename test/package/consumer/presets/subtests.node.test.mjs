import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { server } from 'mayflydb/node-test';

const redis = new Redis(process.env.REDIS_URL);

await test('subtests share the data of their parent', async (t) => {
  t.after(() => redis.incr('n'));
  assert.equal(await redis.incr('n'), 1);
  await t.test('first', async () => assert.equal(await redis.incr('n'), 2));
  await t.test('second', async () => assert.equal(await redis.incr('n'), 3));
});

await test('a test may skip itself', async (t) => {
  assert.equal(await redis.incr('n'), 1);
  t.skip();
});

await test("a child process uses the test's server", async () => {
  assert.equal(await redis.incr('n'), 1);
  const words = ['--import', 'mayflydb/node-test', '-p', 'process.env.REDIS_URL'];
  assert.equal((await promisify(execFile)(process.execPath, words)).stdout.trim(), server.url);
});

await test('a client that is between two tries at the end does not hang the file', async () => {
  redis.on('error', () => {});
  await server.faults.goDown();
});
