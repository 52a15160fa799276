// What a replica costs its primary: CPU for each pipelined SET, and clients' waits during a full sync of 5M keys.

import { execFileSync } from 'node:child_process';
import { setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench, Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, longestWaitDuring, padded, redisBenchmark } from '../support/load';
import { type Cell, percentile } from '../support/report';
import { CLIENT_CORE, type RunningServer, type ServerName } from '../support/servers';

const SET_KEYS = 1_000_000;
const SET_REQUESTS = 640_000;
const ROUNDS = 3;
const SYNC_KEYS = 5_000_000;
const REPLICA_NICENESS = 10;
const POLL_MS = 20;
const LINK_IS_UP = 'master_link_status:up';
const SETTINGS = { 'repl-diskless-sync-delay': 0 };

/** Each primary has a replica of its own kind, which shares a core with the load and not with the primary. */
async function withPair<Result>(
  bench: Bench,
  name: ServerName,
  keys: number,
  measure: (primary: RunningServer, replica: RunningServer) => Promise<Result>,
): Promise<Result> {
  const [primary, replica] = [await bench.start(name, SETTINGS), await bench.start(name)];
  try {
    execFileSync('taskset', ['-a', '-p', '-c', CLIENT_CORE, String(replica.child.pid)]);
    await fill(primary, keys, (i) => ['SET', `key:${padded(i)}`, VALUE]);
    const result = await measure(primary, replica);
    if ((await primary.info('sync_full', 'stats')) !== 1)
      throw new Error(`${name}'s replica did not keep up`);
    if ((await replica.call('DBSIZE')) !== keys) throw new Error(`${name}'s replica lacks keys`);
    return result;
  } finally {
    await Promise.all([primary.stop(), replica.stop()]);
  }
}

async function untilInfoHas(server: RunningServer, text: string): Promise<void> {
  while (!String(await server.call('INFO', 'replication')).includes(text)) await sleep(POLL_MS);
}

/** Ends when the primary has sent its snapshot. */
async function transfer(primary: RunningServer, replica: RunningServer): Promise<void> {
  await replica.call('REPLICAOF', '127.0.0.1', primary.port);
  await untilInfoHas(primary, 'state=online');
}

async function measureSets(
  primary: RunningServer,
  replica: RunningServer,
  keys: number,
): Promise<Record<string, Cell>> {
  await transfer(primary, replica);
  await untilInfoHas(replica, LINK_IS_UP);
  const rounds: number[][] = [];
  const cpuNs = (): number[] => [primary.cpuNs(), replica.cpuNs()];
  for (let round = 0; round <= ROUNDS; round++) {
    const before = cpuNs();
    const options = ['-q', '-n', SET_REQUESTS, '-P', 64, '-c', 50, '-r', keys, '--seed', 1 + round];
    await redisBenchmark(primary, [...options, 'SET', 'key:__rand_int__', VALUE]);
    while (
      (await replica.info('master_repl_offset', 'replication')) <
      (await primary.info('master_repl_offset', 'replication'))
    )
      await sleep(POLL_MS);
    rounds.push(cpuNs().map((ns, i) => (ns - before[i]) / SET_REQUESTS));
  }
  // The first round only warms up.
  const median = (i: number): number =>
    Math.round(
      percentile(
        rounds.slice(1).map((it) => it[i]),
        0.5,
      ),
    );
  return { "The primary's CPU, ns": median(0), "The replica's CPU, ns": median(1) };
}

async function measureSync(primary: RunningServer, replica: RunningServer): Promise<Record<string, Cell>> {
  // A client that had to wait for the replica to leave the core would measure that, and not the primary.
  setPriority(replica.child.pid as number, REPLICA_NICENESS);
  const startedAt = performance.now();
  const waitMs = await longestWaitDuring(primary, () => transfer(primary, replica));
  await untilInfoHas(replica, LINK_IS_UP);
  return {
    'Time, ms': Math.round(performance.now() - startedAt),
    "Longest wait of the primary's client, ms": waitMs,
  };
}

export const scenario: Scenario = async (bench) => {
  const [setKeys, syncKeys] = [bench.size(SET_KEYS), bench.size(SYNC_KEYS)];
  const parts = [
    ['Pipelined SET with one replica', setKeys, measureSets],
    [`A full sync of ${syncKeys.toLocaleString('en')} keys`, syncKeys, measureSync],
  ] as const;
  const tables = [];
  for (const [title, keys, measure] of parts.filter(([title]) => bench.options.only.test(title))) {
    const figures = [];
    for (const name of bench.servers) {
      figures.push(await withPair(bench, name, keys, (primary, replica) => measure(primary, replica, keys)));
    }
    tables.push(bench.table(title, figures));
  }
  return tables;
};
