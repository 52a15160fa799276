// A BullMQ job that is delayed, fails once, and is tried again. One call moves the server, `Date` and the timers.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import FakeTimers from '@sinonjs/fake-timers';
import { Queue, Worker } from 'bullmq';
import { startServer } from 'mayflydb';

const MINUTE = 60_000;

test('the reminder is tried after five minutes, and again a minute later', async (t) => {
  const toFake = ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'];
  const fakes = FakeTimers.install({ now: Date.now(), toFake });
  const server = await startServer({ clock: 'date' });
  const connection = { host: server.host, port: server.port };

  const triedAfter = [];
  const send = async (job) => {
    triedAfter.push(Date.now() - job.timestamp);
    if (job.attemptsMade === 0) throw new Error('The mail server is down');
  };
  const [queue, worker] = [new Queue('mail', { connection }), new Worker('mail', send, { connection })];
  t.after(async () => {
    await Promise.all([worker.close(), queue.close()]);
    await server.close();
    fakes.uninstall();
  });

  const job = await queue.add('reminder', { user: 42 }, { delay: 5 * MINUTE, attempts: 2, backoff: MINUTE });
  await server.clock.advance(10 * MINUTE);

  assert.deepEqual(triedAfter, [5 * MINUTE, 6 * MINUTE]);
  assert.equal(await job.getState(), 'completed');
});
