// A stream of a million entries to measure, and its group.

import { VALUE } from './core';
import { fill, type Words } from './load';
import type { RunningServer } from './servers';
import type { Dataset, Row } from './throughput';

export const LARGE = 1_000_000;
export const FIELDS: Words = ['sensor', '1234', 'reading', VALUE];

/** Entry n has the ID "n-0", so that a random number is an ID. */
const large: Dataset = {
  load: (server) => fill(server, LARGE, (i) => ['XADD', 'stream', `${i + 1}-0`, ...FIELDS]),
};

export const onLarge = (name: string, command: Row['command'], more: Partial<Row> = {}): Row => ({
  name: `${name}, 1M entries`,
  data: large,
  command,
  requests: 200_000,
  ...more,
});

export async function startGroup(server: RunningServer): Promise<void> {
  await server.call('XGROUP', 'DESTROY', 'stream', 'group');
  await server.call('XGROUP', 'CREATE', 'stream', 'group', 0);
}

export const readGroup = (count: number, consumer = 'worker'): Words =>
  `XREADGROUP GROUP group ${consumer} COUNT ${count} STREAMS stream >`.split(' ');

/** Starts the group afresh, with so many of the first entries pending. */
export async function deliver(server: RunningServer, count: number): Promise<void> {
  await startGroup(server);
  await fill(server, count / 100, () => readGroup(100));
}
