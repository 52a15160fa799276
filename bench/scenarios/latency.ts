import type { Scenario } from '../support/bench';
import { KEY, STRINGS, VALUE } from '../support/core';
import { redisBenchmark } from '../support/load';

/** The latency below which this share of requests fell, from redis-benchmark's distribution. */
function latencyAt(report: string, percent: number): number {
  const steps = [...report.matchAll(/^([\d.]+)% <= ([\d.]+) milliseconds/gm)];
  return Number(steps.find(([, share]) => Number(share) >= percent)?.[2]);
}

export const scenario: Scenario = async (bench) => {
  const figures = await bench.onEach({}, async (server) => {
    await STRINGS.load?.(server, bench);
    const results: Record<string, number> = {};
    for (const command of [
      ['GET', KEY],
      ['SET', KEY, VALUE, 'EX', 3600],
    ]) {
      const run = (requests: number): Promise<string> =>
        redisBenchmark(server, ['-n', requests, '-r', 1_000_000, ...command]);
      await run(50_000);
      const report = await run(bench.size(300_000));
      const name = command.length > 2 ? 'SET EX' : 'GET';
      for (const percent of [50, 99.9]) results[`${name}, p${percent}`] = latencyAt(report, percent);
    }
    return results;
  });
  return [bench.table('Latency in ms, 50 connections, no pipeline', figures)];
};
