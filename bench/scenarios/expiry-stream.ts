// The expiry stream, which only Mayfly has: how soon a blocked worker hears, and how much it can take.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench, Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, longestWaitDuring, PROBE_LEAD_MS, padded } from '../support/load';
import { type Cell, percentile, type Table } from '../support/report';
import type { RunningServer, Settings } from '../support/servers';

const STREAM = 'expired';
const KEYS = 1_000_000;
const NEAR_DEADLINES = 3000;
const STEADY_PER_MS = 200;
const LEAD_MS = 500;
const LOADING_MS = 6000;
const HOUR_MS = 3_600_000;
const POLL_MS = 10;

type Figures = Record<string, Cell>;

async function measureLateness(server: RunningServer): Promise<Figures> {
  await fill(server, KEYS, (i) => ['SET', `far:${padded(i)}`, VALUE, 'PX', HOUR_MS]);
  await server.call('XGROUP', 'CREATE', STREAM, 'workers', '$', 'MKSTREAM');
  const first = Date.now() + LEAD_MS;
  await fill(server, NEAR_DEADLINES, (i) => ['SET', `near:${i}`, VALUE, 'PXAT', first + i]);
  const worker = await server.connect();
  const lateness: number[] = [];
  while (lateness.length < NEAR_DEADLINES) {
    const [[, entries]] = await worker.run(`XREADGROUP GROUP workers one BLOCK 5000 STREAMS ${STREAM} >`);
    const now = performance.timeOrigin + performance.now();
    for (const [, fields] of entries) lateness.push(now - Number(fields[fields.indexOf('deadline') + 1]));
  }
  return {
    'Median, ms': percentile(lateness, 0.5),
    'p99, ms': percentile(lateness, 0.99),
    Early: lateness.filter((ms) => ms < 0).length,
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

async function tableOf(
  bench: Bench,
  title: string,
  measure: (server: RunningServer) => Promise<Figures>,
): Promise<Table> {
  const variants: Settings[] = [{}, { appendonly: 'yes' }];
  const figures: Figures[] = [];
  for (const settings of variants) {
    const server = await bench.start('Mayfly', { 'expiry-stream': STREAM, ...settings });
    figures.push(await measure(server).finally(() => server.stop()));
  }
  return { ...bench.table(title, figures), columns: ['', 'In memory', 'With the append-only log'] };
}

const MEASURES: Record<string, (server: RunningServer) => Promise<Figures>> = {
  'Lateness at a blocked XREADGROUP, among 1M far deadlines': measureLateness,
  '1M keys that expire at 200,000 a second': (server) => measureFlow(server, STEADY_PER_MS),
  '1M keys with one deadline': (server) => measureFlow(server, KEYS),
};

export const scenario: Scenario = async (bench) => {
  const tables: Table[] = [];
  for (const [title, measure] of Object.entries(MEASURES)) {
    if (bench.options.only.test(title)) tables.push(await tableOf(bench, `Expiry stream: ${title}`, measure));
  }
  return tables;
};
