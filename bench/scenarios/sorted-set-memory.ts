import type { Scenario } from '../support/bench';
import { type Footprint, measureFootprints } from '../support/footprint';
import { fill, padded } from '../support/load';

const BATCH = 10;

function setsOf(name: string, size: number, count: number): Footprint {
  const pair = (i: number): (string | number)[] => [(i * 7919) % size, `m:${padded(i)}`];
  return {
    name,
    count,
    load: (server) =>
      fill(server, count / BATCH, (batch) => [
        'ZADD',
        `z:${padded(Math.floor((batch * BATCH) / size))}`,
        ...Array.from({ length: BATCH }, (_, i) => pair(batch * BATCH + i)).flat(),
      ]),
  };
}

export const scenario: Scenario = async (bench) => [
  await measureFootprints(bench, 'Resident bytes per member of a sorted set, with 14-byte names', [
    setsOf('Sets of 10', 10, 4_000_000),
    setsOf('Sets of 100', 100, 4_000_000),
    setsOf('Sets of 1,000', 1000, 4_000_000),
    setsOf('One set of 1M', 1_000_000, 1_000_000),
  ]),
];
