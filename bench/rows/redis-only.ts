import { bitmaps, flags } from '../support/bit-strings';
import { KEY, STRINGS, VALUE } from '../support/core';
import { fill } from '../support/load';
import type { RunningServer, ServerName } from '../support/servers';
import { deliver, FIELDS, LARGE, onLarge } from '../support/streams';
import type { Dataset, Row } from '../support/throughput';

const PAGES = 1000;
const pages: Dataset = {
  load: (server) => fill(server, PAGES, (i) => ['SET', `page:${i}`, 'x'.repeat(4000)]),
};
const CAPPED = ['MAXLEN', '~', LARGE];
const ONE_ID = (i: number): (string | number)[] => ['IDS', 1, `${i + 1}-0`];

async function refill(server: RunningServer, requests: number): Promise<void> {
  await server.call('DEL', 'stream');
  await fill(server, requests, (i) => ['XADD', 'stream', `${i + 1}-0`, ...FIELDS]);
  await deliver(server, requests);
}

export const title = 'Commands that Valkey lacks, pipeline 64';
export const peers: readonly ServerName[] = ['Redis'];
export const rows: readonly Row[] = [
  { name: 'DIGEST', data: STRINGS, command: ['DIGEST', KEY] },
  { name: 'SET IFDNE', data: STRINGS, command: ['SET', KEY, VALUE, 'IFDNE', '0'.repeat(16)] },
  { name: 'DELEX IFEQ, refused', data: STRINGS, command: ['DELEX', KEY, 'IFEQ', 'another'] },
  {
    name: 'DIGEST of 4 KB',
    data: pages,
    command: (random) => ['DIGEST', `page:${random.below(PAGES)}`],
    requests: 64_000,
  },
  {
    name: 'BITOP DIFF, 1M bits',
    data: bitmaps,
    command: ['BITOP', 'DIFF', 'only', 'bits:0', 'bits:1'],
    requests: 6400,
  },
  {
    name: 'BITOP ONE of three, 1,024 bits',
    data: flags,
    command: ['BITOP', 'ONE', 'one', 'flags:0', 'flags:1', 'flags:2'],
  },
  onLarge(
    'XREADGROUP CLAIM of one',
    'XREADGROUP GROUP group other COUNT 1 CLAIM 0 STREAMS stream >'.split(' '),
    {
      beforeRound: deliver,
    },
  ),
  onLarge('XADD IDMP', ['XADD', 'stream', 'IDMP', 'producer', '__rand_int__', ...CAPPED, '*', ...FIELDS]),
  onLarge('XADD IDMPAUTO', [
    'XADD',
    'stream',
    'IDMPAUTO',
    'producer',
    ...CAPPED,
    '*',
    'n',
    '__rand_int__',
    'reading',
    VALUE,
  ]),
  onLarge('XACKDEL ACKED', (_, i) => ['XACKDEL', 'stream', 'group', 'ACKED', ...ONE_ID(i)], {
    name: 'XACKDEL ACKED',
    beforeRound: refill,
  }),
  onLarge('XDELEX DELREF', (_, i) => ['XDELEX', 'stream', 'DELREF', ...ONE_ID(i)], {
    name: 'XDELEX DELREF',
    beforeRound: refill,
  }),
];
