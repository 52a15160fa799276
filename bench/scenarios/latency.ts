import type { Bench, Scenario } from '../support/bench';
import { KEY, STRINGS, VALUE } from '../support/core';
import { redisBenchmark } from '../support/load';
import type { Figures } from '../support/report';
import type { RunningServer } from '../support/servers';

const WARM_UP_REQUESTS = 50_000;
const REQUESTS = 300_000;
const COMMANDS = { GET: ['GET', KEY], 'SET EX': ['SET', KEY, VALUE, 'EX', 3600] };

/** The latency below which this share of requests fell, from redis-benchmark's distribution. */
function latencyAt(report: string, percent: number): number {
  const steps = [...report.matchAll(/^([\d.]+)% <= ([\d.]+) milliseconds/gm)];
  return Number(steps.find(([, share]) => Number(share) >= percent)?.[2]);
}

/** The first run starts while V8 is still compiling. */
async function measure(bench: Bench, server: RunningServer): Promise<Figures> {
  await STRINGS.load?.(server, bench);
  const figures: Record<string, number> = {};
  for (const [name, command] of Object.entries(COMMANDS)) {
    const run = (requests: number): Promise<string> =>
      redisBenchmark(server, ['-n', bench.size(requests), '-r', 1_000_000, ...command]);
    await run(WARM_UP_REQUESTS);
    const [first, , third] = [await run(REQUESTS), await run(REQUESTS), await run(REQUESTS)];
    figures[`${name}, p50`] = latencyAt(first, 50);
    figures[`${name}, p99.9`] = latencyAt(first, 99.9);
    figures[`${name}, p99.9 in the third run`] = latencyAt(third, 99.9);
  }
  return figures;
}

export const scenario: Scenario = async (bench) => {
  const figures = await bench.medians(() => bench.onEach({}, (server) => measure(bench, server)));
  return [bench.table('Latency in ms, 50 connections, no pipeline, runs of 300,000', figures)];
};
