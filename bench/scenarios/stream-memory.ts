import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { measureFootprints } from '../support/footprint';
import { fill, padded } from '../support/load';

const count = 2_000_000;
const READ_BATCH = 100;

export const scenario: Scenario = async (bench) => [
  await measureFootprints(bench, 'Resident bytes per stream entry, 2M entries', [
    {
      name: 'One stream',
      count,
      load: (server) => fill(server, count, (i) => ['XADD', 'stream', '*', 'sensor', i, 'reading', VALUE]),
    },
    {
      name: 'Streams of 10',
      count,
      load: (server) =>
        fill(server, count, (i) => [
          'XADD',
          `s:${padded(Math.floor(i / 10))}`,
          '*',
          'sensor',
          i,
          'reading',
          VALUE,
        ]),
    },
    {
      name: 'One stream, all pending',
      count,
      async load(server) {
        await server.call('XGROUP', 'CREATE', 'stream', 'group', 0, 'MKSTREAM');
        await fill(server, count, (i) => ['XADD', 'stream', '*', 'sensor', i, 'reading', VALUE]);
        const read = `XREADGROUP GROUP group worker COUNT ${READ_BATCH} STREAMS stream >`.split(' ');
        await fill(server, count / READ_BATCH, () => read);
      },
    },
  ]),
];
