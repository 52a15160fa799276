import { Redis } from 'ioredis';
import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { mixedCommand } from '../support/mix';

const REQUESTS = 200_000;
const CALLERS = 50;
/** V8 is still compiling in the second, and nearly done by the last. */
const ROUNDS = 6;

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
      const mode = enableAutoPipelining ? 'Auto-pipelined' : 'Plain';
      for (let round = 1; round <= ROUNDS; round++) {
        const [cpuBefore, startedAt] = [server.cpuNs(), performance.now()];
        await run();
        if (round !== 2 && round !== ROUNDS) continue;
        const count = bench.size(REQUESTS);
        results[`${mode}, run ${round}: server ns per command`] = (server.cpuNs() - cpuBefore) / count;
        results[`${mode}, run ${round}: thousands a second`] = count / (performance.now() - startedAt);
      }
      redis.disconnect();
    }
    return results;
  });
  return [bench.table('The mix through ioredis, 50 callers on one connection, runs of 200,000', figures)];
};
