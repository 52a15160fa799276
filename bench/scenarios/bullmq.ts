import { Queue, Worker } from 'bullmq';
import type { Scenario } from '../support/bench';
import type { RunningServer } from '../support/servers';

const JOBS = 30_000;
const BULK = 500;
const CONCURRENCY = 50;

/** Server CPU microseconds for each job, from being added to being completed and removed. */
async function runJobs(server: RunningServer, count: number): Promise<number> {
  const connection = { host: '127.0.0.1', port: server.port };
  const queue = new Queue('work', { connection, defaultJobOptions: { removeOnComplete: true } });
  const worker = new Worker('work', async (job) => job.data.index, { connection, concurrency: CONCURRENCY });
  const cpuBefore = server.cpuNs();
  let left = count;
  const done = new Promise<void>((resolve) => worker.on('completed', () => --left === 0 && resolve()));
  for (let first = 0; first < count; first += BULK) {
    await queue.addBulk(
      Array.from({ length: BULK }, (_, i) => ({ name: 'job', data: { index: first + i } })),
    );
  }
  await done;
  const microseconds = (server.cpuNs() - cpuBefore) / count / 1000;
  await Promise.all([worker.close(), queue.close()]);
  return Math.round(microseconds);
}

export const scenario: Scenario = async (bench) => {
  const count = bench.size(JOBS);
  const figures = await bench.onEach({}, async (server) => ({
    [`The first ${count} jobs`]: await runJobs(server, count),
    [`The second ${count}`]: await runJobs(server, count),
    [`The third ${count}`]: await runJobs(server, count),
  }));
  return [bench.table('BullMQ: server CPU per job, µs', figures)];
};
