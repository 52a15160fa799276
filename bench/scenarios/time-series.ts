import { Random } from '../../src/base/random';
import { Bench, type Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, padded, type Words } from '../support/load';
import type { Table } from '../support/report';
import { isMayfly, type RunningServer } from '../support/servers';
import { type Dataset, measureRows, type Row } from '../support/throughput';

const KEYS = 100_000;
const START_MS = 1_700_000_000_000;
const LONG_SAMPLES = 500_000;
const FLEET = 1000;
const FLEET_SAMPLES = 500;
const BATCH = 100;
const MAX_COST_OVER_SET = 1.5;
const MAX_BYTES_PER_SAMPLE = 3;

const secondAt = (second: number): number => START_MS + second * 1000;
const keyOf = (kind: string, index: number): string => `${kind}:${padded(index)}`;

/** Each call gives the next sample of a series: a second later, and a few units up or down. */
function drift(count: number): (index: number, random: Random) => Words {
  const seconds = new Int32Array(count);
  const values = new Int32Array(count).fill(500);
  return (index, random) => {
    values[index] += random.below(7) - 3;
    return [secondAt(seconds[index]++), values[index]];
  };
}

/** Requests of different connections may overtake each other, so a timestamp may come late. */
const creating =
  (kind: string) =>
  (i: number): Words => ['TS.CREATE', keyOf(kind, i), 'DUPLICATE_POLICY', 'LAST'];

const writable: Dataset = {
  async load(server) {
    await fill(server, KEYS, (i) => ['SET', keyOf('key', i), VALUE]);
    for (const kind of ['raw', 'fed', 'avg']) await fill(server, KEYS, creating(kind));
    await fill(server, KEYS, (i) => [
      'TS.CREATERULE',
      keyOf('fed', i),
      keyOf('avg', i),
      'AGGREGATION',
      'avg',
      60_000,
    ]);
  },
};

/** One request at a time, so that the samples arrive in order. */
async function loadSeries(
  server: RunningServer,
  key: string,
  samples: number,
  labels: Words = [],
): Promise<void> {
  const [next, random] = [drift(1), new Random(1)];
  await server.call('TS.CREATE', key, 'LABELS', ...labels);
  for (let done = 0; done < samples; done += FLEET_SAMPLES)
    await server.call(
      'TS.MADD',
      ...Array.from({ length: FLEET_SAMPLES }, () => [key, ...next(0, random)]).flat(),
    );
}

const readable: Dataset = {
  async load(server) {
    await loadSeries(server, 'long', LONG_SAMPLES);
    for (let i = 0; i < FLEET; i++)
      await loadSeries(server, keyOf('host', i), FLEET_SAMPLES, ['rack', i % BATCH, 'zone', i % 2]);
  },
};

function adding(name: string, kind: string): Row {
  const next = drift(KEYS);
  return {
    name,
    data: writable,
    command(random) {
      const index = random.below(KEYS);
      return ['TS.ADD', keyOf(kind, index), ...next(index, random)];
    },
  };
}

const reading = (name: string, requests: number, command: (random: Random) => Words): Row => ({
  name,
  data: readable,
  command,
  requests,
  connections: 4,
});

function span(random: Random, seconds: number): Words {
  const first = random.below(LONG_SAMPLES - seconds);
  return [secondAt(first), secondAt(first + seconds - 1)];
}

const rack = (random: Random): Words => ['FILTER', `rack=${random.below(BATCH)}`];

const ROWS: readonly Row[] = [
  {
    name: 'SET, 100,000 keys',
    data: writable,
    command: (random) => ['SET', keyOf('key', random.below(KEYS)), VALUE],
  },
  adding('TS.ADD, 100,000 series', 'raw'),
  adding('TS.ADD, with a compaction', 'fed'),
  { name: 'TS.INCRBY of one series', data: writable, command: () => ['TS.INCRBY', 'counter', 1] },
  { name: 'TS.GET', data: writable, command: (random) => ['TS.GET', keyOf('raw', random.below(KEYS))] },
  reading('TS.RANGE of 100', 12_800, (random) => ['TS.RANGE', 'long', ...span(random, 100)]),
  reading('TS.REVRANGE COUNT 10', 12_800, () => ['TS.REVRANGE', 'long', '-', '+', 'COUNT', 10]),
  reading('TS.RANGE, 10,000 into 100 averages', 1280, (random) => [
    'TS.RANGE',
    'long',
    ...span(random, 10_000),
    'AGGREGATION',
    'avg',
    100_000,
  ]),
  reading('TS.MGET, 10 of 1,000 series', 25_600, (random) => ['TS.MGET', ...rack(random)]),
  reading('TS.MRANGE, 10 series of 500 into 9 maxima', 2560, (random) => [
    'TS.MRANGE',
    '-',
    '+',
    'AGGREGATION',
    'max',
    60_000,
    ...rack(random),
  ]),
  reading('TS.MRANGE, 10 series of 500 into one sum', 1280, (random) => [
    'TS.MRANGE',
    '-',
    '+',
    ...rack(random),
    'GROUPBY',
    'zone',
    'REDUCE',
    'sum',
  ]),
];

async function measureTargets(bench: Bench, speeds: Table): Promise<Table> {
  const costsOf = ({ name }: Row): number[] =>
    (speeds.rows.find(([it]) => it === name)?.slice(1) ?? []) as number[];
  const [set, add] = ROWS.slice(0, 2).map(costsOf);
  const bytes = await bench.onEach({}, async (server) => {
    const samples = bench.size(LONG_SAMPLES);
    await loadSeries(server, 'long', samples);
    return Number(await server.call('MEMORY', 'USAGE', 'long')) / samples;
  });
  return {
    title: 'Time series, against their targets',
    columns: ['', ...bench.servers, 'Target, at most'],
    rows: [
      [
        'Cost of TS.ADD over that of SET',
        ...bench.servers.map((_, i) => add[i] / set[i] || undefined),
        MAX_COST_OVER_SET,
      ],
      ['Bytes for each drifting whole number', ...bytes, MAX_BYTES_PER_SAMPLE],
    ],
  };
}

export const scenario: Scenario = async ({ options }) => {
  const bench = new Bench({ ...options, servers: options.servers.filter(isMayfly) });
  const { title, columns, rows } = await measureRows(bench, 'Time series, pipeline 64', ROWS);
  const speeds = { title, columns, rows: rows.slice(0, -1) };
  return [speeds, await measureTargets(bench, speeds)];
};
