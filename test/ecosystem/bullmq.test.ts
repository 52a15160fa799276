import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { startMayfly, until } from '../support/servers';

/** Makes BullMQ's objects on a new server, and closes them before it. */
async function setUp() {
  const { port } = await startMayfly();
  const connection = { host: '127.0.0.1', port };
  const closing = (it) => {
    onTestFinished(() => it.close());
    return it;
  };
  return {
    queue: closing(new Queue('work', { connection })),
    worker: (processor, options) => closing(new Worker('work', processor, { connection, ...options })),
    flows: () => closing(new FlowProducer({ connection })),
    events: () => closing(new QueueEvents('work', { connection, lastEventId: '0' })),
  };
}

const completed = (queue, count) => until(async () => (await queue.getCompletedCount()) >= count);

test('jobs run by priority, and a delayed one not before its time', async () => {
  const { queue, worker } = await setUp();
  await queue.addBulk([3, 1, 2].map((priority) => ({ name: `p${priority}`, data: {}, opts: { priority } })));
  const order = [];
  worker(async (job) => order.push(job.name));
  await completed(queue, 3);
  const { id } = await queue.add('later', {}, { delay: 50 });
  await completed(queue, 4);
  expect(order).toEqual(['p1', 'p2', 'p3', 'later']);
  const { processedOn, timestamp } = await queue.getJob(id);
  expect(processedOn - timestamp).toBeGreaterThanOrEqual(50);
});

test('a job is retried after a backoff, and QueueEvents tells its story', async () => {
  const { queue, worker, events } = await setUp();
  const listener = events();
  const seen = [];
  for (const name of ['delayed', 'progress', 'completed']) listener.on(name, () => seen.push(name));
  worker(async (job) => {
    if (job.attemptsMade === 0) throw new Error('first try');
    await job.updateProgress(50);
    return { echo: job.data.text };
  });
  const job = await queue.add('flaky', { text: 'héllo' }, { attempts: 2, backoff: 10 });
  expect(await job.waitUntilFinished(listener)).toEqual({ echo: 'héllo' });
  await until(() => seen.length === 3);
  expect(seen).toEqual(['delayed', 'progress', 'completed']);
});

test("a flow's parent gets its children's results", async () => {
  const { queue, worker, flows } = await setUp();
  const children = [1, 2, 3].map((n) => ({ name: 'child', queueName: 'work', data: { n } }));
  const { job } = await flows().add({ name: 'parent', queueName: 'work', children });
  worker(async (it) => it.data.n ?? Object.values(await it.getChildrenValues()).sort());
  await completed(queue, 4);
  expect((await queue.getJob(job.id)).returnvalue).toEqual([1, 2, 3]);
});

test('a scheduler repeats its job', async () => {
  const { queue, worker } = await setUp();
  await queue.upsertJobScheduler('tick', { every: 30, limit: 3 }, { data: { kind: 'tick' } });
  worker(async (job) => job.data.kind);
  await completed(queue, 3);
  expect((await queue.getCompleted()).map((job) => job.returnvalue)).toEqual(['tick', 'tick', 'tick']);
});

test('a stalled job goes to another worker', async () => {
  const { queue, worker } = await setUp();
  await queue.add('abandoned', {});
  await worker(null, { lockDuration: 20 }).getNextJob('token');
  worker(async () => 'rescued', { stalledInterval: 30 });
  await completed(queue, 1);
  expect(await queue.getCompleted()).toMatchObject([{ returnvalue: 'rescued', stalledCounter: 1 }]);
});

test('a queue of more jobs than one unpack takes is drained', async () => {
  const { queue } = await setUp();
  await queue.addBulk(
    Array.from({ length: 7100 }, () => ({ name: 'many', data: {}, opts: { delay: 3_600_000 } })),
  );
  await queue.drain(true);
  expect(await queue.count()).toBe(0);
});
