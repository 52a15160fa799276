// Server CPU per command. redis-benchmark saturates before a server does, so throughput alone would hide the gap.

import { Random } from '../../src/base/random';
import type { Bench } from './bench';
import { comparisonHeadings, SPEED, timesTheBestPeer } from './comparison';
import { undisturbed } from './host';
import { batches, redisBenchmark, replay, type Words, withoutErrors } from './load';
import { type Cell, geometricMean, percentile, type Table } from './report';
import { isMayfly, type RunningServer, type ServerName, type Settings } from './servers';

const DEFAULT_PIPELINE = 64;
const DEFAULT_CONNECTIONS = 50;
const DEFAULT_KEYSPACE = 1_000_000;
const PIPELINED_REQUESTS = 640_000;
const UNPIPELINED_REQUESTS = 150_000;
/** No server may get a seed twice, or its new keys would be old ones. redis-benchmark's seed 0 is its seed 1. */
const FIRST_SEED = 1;

/** Neighbouring rows with the same dataset share its servers, so order them with that in mind. */
export interface Dataset {
  readonly settings?: Settings | ((bench: Bench) => Promise<Settings>);
  readonly load?: (server: RunningServer, bench: Bench) => Promise<unknown>;
}

/** Each file in bench/rows exports a `title` and its `rows`; and its `peers`, if not all have its commands. */
export interface Row {
  readonly name: string;
  readonly data: Dataset;
  /**
   * Words for redis-benchmark, which replaces each `__rand_int__` with 12 digits below `keyspace`; or a function
   * that makes each command, for loads that redis-benchmark cannot send.
   */
  readonly command: Words | ((random: Random, index: number) => Words);
  readonly keyspace?: number;
  readonly pipeline?: number;
  readonly connections?: number;
  /** In each round. */
  readonly requests?: number;
  /** More options for redis-benchmark. */
  readonly options?: Words | ((server: RunningServer) => Promise<Words>);
  /** Runs before each round, unmeasured: to refill what the row uses up. */
  readonly beforeRound?: (server: RunningServer, requests: number) => Promise<unknown>;
}

interface Timing {
  readonly cpuNs: number;
  readonly perSecond: number;
}

async function timeRound(server: RunningServer, row: Row, requests: number, seed: number): Promise<Timing> {
  const {
    command,
    pipeline = DEFAULT_PIPELINE,
    connections = DEFAULT_CONNECTIONS,
    keyspace = DEFAULT_KEYSPACE,
  } = row;
  await row.beforeRound?.(server, requests);
  let send: () => Promise<unknown>;
  if (typeof command === 'function') {
    const random = new Random(seed);
    const work = [...batches(requests, pipeline, (index) => command(random, index))];
    send = () => replay(server, work, connections);
  } else {
    const extra = typeof row.options === 'function' ? await row.options(server) : (row.options ?? []);
    const options = ['-q', '-n', requests, '-P', pipeline, '-c', connections, '-r', keyspace, '--seed', seed];
    send = () => redisBenchmark(server, [...options, ...extra, ...command]);
  }
  let timing = { cpuNs: 0, perSecond: 0 };
  await withoutErrors(server, async () => {
    const [cpuBefore, startedAt] = [server.cpuNs(), performance.now()];
    await send();
    const seconds = (performance.now() - startedAt) / 1000;
    timing = { cpuNs: (server.cpuNs() - cpuBefore) / requests, perSecond: requests / seconds };
  });
  return timing;
}

/** After a round to warm up, the servers take turns with the same seeds; each gets its median round. */
async function timeRow(bench: Bench, servers: readonly RunningServer[], row: Row): Promise<Timing[]> {
  const full = row.requests ?? (row.pipeline === 1 ? UNPIPELINED_REQUESTS : PIPELINED_REQUESTS);
  const requests = bench.quick ? Math.ceil(full / 2) : full;
  const rounds = servers.map((): Timing[] => []);
  const seedOf = (round: number, tries: number): number =>
    FIRST_SEED + round + tries * (bench.options.rounds + 1);
  for (const server of servers) await timeRound(server, row, requests, FIRST_SEED);
  for (let round = 1; round <= bench.options.rounds; round++) {
    for (const [i, server] of servers.entries())
      rounds[i].push(
        await undisturbed(bench.options.tries, (tries) =>
          timeRound(server, row, requests, seedOf(round, tries)),
        ),
      );
  }
  const median = (timings: Timing[], figure: keyof Timing): number =>
    percentile(
      timings.map((it) => it[figure]),
      0.5,
    );
  return rounds.map((timings) => ({
    cpuNs: median(timings, 'cpuNs'),
    perSecond: median(timings, 'perSecond'),
  }));
}

async function startWith(
  bench: Bench,
  names: readonly ServerName[],
  data: Dataset,
): Promise<RunningServer[]> {
  const servers: RunningServer[] = [];
  for (const name of names) {
    const settings = typeof data.settings === 'function' ? await data.settings(bench) : data.settings;
    const server = await bench.start(name, settings);
    await data.load?.(server, bench);
    servers.push(server);
  }
  return servers;
}

export async function measureRows(
  bench: Bench,
  title: string,
  allRows: readonly Row[],
  peers?: readonly ServerName[],
): Promise<Table> {
  const names = bench.servers.filter((name) => isMayfly(name) || (peers?.includes(name) ?? true));
  const rows = allRows.filter(({ name }) => bench.options.only.test(name));
  const headings = comparisonHeadings(names, SPEED);
  const lines: Cell[][] = [];
  const ratios: number[][] = [];
  let servers: RunningServer[] = [];
  let loaded: Dataset | undefined;
  const stopAll = (): Promise<unknown> => Promise.all(servers.map((it) => it.stop()));
  for (const row of rows) {
    if (row.data !== loaded) {
      await stopAll();
      servers = await startWith(bench, names, row.data);
      loaded = row.data;
    }
    const timings = await timeRow(bench, servers, row);
    const costs = timings.map(({ cpuNs }) => Math.round(cpuNs));
    const rowRatios = timesTheBestPeer(names, costs).map((it) => 1 / it);
    const rates = timings.map(({ perSecond }) => Math.round(perSecond / 1000)).join(' / ');
    ratios.push(rowRatios);
    lines.push([row.name, ...costs, ...rowRatios, rates]);
    console.error(`  ${row.name}: ${costs.join(' / ')} ns`);
  }
  await stopAll();
  const means = headings.map((_, i) => geometricMean(ratios.map((it) => it[i])));
  return {
    title,
    columns: ['', ...names.map((name) => `${name}, ns`), ...headings, 'Thousands a second'],
    rows: [...lines, ['Geometric mean', ...names.map(() => undefined), ...means, undefined]],
    pipelined: rows.filter(({ pipeline }) => pipeline !== 1 && headings.length > 0).map(({ name }) => name),
  };
}
