// 30M keys with TTLs and over 4 GB of values: grow, save, load, and expire all at once.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench, Scenario } from '../support/bench';
import { fill, longestWaitDuring, PROBE_LEAD_MS, padded, redisBenchmark } from '../support/load';
import type { RunningServer } from '../support/servers';

const KEYS = 30_000_000;
const VALUE_BYTES = 144;
const BASE_KEYS = 1_000_000;
const TIMED_REQUESTS = 2_000_000;
/** The keys' common deadline must fall after the slowest server has saved and loaded them. */
const LEAD_MS_PER_KEY = 0.0075;
const VALUE = 'v'.repeat(VALUE_BYTES);

async function costOfGet(server: RunningServer, keys: number): Promise<number> {
  const options = ['-q', '-n', TIMED_REQUESTS, '-P', 64, '-r', keys, 'GET', 'key:__rand_int__'];
  await redisBenchmark(server, options);
  const before = server.cpuNs();
  await redisBenchmark(server, options);
  return (server.cpuNs() - before) / TIMED_REQUESTS;
}

function load(server: RunningServer, from: number, to: number, deadline: number): Promise<void> {
  return fill(server, to - from, (i) => ['SET', `key:${padded(from + i)}`, VALUE, 'PXAT', deadline]);
}

async function waitFor(isDone: () => Promise<boolean>): Promise<void> {
  while (!(await isDone().catch(() => false))) await sleep(100);
}

async function measure(bench: Bench, first: RunningServer): Promise<Record<string, number>> {
  const keys = bench.size(KEYS);
  const deadline = Date.now() + 30_000 + keys * LEAD_MS_PER_KEY;
  await load(first, 0, BASE_KEYS, deadline);
  const baseCost = await costOfGet(first, BASE_KEYS);
  const growthWait = await longestWaitDuring(first, () => load(first, BASE_KEYS, keys, deadline));
  const fullCost = await costOfGet(first, keys);
  const residentGb = first.residentBytes() / 1e9;

  const savingAt = performance.now();
  await first.call('SAVE');
  const saveSeconds = (performance.now() - savingAt) / 1000;
  await first.stop({ keepData: true });
  const loadingAt = performance.now();
  const server = await bench.start(first.name, { dir: first.dir });
  await waitFor(async () => (await server.call('DBSIZE')) === keys || Date.now() > deadline);
  const loadSeconds = (performance.now() - loadingAt) / 1000;
  console.error(
    `  ${first.name}: ${JSON.stringify({ baseCost, fullCost, growthWait, saveSeconds, loadSeconds })}`,
  );
  if (Date.now() > deadline) throw new Error('The keys expired before they were loaded again');

  await sleep(deadline - Date.now() - PROBE_LEAD_MS);
  const expiryWait = await longestWaitDuring(server, () =>
    waitFor(async () => (await server.info('expired_keys', 'stats')) >= keys),
  );
  const expirySeconds = (Date.now() - deadline) / 1000;
  await server.stop();
  return {
    'GET among 1M keys, ns': baseCost,
    'GET among all, ns': fullCost,
    'Resident, GB': residentGb,
    'Longest wait while growing, ms': growthWait,
    'SAVE, s': saveSeconds,
    'Load, s': loadSeconds,
    'All expired after, s': expirySeconds,
    'Longest wait while expiring, ms': expiryWait,
  };
}

export const isLong = true;

export const scenario: Scenario = async (bench) => {
  const figures = await bench.onEach({}, (server) => measure(bench, server));
  return [bench.table('30M keys with one deadline and 144-byte values', figures)];
};
