import { Redis } from 'ioredis';
import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { mixedCommand } from '../support/mix';

const REQUESTS = 200_000;
const CALLERS = 50;

export const scenario: Scenario = async (bench) => {
  const figures = await bench.onEach({}, async (server) => {
    const results: Record<string, number> = {};
    for (const enableAutoPipelining of [true, false]) {
      const redis = new Redis({ port: server.port, host: '127.0.0.1', enableAutoPipelining });
      const random = new Random(1);
      const call = async (): Promise<void> => {
        for (let i = 0; i < bench.size(REQUESTS) / CALLERS; i++) {
          const [name, ...words] = mixedCommand(random, 10_000, VALUE);
          await redis.call(String(name), ...words);
        }
      };
      const run = (): Promise<unknown> => Promise.all(Array.from({ length: CALLERS }, call));
      await run();
      const [cpuBefore, startedAt] = [server.cpuNs(), performance.now()];
      await run();
      const mode = enableAutoPipelining ? 'Auto-pipelined' : 'Plain';
      results[`${mode}: server ns per command`] = (server.cpuNs() - cpuBefore) / bench.size(REQUESTS);
      results[`${mode}: thousands a second`] = bench.size(REQUESTS) / (performance.now() - startedAt);
      redis.disconnect();
    }
    return results;
  });
  return [bench.table('The mix through ioredis, 50 callers on one connection', figures)];
};
