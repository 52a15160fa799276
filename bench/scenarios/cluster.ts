// What cluster mode costs a server, and what each of three shards spends. All run on one core, one after another.

import { setTimeout as sleep } from 'node:timers/promises';
import { Slice } from '../../src/base/bytes/slice';
import { SLOT_COUNT, slotOf } from '../../src/base/hash-slot';
import { Random } from '../../src/base/random';
import type { Bench, Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { encodeBatch, padded, replay, type Words, withoutErrors } from '../support/load';
import type { Cell } from '../support/report';
import { freePort, isMayfly, type RunningServer, type ServerName } from '../support/servers';
import { Draw, pipelinesOf } from '../traffic/profile';
import { WEB_APP } from '../traffic/web-app';

const SHARDS = 3;
const KEYS = 500_000;
const MANY_KEYS = 1e9;
const PIPELINE = 64;
const CONNECTIONS = 24;
/** For each shard, so that all nodes are equally warm. */
const TURN_COMMANDS = 200_000;
const WARM_UP_TURNS = 6;
const TIMED_TURNS = 5;

/** Gives the commands of one turn. */
type Load = (draw: Draw, count: number) => Words[];

const anyKey = (draw: Draw): string => `key:${padded(draw.between(0, KEYS))}`;
const repeating =
  (make: (draw: Draw) => Words): Load =>
  (draw, count) =>
    Array.from({ length: count }, () => make(draw));

/** In this order, so that GET finds most keys. */
const LOADS: Readonly<Record<string, Load>> = {
  'SET EX': repeating((draw) => ['SET', anyKey(draw), VALUE, 'EX', 3600]),
  GET: repeating((draw) => ['GET', anyKey(draw)]),
  'Web app': (draw, count) => [...pipelinesOf(WEB_APP, draw, count, PIPELINE)].flat(),
  'SET of a new key': repeating((draw) => ['SET', `new:${padded(draw.between(0, MANY_KEYS))}`, VALUE]),
};

const firstSlotOf = (shard: number, shards: number): number => Math.ceil((shard * SLOT_COUNT) / shards);

/** For each shard, its commands in pipelines. A transaction stays in one. */
function route(commands: readonly Words[], shards: number): Words[][][] {
  const routed = Array.from({ length: shards }, (): Words[][] => [[]]);
  for (let start = 0, end = 1; start < commands.length; start = end++) {
    const isTransaction = commands[start][0] === 'MULTI';
    while (isTransaction && commands[end - 1][0] !== 'EXEC') end++;
    const [, key] = commands[isTransaction ? start + 1 : start];
    const pipelines = routed[Math.floor((slotOf(Slice.of(String(key))) * shards) / SLOT_COUNT)];
    if (pipelines[pipelines.length - 1].length >= PIPELINE - 1) pipelines.push([]);
    pipelines[pipelines.length - 1].push(...commands.slice(start, end));
  }
  return routed;
}

async function startCluster(bench: Bench, name: ServerName, shards: number): Promise<RunningServer[]> {
  const nodes: RunningServer[] = [];
  for (let shard = 0; shard < shards; shard++) {
    const busPort = await freePort();
    const node = await bench.start(name, { 'cluster-enabled': 'yes', 'cluster-port': busPort });
    await node.call(
      'CLUSTER',
      'ADDSLOTSRANGE',
      firstSlotOf(shard, shards),
      firstSlotOf(shard + 1, shards) - 1,
    );
    for (const other of nodes) await other.call('CLUSTER', 'MEET', '127.0.0.1', node.port, busPort);
    nodes.push(node);
  }
  return nodes;
}

async function untilUp(node: RunningServer): Promise<void> {
  while (!String(await node.call('CLUSTER', 'INFO')).includes('cluster_state:ok')) await sleep(50);
}

interface Turn {
  readonly work: readonly Buffer[];
  readonly count: number;
}

/** For each shard, its turns. */
function prepare(bench: Bench, load: Load, shards: number): Turn[][] {
  const draw = new Draw(new Random(1));
  const turns = Array.from({ length: WARM_UP_TURNS + TIMED_TURNS }, () =>
    route(load(draw, shards * bench.size(TURN_COMMANDS)), shards).map((pipelines) => ({
      work: pipelines.map(encodeBatch),
      count: pipelines.flat().length + pipelines.length,
    })),
  );
  return Array.from({ length: shards }, (_, shard) => turns.map((shares) => shares[shard]));
}

/** CPU per command in the best turn. The turns come with no rest, after which V8 might have to compile again. */
async function measureNode(node: RunningServer, turns: readonly Turn[]): Promise<number> {
  const timings: number[] = [];
  await withoutErrors(node, async () => {
    for (const { work, count } of turns) {
      const before = node.cpuNs();
      await replay(node, work, CONNECTIONS);
      timings.push((node.cpuNs() - before) / count);
    }
  });
  return Math.round(Math.min(...timings.slice(WARM_UP_TURNS)));
}

/** The figure of each node of each deployment. */
async function measure(
  bench: Bench,
  deployments: readonly RunningServer[][],
  load: Load,
): Promise<number[][]> {
  const figures: number[][] = [];
  let turns: Turn[][] = [];
  for (const nodes of deployments) {
    if (turns.length !== nodes.length) turns = prepare(bench, load, nodes.length);
    const costs: number[] = [];
    for (const [shard, node] of nodes.entries()) costs.push(await measureNode(node, turns[shard]));
    figures.push(costs);
  }
  return figures;
}

export const scenario: Scenario = async (bench) => {
  const { servers } = bench;
  const clusters: RunningServer[][] = [];
  for (const shards of [1, SHARDS])
    for (const name of servers) clusters.push(await startCluster(bench, name, shards));
  await Promise.all(clusters.flat().map(untilUp));
  const deployments = [[await bench.start('Mayfly')], ...clusters];
  const [oneShard, threeShards]: Cell[][][] = [[], []];
  for (const [label, load] of Object.entries(LOADS)) {
    const [[alone], ...rest] = await measure(bench, deployments, load);
    const [single, spread] = [rest.slice(0, servers.length).flat(), rest.slice(servers.length)];
    const bestPeer = Math.min(...single.filter((_, i) => !isMayfly(servers[i])));
    oneShard.push([label, alone, ...single, 100 * (single[0] / alone - 1), bestPeer / single[0]]);
    const projected = (SHARDS * 1e6) / Math.max(...spread[0]);
    threeShards.push([label, ...spread.map((it) => it.join(' / ')), Math.round(projected)]);
  }
  await Promise.all(deployments.flat().map((node) => node.stop()));
  return [
    {
      title: 'One shard with all slots: CPU per command at pipeline 64, ns',
      columns: ['', 'Mayfly, no cluster', ...servers, 'Cost, % (target 10)', 'x the faster peer'],
      rows: oneShard,
    },
    {
      title: 'Three shards: CPU per command of each, ns',
      columns: ['', ...servers, "Mayfly's projection for three cores, thousands a second"],
      rows: threeShards,
    },
  ];
};
