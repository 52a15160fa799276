// Vector sets beside Redis's, at equal recall, and the recall of both kinds of index on clustered vectors.

import { clusters, fp32, shareFound } from '../../test/vectors/data';
import type { Bench, Scenario } from '../support/bench';
import type { Figures, Table } from '../support/report';
import type { RunningServer } from '../support/servers';

const QUERIES = 200;
const TARGET_RECALL = 0.95;
const EFS = [10, 14, 20, 28, 40, 56, 80, 112, 160, 224, 320, 640];
const PIPELINE = 100;

type Command = readonly (string | number | Buffer)[];

interface Workload {
  readonly size: number;
  readonly dimensions: number;
}

/** About a thousand vectors to a cluster, so that finding the cluster is not the end of the search. */
function vectorsOf({ size, dimensions }: Workload): { stored: () => number[]; queries: number[][] } {
  const next = clusters(dimensions, { count: Math.ceil(size / 1000) });
  return { queries: Array.from({ length: QUERIES }, next), stored: next };
}

/** From INFO, which counts the threads that Redis starts and ends for each search. */
async function cpuMicroseconds(server: RunningServer): Promise<number> {
  return 1e6 * ((await server.info('used_cpu_user', 'cpu')) + (await server.info('used_cpu_sys', 'cpu')));
}

async function run(server: RunningServer, count: number, make: (index: number) => Command) {
  const wire = await server.connect();
  const replies = [];
  const before = await cpuMicroseconds(server);
  for (let first = 0; first < count; first += PIPELINE) {
    const length = Math.min(PIPELINE, count - first);
    replies.push(...(await wire.pipeline(Array.from({ length }, (_, i) => make(first + i)))));
  }
  const failure = replies.find((reply) => reply?.error);
  if (failure) throw new Error(`${server.name}: ${failure.error}`);
  return { replies, cost: ((await cpuMicroseconds(server)) - before) / count };
}

const recallOf = (found: string[][], truths: string[][]): number =>
  truths.reduce((sum, truth, i) => sum + shareFound(found[i], truth), 0) / truths.length;

async function measureSet(server: RunningServer, workload: Workload): Promise<Figures> {
  const { stored, queries } = vectorsOf(workload);
  const emptyBytes = await server.info('used_memory', 'memory');
  const adding = await run(server, workload.size, (i) => ['VADD', 'v', ...fp32(stored()), `element:${i}`]);
  const bytes = (await server.info('used_memory', 'memory')) - emptyBytes;
  const search = (rounds: number, ...options: Command) =>
    run(server, rounds * QUERIES, (i) => ['VSIM', 'v', ...fp32(queries[i % QUERIES]), ...options]);
  const { replies: truths } = await search(1, 'TRUTH');
  const recallAt = async (...options: Command) => recallOf((await search(1, ...options)).replies, truths);
  let step = 0;
  while (step < EFS.length - 1 && (await recallAt('EF', EFS[step])) < TARGET_RECALL) step++;
  return {
    'VADD, µs': adding.cost,
    'VSIM with defaults, µs': (await search(5)).cost,
    'VSIM at a recall of 0.95, µs': (await search(5, 'EF', EFS[step])).cost,
    'The same with NOTHREAD, µs': (await search(5, 'EF', EFS[step], 'NOTHREAD')).cost,
    'The EF for that': EFS[step],
    'Recall@10 with that, %': 100 * (await recallAt('EF', EFS[step])),
    'Recall@10 with defaults, % (target: 95)': 100 * (await recallAt()),
    'VREM, µs': (await run(server, workload.size / 10, (i) => ['VREM', 'v', `element:${i}`])).cost,
    'Bytes for each element': bytes / workload.size,
  };
}

async function compareSets(bench: Bench, workload: Workload): Promise<Table> {
  // Valkey has no vector sets.
  const names = bench.servers.filter((name) => name !== 'Valkey');
  const figures: Figures[] = [];
  for (const name of names) {
    const server = await bench.start(name);
    figures.push(await measureSet(server, workload).finally(() => server.stop()));
  }
  const redis = figures[names.indexOf('Redis')];
  const speedOf = (row: string) =>
    redis && row.endsWith('µs') ? Number(redis[row]) / Number(figures[0][row]) : '';
  return {
    title: `Vector sets: server CPU for ${workload.size} vectors of ${workload.dimensions} dimensions`,
    columns: ['', ...names, 'x Redis (target: 1)'],
    rows: Object.keys(figures[0]).map((row) => [row, ...figures.map((it) => it[row]), speedOf(row)]),
  };
}

/** Redis's search module is not packaged here, so a FLAT field of the same index gives the truth. */
async function measureSearch(bench: Bench, workload: Workload): Promise<Table> {
  const { stored, queries } = vectorsOf(workload);
  const server = await bench.start('Mayfly');
  const field = (kind: string) => [
    'v',
    'AS',
    kind,
    'VECTOR',
    kind,
    6,
    'TYPE',
    'FLOAT32',
    'DIM',
    workload.dimensions,
    'DISTANCE_METRIC',
    'COSINE',
  ];
  await server.call('FT.CREATE', 'index', 'SCHEMA', ...field('HNSW'), ...field('FLAT'));
  const adding = await run(server, workload.size, (i) => ['HSET', `doc:${i}`, 'v', fp32(stored())[1]]);
  const search = async (kind: string) => {
    const query = [
      'FT.SEARCH',
      'index',
      `*=>[KNN 10 @${kind} $v]`,
      'NOCONTENT',
      'DIALECT',
      2,
      'PARAMS',
      2,
      'v',
    ];
    const { replies, cost } = await run(server, QUERIES, (i) => [...query, fp32(queries[i])[1]]);
    return { found: replies.map((reply) => reply.slice(1)), cost };
  };
  const exact = await search('FLAT');
  // The first round only warms the code up.
  await search('HNSW');
  const approximate = await search('HNSW');
  await server.stop();
  return {
    title: `FT.SEARCH KNN 10: server CPU for ${workload.size} FLOAT32 vectors of ${workload.dimensions} dimensions`,
    columns: ['', 'Mayfly'],
    rows: [
      ['HSET into both fields, µs', adding.cost],
      ['FLAT, µs', exact.cost],
      ['HNSW, µs', approximate.cost],
      ['Recall@10 with defaults, % (target: 95)', 100 * recallOf(approximate.found, exact.found)],
    ],
  };
}

/** `--only` chooses among these. */
const PARTS: Readonly<Record<string, (bench: Bench) => Promise<Table>>> = {
  128: (bench) => compareSets(bench, { size: bench.size(100_000), dimensions: 128 }),
  768: (bench) => compareSets(bench, { size: bench.size(20_000), dimensions: 768 }),
  search: (bench) => measureSearch(bench, { size: bench.size(100_000), dimensions: 128 }),
};

export const scenario: Scenario = async (bench) => {
  const tables: Table[] = [];
  for (const [name, measure] of Object.entries(PARTS))
    if (bench.options.only.test(name)) tables.push(await measure(bench));
  return tables;
};
