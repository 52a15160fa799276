// Looks for cliffs: a collection's cost for each element, as the count of elements and their length grow.

import { Random } from '../../src/base/random';
import type { Bench, Scenario } from '../support/bench';
import { batches, fill, replay, type Words } from '../support/load';
import type { Cell } from '../support/report';
import { isMayfly, type RunningServer } from '../support/servers';

/** With both sides of each limit that Redis or Mayfly has. */
const COUNTS = [
  1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 65, 96, 128, 129, 192, 256, 257, 384, 512, 513, 768, 1024, 1025,
  1500, 2200, 3300, 5000, 7500, 11_000, 17_000, 27_000, 42_000, 65_000, 100_000,
];
const LENGTHS = [8, 64, 65, 254, 255, 1024, 4096];
/** Every size of collection gets at least this many elements in all, so that the CPU's cache holds a like share of each. */
const ELEMENTS = 40_000;
const MAX_BYTES = 32e6;
const PIPELINE = 64;
const TIMINGS = 2;
/** A count's time is the least of its timings. Those on both sides of the worst step get this many more goes. */
const RETIMINGS = 4;

export const isLong = true;

interface Kind {
  readonly lengths?: readonly number[];
  readonly add: (key: string, element: string, index: number) => Words;
  readonly read: (key: string, element: string, index: number) => Words;
}

const eightDigits = (index: number): number => 10_000_000 + ((index * 7919) % 1_000_003);

const KINDS: Readonly<Record<string, Kind>> = {
  Hash: {
    add: (key, value, i) => ['HSET', key, `f${i}`, value],
    read: (key, _, i) => ['HSTRLEN', key, `f${i}`],
  },
  Set: { add: (key, member) => ['SADD', key, member], read: (key, member) => ['SISMEMBER', key, member] },
  'Set of integers': {
    lengths: [8],
    add: (key, _, i) => ['SADD', key, eightDigits(i)],
    read: (key, _, i) => ['SISMEMBER', key, eightDigits(i)],
  },
  'Sorted set': {
    add: (key, member, i) => ['ZADD', key, (i * 7919) % 100_003, member],
    read: (key, member) => ['ZSCORE', key, member],
  },
  List: { add: (key, element) => ['RPUSH', key, element], read: (key, _, i) => ['LINDEX', key, i] },
  Stream: {
    add: (key, value, i) => ['XADD', key, `${i + 1}-0`, 'f', value],
    read: (key, _, i) => ['XRANGE', key, `${i + 1}-0`, `${i + 1}-0`],
  },
};

interface Cost {
  readonly bytes: number;
  /** To add an element and read it once. */
  readonly cpuNs: number;
}

async function measure(
  server: RunningServer,
  kind: Kind,
  count: number,
  length: number,
  isTimed: boolean,
): Promise<Cost> {
  const keys = isTimed ? Math.ceil(Math.min(ELEMENTS, MAX_BYTES / length) / count) : 1;
  const element = (index: number): string => `e${index.toString(36)}`.padEnd(length, '.');
  const add = (i: number): Words =>
    kind.add(`k${i % keys}`, element(Math.floor(i / keys)), Math.floor(i / keys));
  const random = new Random(1);
  const read = (): Words => {
    const index = random.below(count);
    return kind.read(`k${random.below(keys)}`, element(index), index);
  };
  let cpuNs = Infinity;
  const work = isTimed
    ? [...batches(keys * count, PIPELINE, add), ...batches(keys * count, PIPELINE, read)]
    : [];
  for (let round = 0; round < (isTimed ? TIMINGS : 1); round++) {
    await server.call('FLUSHALL', 'SYNC');
    while ((await server.info('lazyfree_pending_objects', 'memory')) > 0);
    const before = server.cpuNs();
    await (isTimed ? replay(server, work, 1) : fill(server, count, add));
    cpuNs = Math.min(cpuNs, (server.cpuNs() - before) / (keys * count));
  }
  return { bytes: Number(await server.call('MEMORY', 'USAGE', 'k0', 'SAMPLES', 0)) / count, cpuNs };
}

function stepsOf(costs: readonly Cost[], figure: keyof Cost): number[] {
  return costs.slice(1).map((it, i) => it[figure] / costs[i][figure]);
}

/** The largest of the ratios, and the count at which it comes. */
function worst(ratios: readonly number[], counts: readonly number[]): Cell[] {
  const largest = Math.max(...ratios);
  return [largest, counts[ratios.indexOf(largest)]];
}

async function sweep(bench: Bench, kind: Kind, length: number): Promise<Cell[]> {
  const counts = COUNTS.filter((count) => count <= bench.size(Math.max(...COUNTS)));
  const results = await bench.onEach({}, async (server) => {
    const costs: Cost[] = [];
    const isTimed = server.name === 'Mayfly';
    // Once through for V8 to compile every form's code.
    if (isTimed) for (const count of [4, 300, 5000]) await measure(server, kind, count, length, true);
    for (const count of counts) costs.push(await measure(server, kind, count, length, isTimed));
    for (let i = 0; isTimed && i < RETIMINGS; i++) {
      const steps = stepsOf(costs, 'cpuNs');
      const before = steps.indexOf(Math.max(...steps));
      for (const at of [before, before + 1]) {
        const again = await measure(server, kind, counts[at], length, true);
        if (again.cpuNs < costs[at].cpuNs) costs[at] = again;
      }
    }
    return costs;
  });
  const [ours] = results;
  const peers = results.filter((_, i) => !isMayfly(bench.servers[i]));
  const shares = ours.map(({ bytes }, i) => bytes / Math.min(...peers.map((costs) => costs[i].bytes)));
  return [
    ...worst(stepsOf(ours, 'bytes'), counts.slice(1)),
    ...worst(stepsOf(ours, 'cpuNs'), counts.slice(1)),
    ...worst(shares, counts),
  ];
}

export const scenario: Scenario = async (bench) => {
  const rows: Cell[][] = [];
  for (const [name, kind] of Object.entries(KINDS)) {
    for (const length of kind.lengths ?? LENGTHS) {
      const label = `${name}, ${length} bytes`;
      if (bench.options.only.test(label)) rows.push([label, ...(await sweep(bench, kind, length))]);
    }
  }
  const columns = [
    '',
    'Worst step in bytes',
    'at',
    'Worst step in CPU',
    'at',
    'Most bytes, times the leaner peer',
    'at',
  ];
  return [{ title: 'From 1 to 100,000 elements', columns, rows }];
};
