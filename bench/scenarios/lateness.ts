// How late `expired` and `hexpired` events arrive, when the due deadlines are few among many far ones.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from '../support/bench';
import { fill, padded, type Words } from '../support/load';
import { type Cell, percentile } from '../support/report';
import type { RunningServer } from '../support/servers';

const FAR_DEADLINES = 500_000;
const NEAR_DEADLINES = 2000;
const LEAD_MS = 500;
const PATIENCE_MS = 5000;
const HOUR_MS = 3_600_000;

type Writer = (key: string, deadline: number) => Words;

const KINDS: Readonly<Record<string, { event: string; write: Writer }>> = {
  keys: { event: 'expired', write: (key, deadline) => ['SET', key, 'v', 'PXAT', deadline] },
  fields: {
    event: 'hexpired',
    write: (key, deadline) => ['HSETEX', key, 'PXAT', deadline, 'FIELDS', 1, 'f', 'v'],
  },
};

async function measure(server: RunningServer, event: string, write: Writer): Promise<Record<string, Cell>> {
  await fill(server, FAR_DEADLINES, (i) => write(`far:${padded(i)}`, Date.now() + HOUR_MS));
  const listener = await server.connect();
  await listener.call('SUBSCRIBE', `__keyevent@0__:${event}`);
  // One deadline each millisecond; a key is named after its deadline.
  const first = Date.now() + LEAD_MS;
  await fill(server, NEAR_DEADLINES, (i) => write(String(first + i), first + i));

  const lateness: number[] = [];
  const collect = async (): Promise<void> => {
    while (lateness.length < NEAR_DEADLINES) {
      const [, , key] = await listener.next();
      lateness.push(performance.timeOrigin + performance.now() - Number(key));
    }
  };
  const giveUp = sleep(first + NEAR_DEADLINES + PATIENCE_MS - Date.now(), undefined, { ref: false });
  await Promise.race([collect().catch(() => undefined), giveUp]);
  const allArrived = lateness.length === NEAR_DEADLINES;
  return {
    'Events within 5 s of the last deadline': lateness.length,
    Early: lateness.filter((ms) => ms < 0).length,
    'Median lateness, ms': allArrived ? percentile(lateness, 0.5) : 'over 5,000',
    'p99 lateness, ms': allArrived ? percentile(lateness, 0.99) : 'over 5,000',
  };
}

export const scenario: Scenario = async (bench) => {
  const tables = [];
  for (const [kind, { event, write }] of Object.entries(KINDS)) {
    const figures = await bench.onEach({ 'notify-keyspace-events': 'Exh' }, (server) =>
      measure(server, event, write),
    );
    tables.push(bench.table(`Lateness of 2,000 ${kind} among 500,000 far deadlines`, figures));
  }
  return tables;
};
