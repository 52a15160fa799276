// How late the events of expiry arrive, when the due deadlines are few among many far ones.

import { setTimeout as sleep } from 'node:timers/promises';
import { Bench, type Scenario } from '../support/bench';
import { fill, padded, type Words } from '../support/load';
import { type Figures, percentile, type Table } from '../support/report';
import { isMayfly, type RunningServer } from '../support/servers';

const NEAR_DEADLINES = 2000;
const LEAD_MS = 500;
const PATIENCE_MS = 5000;
const SETTLE_MS = 200;
const DEADLINE_DIGITS = 13;
const NAME = /\d{13}(?=[,\r])/g;
const P99 = 'p99 lateness, ms';
const HOUR_MS = 3_600_000;

type Writer = (name: string, deadline: number) => Words;

interface Kind {
  readonly title: string;
  readonly channel: string;
  readonly farCount: number;
  readonly write: Writer;
  /** By default, the far ones are written like the near ones. */
  readonly writeFar?: (name: string, deadline: number, index: number) => Words;
}

const SHARED_KINDS: readonly Kind[] = [
  {
    title: 'keys',
    channel: '__keyevent@0__:expired',
    farCount: 500_000,
    write: (key, deadline) => ['SET', key, 'v', 'PXAT', deadline],
  },
  {
    title: 'fields',
    channel: '__keyevent@0__:hexpired',
    farCount: 500_000,
    write: (key, deadline) => ['HSETEX', key, 'PXAT', deadline, 'FIELDS', 1, 'f', 'v'],
  },
];

/** The near deadlines are in one collection, with half of the far ones. The other half have a key each. */
function members(title: string, event: string, command: string, ...score: Words): Kind {
  const add = (key: string, name: string, deadline: number): Words => [
    command,
    key,
    'PXAT',
    deadline,
    'MEMBERS',
    1,
    ...score,
    name,
  ];
  return {
    title,
    channel: `__subkeyevent@0__:${event}`,
    farCount: 1_000_000,
    write: (name, deadline) => add('online', name, deadline),
    writeFar: (name, deadline, index) => add(index % 2 ? 'online' : name, name, deadline),
  };
}

/** No peer has these. */
const OWN_KINDS: readonly Kind[] = [
  members('set members', 'sexpired', 'SADDEX'),
  members('sorted-set members', 'zexpired', 'ZADDEX', 1),
];

async function measure(server: RunningServer, { channel, write }: Kind): Promise<Figures> {
  const listener = await server.connect();
  await listener.call('SUBSCRIBE', channel);
  // One deadline each millisecond; a key or member is named after its deadline.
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
      text = text.slice(-DEADLINE_DIGITS) + chunk;
      for (const [deadline] of text.matchAll(NAME)) lateness.push(time - Number(deadline));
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

async function tableFor(bench: Bench, kind: Kind, eventLetters: string): Promise<Table> {
  const { title, farCount, write, writeFar = write } = kind;
  const measureTwice = async (server: RunningServer): Promise<Figures> => {
    await fill(server, farCount, (i) => writeFar(`far:${padded(i)}`, Date.now() + HOUR_MS, i));
    const first = await measure(server, kind);
    // Only a server that has delivered all of the first events can be timed on the next.
    const second: Figures = typeof first[P99] === 'number' ? await measure(server, kind) : {};
    return { ...first, 'The second time: p99, ms': second[P99] };
  };
  const figures = await bench.medians(() =>
    bench.onEach({ 'notify-keyspace-events': eventLetters }, measureTwice),
  );
  return bench.table(
    `Lateness of 2,000 ${title} among ${farCount.toLocaleString('en')} far deadlines`,
    figures,
  );
}

export const scenario: Scenario = async (bench) => {
  const alone = new Bench({ ...bench.options, servers: bench.servers.filter(isMayfly) });
  const isChosen = ({ title }: Kind): boolean => bench.options.only.test(title);
  const tables = [];
  for (const kind of SHARED_KINDS.filter(isChosen)) tables.push(await tableFor(bench, kind, 'Exh'));
  for (const kind of OWN_KINDS.filter(isChosen)) tables.push(await tableFor(alone, kind, 'Tsz'));
  return tables;
};
