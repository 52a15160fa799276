// Cluster clients keep working, and lose no write that was acknowledged, while slots move and primaries change.

import { Queue, Worker } from 'bullmq';
import { Cluster } from 'ioredis';
import { createCluster } from 'redis';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../src';
import { until } from '../support/servers';

const KEYS = ['{jobs}:a', '{jobs}:b', 'c', 'd', 'e'];
const PATIENT = {
  retryDelayOnFailover: 10,
  retryDelayOnTryAgain: 10,
  retryDelayOnClusterDown: 10,
  maxRedirections: 1000,
};

async function start() {
  const cluster = await startCluster({ shards: 3, replicas: 1 });
  onTestFinished(() => cluster.close());
  return cluster;
}

/** Moves the slot of `{jobs}`, and then has its new primary replaced, first in good order and then by its death. */
async function disturb(cluster, progress) {
  const target = cluster.primaries.find((it) => it !== cluster.ownerOf('{jobs}'));
  await progress();
  const move = await cluster.beginSlotMove('{jobs}', target);
  await progress('halfway');
  await move.finish();
  await progress();
  const heir = await cluster.failover(target);
  await progress();
  await cluster.kill(heir);
  await progress();
  expect(cluster.ownerOf('{jobs}')).toBe(target);
}

const CLIENTS = {
  async ioredis({ seeds }) {
    const redis = new Cluster(seeds, PATIENT).on('error', () => {});
    onTestFinished(() => redis.disconnect());
    return { add: (key, member) => redis.sadd(key, member), list: (key) => redis.smembers(key) };
  },
  async 'node-redis'({ seeds }) {
    const redis = await createCluster({ rootNodes: seeds })
      .on('error', () => {})
      .connect();
    onTestFinished(() => redis.destroy());
    return { add: (key, member) => redis.sAdd(key, member), list: (key) => redis.sMembers(key) };
  },
};

test.each(Object.keys(CLIENTS))('%s writes through a resharding and two failovers', async (name) => {
  const cluster = await start();
  const { add, list } = await CLIENTS[name](cluster);
  const acknowledged = [];
  let isDone = false;
  const writing = (async () => {
    for (let round = 0; !isDone; round++) {
      // A write that is under way when its node dies may fail. An app tries it again.
      await until(() => Promise.all(KEYS.map((key) => add(key, String(round)))).catch(() => false));
      acknowledged.push(String(round));
    }
  })();
  const progress = () => {
    const wanted = acknowledged.length + 5;
    return until(() => acknowledged.length >= wanted);
  };
  await disturb(cluster, progress).finally(() => (isDone = true));
  await writing;
  for (const key of KEYS) expect((await list(key)).sort()).toEqual(acknowledged.sort());
});

test('BullMQ runs every job through a resharding and two failovers', async () => {
  const cluster = await start();
  const connection = new Cluster(cluster.seeds, { ...PATIENT, redisOptions: { maxRetriesPerRequest: null } });
  const done = new Set();
  const queue = new Queue('{jobs}', { connection });
  const worker = new Worker('{jobs}', async ({ id }) => void done.add(id), {
    connection,
    runRetryDelay: 10,
    drainDelay: 1,
  });
  for (const it of [connection, queue, worker]) it.on('error', () => {});
  onTestFinished(() => worker.close(true).then(() => connection.disconnect()));
  const added = [];
  await disturb(cluster, async (stage) => {
    const jobs = Array.from({ length: 10 }, (_, i) => ({
      name: 'job',
      data: {},
      opts: { jobId: `job-${added.length + i}` },
    }));
    added.push(...jobs.map(({ opts }) => opts.jobId));
    const adding = Promise.all(jobs.map(({ name, data, opts }) => queue.add(name, data, opts)));
    // Its scripts name keys that exist on neither side, which gets TRYAGAIN until the slot has moved.
    if (stage !== 'halfway') await adding.then(() => until(() => done.size === added.length));
  });
  expect([...done].sort()).toEqual(added.sort());
  await until(async () => (await queue.getCompletedCount()) === added.length);
});
