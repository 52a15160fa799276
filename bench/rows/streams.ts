import { fill, padded, type Words } from '../support/load';
import { deliver, FIELDS, LARGE, onLarge, readGroup, startGroup } from '../support/streams';
import type { Dataset, Row } from '../support/throughput';

const SMALL_STREAMS = 20_000;
const SMALL = 10;
const CONSUMERS = 5000;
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

const onSmall = (name: string, command: Words, requests?: number): Row => ({
  name: `${name}, 10 entries`,
  data: small,
  keyspace: SMALL_STREAMS,
  command,
  requests,
});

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
  onLarge('XACK', (_, i) => ['XACK', 'stream', 'group', `${i + 1}-0`], { beforeRound: deliver }),
  onLarge('XADD with MAXLEN ~', ['XADD', 'stream', 'MAXLEN', '~', LARGE, '*', ...FIELDS], {
    requests: 640_000,
  }),
];
