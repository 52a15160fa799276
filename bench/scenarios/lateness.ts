// How late `expired` and `hexpired` events arrive, when the due deadlines are few among many far ones.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from '../support/bench';
import { fill, padded, type Words } from '../support/load';
import { type Figures, percentile } from '../support/report';
import type { RunningServer } from '../support/servers';

const FAR_DEADLINES = 500_000;
const NEAR_DEADLINES = 2000;
const LEAD_MS = 500;
const PATIENCE_MS = 5000;
const SETTLE_MS = 200;
const EVENT = /\*3.*?\r\n(\d{13})\r\n/gs;
const P99 = 'p99 lateness, ms';
const HOUR_MS = 3_600_000;

type Writer = (key: string, deadline: number) => Words;

const KINDS: Readonly<Record<string, { event: string; write: Writer }>> = {
  keys: { event: 'expired', write: (key, deadline) => ['SET', key, 'v', 'PXAT', deadline] },
  fields: {
    event: 'hexpired',
    write: (key, deadline) => ['HSETEX', key, 'PXAT', deadline, 'FIELDS', 1, 'f', 'v'],
  },
};

async function measure(server: RunningServer, event: string, write: Writer): Promise<Figures> {
  const listener = await server.connect();
  await listener.call('SUBSCRIBE', `__keyevent@0__:${event}`);
  // One deadline each millisecond; a key is named after its deadline.
  const first = Date.now() + LEAD_MS;
  await fill(server, NEAR_DEADLINES, (i) => write(String(first + i), first + i));

  // Arrivals are only noted as they come, so that this process's own decoding adds nothing to them.
  const arrivals: [time: number, chunk: Buffer][] = [];
  listener.socket.removeAllListeners('data').on('data', (chunk: Buffer) => {
    arrivals.push([performance.timeOrigin + performance.now(), chunk]);
  });
  const lateness: number[] = [];
  await sleep(first + NEAR_DEADLINES + SETTLE_MS - Date.now());
  let text = '';
  for (
    ;
    lateness.length < NEAR_DEADLINES && Date.now() < first + NEAR_DEADLINES + PATIENCE_MS;
    await sleep(SETTLE_MS)
  ) {
    for (const [time, chunk] of arrivals.splice(0)) {
      text = (text + chunk).replace(EVENT, (_, deadline) => {
        lateness.push(time - Number(deadline));
        return '';
      });
    }
  }
  listener.close();
  const allArrived = lateness.length === NEAR_DEADLINES;
  return {
    'Events within 5 s of the last deadline': lateness.length,
    Early: lateness.filter((ms) => ms < 0).length,
    'Median lateness, ms': allArrived ? percentile(lateness, 0.5) : 'over 5,000',
    [P99]: allArrived ? percentile(lateness, 0.99) : 'over 5,000',
  };
}

export const scenario: Scenario = async (bench) => {
  const tables = [];
  for (const [kind, { event, write }] of Object.entries(KINDS)) {
    const measureTwice = async (server: RunningServer): Promise<Figures> => {
      await fill(server, FAR_DEADLINES, (i) => write(`far:${padded(i)}`, Date.now() + HOUR_MS));
      const first = await measure(server, event, write);
      // Only a server that has delivered all of the first events can be timed on the next.
      const second: Figures = typeof first[P99] === 'number' ? await measure(server, event, write) : {};
      return { ...first, 'The second time: p99, ms': second[P99] };
    };
    const figures = await bench.medians(() =>
      bench.onEach({ 'notify-keyspace-events': 'Exh' }, measureTwice),
    );
    tables.push(bench.table(`Lateness of 2,000 ${kind} among 500,000 far deadlines`, figures));
  }
  return tables;
};
