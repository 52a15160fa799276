// A BullMQ job that is delayed by a day. BullMQ reads `Date.now()`, so the server follows the same fake date.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { startServer } from 'mayflydb';

const DAY = 86_400_000;

test('the reminder is sent a day later', async (t) => {
  t.mock.timers.enable({ apis: ['Date'], now: Date.now() });
  const server = await startServer({ clock: 'date' });
  const connection = new Redis(server.url, { maxRetriesPerRequest: null });
  const queue = new Queue('mail', { connection });
  const job = await queue.add('reminder', { user: 42 }, { delay: DAY });
  const worker = new Worker('mail', async () => Date.now(), { connection });
  t.after(async () => {
    await Promise.all([worker.close(), queue.close()]);
    await connection.quit();
    await server.close();
  });

  // Let the worker go to sleep before time moves.
  while (!(await connection.info('clients')).includes('blocked_clients:1'));
  assert.equal(await job.getState(), 'delayed');

  t.mock.timers.tick(DAY);
  const [, sentAt] = await once(worker, 'completed');
  assert.equal(sentAt - job.timestamp, DAY);
});
