// The expiry stream, which only Mayfly has: how soon a blocked worker hears, how much it can take, and what it
// costs while it is not in use.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench, Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, longestWaitDuring, PROBE_LEAD_MS, padded } from '../support/load';
import { type Figures, percentile, type Table } from '../support/report';
import { isMayfly, type RunningServer, type Settings } from '../support/servers';

const STREAM = 'expired';
const KEYS = 1_000_000;
const NEAR_DEADLINES = 3000;
const STEADY_PER_MS = 200;
const LEAD_MS = 500;
const LOADING_MS = 6000;
const HOUR_MS = 3_600_000;
const POLL_MS = 10;
const WARM_UP_READS = 20_000;
const COST_KEYS = 200_000;
const COST_ROUNDS = 14;
/** The first rounds, in which V8 is still compiling. */
const UNCOUNTED_ROUNDS = 4;

/** How late each of the next `count` entries reaches a worker, in ms. */
async function receive(server: RunningServer, count: number, perRead: number): Promise<number[]> {
  const worker = await server.connect();
  const read = `XREADGROUP GROUP workers one COUNT ${perRead} BLOCK 5000 STREAMS ${STREAM} >`.split(' ');
  const lateness: number[] = [];
  while (lateness.length < count) {
    const [[, entries]] = await worker.call(...read);
    const now = performance.timeOrigin + performance.now();
    for (const [, fields] of entries) lateness.push(now - Number(fields[fields.indexOf('deadline') + 1]));
  }
  return lateness;
}

/** On a server of its own, so that compiling the worker is not counted, and compiling the measured server is. */
async function warmUpWorker(bench: Bench): Promise<void> {
  const server = await bench.start('Mayfly', { 'expiry-stream': STREAM });
  await server.call('XGROUP', 'CREATE', STREAM, 'workers', '$', 'MKSTREAM');
  await fill(server, WARM_UP_READS, (i) => ['SET', `near:${i}`, VALUE, 'PX', 1]);
  await receive(server, WARM_UP_READS, 1).finally(() => server.stop());
}

async function measureLateness(server: RunningServer, bench: Bench): Promise<Figures> {
  await warmUpWorker(bench);
  await fill(server, KEYS, (i) => ['SET', `far:${padded(i)}`, VALUE, 'PX', HOUR_MS]);
  await server.call('XGROUP', 'CREATE', STREAM, 'workers', '$', 'MKSTREAM');
  const expireNear = async (): Promise<number[]> => {
    const first = Date.now() + LEAD_MS;
    await fill(server, NEAR_DEADLINES, (i) => ['SET', `near:${i}`, VALUE, 'PXAT', first + i]);
    return receive(server, NEAR_DEADLINES, NEAR_DEADLINES);
  };
  const [cold, warm] = [await expireNear(), await expireNear()];
  return {
    'Median, ms': percentile(cold, 0.5),
    'p99, ms': percentile(cold, 0.99),
    'The second time: p99, ms': percentile(warm, 0.99),
    Early: [...cold, ...warm].filter((ms) => ms < 0).length,
  };
}

/** Expires 1M keys, `perMs` of them each millisecond. */
async function measureFlow(server: RunningServer, perMs: number): Promise<Figures> {
  const first = Date.now() + LOADING_MS;
  const deadlineOf = (i: number): number => first + Math.floor(i / perMs);
  await fill(server, KEYS, (i) => ['SET', `key:${padded(i)}`, VALUE, 'PXAT', deadlineOf(i)]);
  if (Date.now() >= first) throw new Error('Loading took longer than the lead time');
  await sleep(first - Date.now() - PROBE_LEAD_MS);
  const wire = await server.connect();
  const longestWait = await longestWaitDuring(server, async () => {
    await sleep(first - Date.now());
    while ((await wire.call('XLEN', STREAM)) < KEYS) await sleep(POLL_MS);
  });
  const doneAt = Date.now();
  return {
    'Entries a second': Math.round((KEYS * 1000) / (doneAt - first)),
    'Done after the last deadline, ms': doneAt - deadlineOf(KEYS - 1),
    "A client's longest wait, ms": longestWait,
  };
}

