import { LARGE_KEY, LARGE_SIZE, rowsOn } from '../support/collections';
import { STRINGS } from '../support/core';
import type { ServerName } from '../support/servers';
import { deliver, onLarge } from '../support/streams';
import type { Row } from '../support/throughput';

const onList = rowsOn('RPUSH', LARGE_SIZE, '1M elements');
const moveTen = (from: string, to: string): string[] =>
  `LMOVEM ${from} ${to} LEFT RIGHT COUNT 10 BULK`.split(' ');

export const title = 'Commands that are newer than the peers, pipeline 64';
export const peers: readonly ServerName[] = [];
export const rows: readonly Row[] = [
  {
    name: 'INCREX as a rate limit',
    data: STRINGS,
    command: ['INCREX', 'hits:__rand_int__', 'UBOUND', 100, 'EX', 60, 'ENX'],
    keyspace: 100_000,
  },
  onList(
    'LMOVEM of 10',
    (_, i) => (i % 2 === 0 ? moveTen(LARGE_KEY, 'other') : moveTen('other', LARGE_KEY)),
    128_000,
  ),
  onLarge('XNACK', (_, i) => ['XNACK', 'stream', 'group', 'FAIL', 'IDS', 1, `${i + 1}-0`], {
    beforeRound: deliver,
  }),
];
