import { VALUE } from '../support/core';
import { fill, padded, type Words } from '../support/load';
import type { RunningServer } from '../support/servers';
import type { Dataset, Row } from '../support/throughput';

const SMALL_STREAMS = 20_000;
const SMALL = 10;
const LARGE = 1_000_000;
const CONSUMERS = 5000;
const FIELDS = ['sensor', '1234', 'reading', VALUE];
const SMALL_KEY = 'stream:__rand_int__';

const small: Dataset = {
  load: (server) =>
    fill(server, SMALL_STREAMS * SMALL, (i) => [
      'XADD',
      `stream:${padded(i % SMALL_STREAMS)}`,
      `${1 + Math.floor(i / SMALL_STREAMS)}-0`,
      ...FIELDS,
    ]),
};

/** Entry n has the ID "n-0", so that a random number is an ID. */
const large: Dataset = {
  load: (server) => fill(server, LARGE, (i) => ['XADD', 'stream', `${i + 1}-0`, ...FIELDS]),
};

const onSmall = (name: string, command: Words, requests?: number): Row => ({
  name: `${name}, 10 entries`,
  data: small,
  keyspace: SMALL_STREAMS,
  command,
  requests,
});

const onLarge = (name: string, command: Row['command'], more: Partial<Row> = {}): Row => ({
  name: `${name}, 1M entries`,
  data: large,
  command,
  requests: 200_000,
  ...more,
});

async function startGroup(server: RunningServer): Promise<void> {
  await server.call('XGROUP', 'DESTROY', 'stream', 'group');
  await server.call('XGROUP', 'CREATE', 'stream', 'group', 0);
}

const readGroup = (count: number, consumer = 'worker'): Words =>
  `XREADGROUP GROUP group ${consumer} COUNT ${count} STREAMS stream >`.split(' ');

export const title = 'Streams, pipeline 64';
export const rows: readonly Row[] = [
  onSmall('XREAD of one', ['XREAD', 'COUNT', 1, 'STREAMS', SMALL_KEY, 5], 320_000),
  onSmall('XRANGE of 10', ['XRANGE', SMALL_KEY, '-', '+'], 100_000),
  onSmall('XADD with MAXLEN', ['XADD', SMALL_KEY, 'MAXLEN', SMALL, '*', ...FIELDS], 320_000),
  onLarge('XREAD of one', ['XREAD', 'COUNT', 1, 'STREAMS', 'stream', '__rand_int__'], { requests: 100_000 }),
  onLarge('XRANGE of 10', ['XRANGE', 'stream', '__rand_int__', '+', 'COUNT', 10], { requests: 60_000 }),
  onLarge('XREVRANGE of 10', ['XREVRANGE', 'stream', '__rand_int__', '-', 'COUNT', 10], { requests: 60_000 }),
  onLarge('XREADGROUP of one', readGroup(1), { beforeRound: startGroup }),
  onLarge('XREADGROUP of one by 5,000 consumers', readGroup(1, 'worker:__rand_int__'), {
    keyspace: CONSUMERS,
    beforeRound: startGroup,
  }),
  onLarge('XACK', (_, i) => ['XACK', 'stream', 'group', `${i + 1}-0`], {
    async beforeRound(server, requests) {
      await startGroup(server);
      await fill(server, requests / 100, () => readGroup(100));
    },
  }),
  onLarge('XADD with MAXLEN ~', ['XADD', 'stream', 'MAXLEN', '~', LARGE, '*', ...FIELDS], {
    requests: 640_000,
  }),
];