type Measure = (server: RunningServer, bench: Bench) => Promise<Figures>;

const VARIANTS: Readonly<Record<string, Settings>> = {
  'in memory': {},
  'with the log': { appendonly: 'yes' },
};

/** Makes a table of a measure's figures without and with the log, on each Node. */
const withAndWithoutLog =
  (measure: Measure) =>
  async (bench: Bench, title: string): Promise<Table> => {
    const setups = bench.servers
      .filter(isMayfly)
      .flatMap((name) => Object.entries(VARIANTS).map(([label, settings]) => ({ name, label, settings })));
    const figures = await bench.medians(async () => {
      const round: Figures[] = [];
      for (const { name, settings } of setups) {
        const server = await bench.start(name, { 'expiry-stream': STREAM, ...settings });
        round.push(await measure(server, bench).finally(() => server.stop()));
      }
      return round;
    });
    const columns = ['', ...setups.map(({ name, label }) => `${name}, ${label}`)];
    return { ...bench.table(title, figures), columns };
  };

/** Server CPU in ns for each SET with a TTL, and for each expiry. Expiry is held back to tell the two apart. */
async function timeRound(server: RunningServer): Promise<number[]> {
  const expiredBefore = await server.info('expired_keys', 'stats');
  const wire = await server.connect();
  await wire.call('DEBUG', 'SET-ACTIVE-EXPIRE', 0);
  const atStart = server.cpuNs();
  await fill(server, COST_KEYS, (i) => ['SET', `key:${padded(i)}`, VALUE, 'PX', 1]);
  const whenSet = server.cpuNs();
  await wire.call('DEBUG', 'SET-ACTIVE-EXPIRE', 1);
  do await sleep(10 * POLL_MS);
  while ((await server.info('expired_keys', 'stats')) < expiredBefore + COST_KEYS);
  return [whenSet - atStart, server.cpuNs() - whenSet].map((ns) => ns / COST_KEYS);
}

async function measureIdleCost(bench: Bench): Promise<Figures[]> {
  const on = { 'expiry-stream': STREAM };
  const [never, once, unmatched] = [
    await bench.start('Mayfly'),
    await bench.start('Mayfly', on),
    await bench.start('Mayfly', { ...on, 'expiry-stream-match': 'none:*' }),
  ];
  const servers = [never, once, unmatched];
  for (const server of servers) await timeRound(server);
  await once.call('CONFIG', 'SET', 'expiry-stream', '');
  await once.call('DEL', STREAM);
  const rounds = servers.map((): number[][] => []);
  for (let round = 0; round < COST_ROUNDS; round++)
    for (const [i, server] of servers.entries()) rounds[i].push(await timeRound(server));
  for (const server of servers) await server.stop();
  const median = (figures: number[]): number => Math.round(percentile(figures.slice(UNCOUNTED_ROUNDS), 0.5));
  return rounds.map((timings) => ({
    'SET with a TTL': median(timings.map(([set]) => set)),
    'An expiry': median(timings.map(([, expiry]) => expiry)),
  }));
}

async function tableOfIdleCost(bench: Bench, title: string): Promise<Table> {
  const figures = await bench.medians(() => measureIdleCost(bench));
  const columns = ['', 'Never on', 'On, and off again', 'On, and no key matches'];
  return { ...bench.table(title, figures), columns };
}

const TABLES: Record<string, (bench: Bench, title: string) => Promise<Table>> = {
  'Lateness at a blocked XREADGROUP, among 1M far deadlines': withAndWithoutLog(measureLateness),
  '1M keys that expire at 200,000 a second': withAndWithoutLog((server) =>
    measureFlow(server, STEADY_PER_MS),
  ),
  '1M keys with one deadline': withAndWithoutLog((server) => measureFlow(server, KEYS)),
  'Server CPU in ns while it is not in use': tableOfIdleCost,
};

export const scenario: Scenario = async (bench) => {
  const tables: Table[] = [];
  for (const [title, make] of Object.entries(TABLES))
    if (bench.options.only.test(title)) tables.push(await make(bench, `Expiry stream: ${title}`));
  return tables;
};
