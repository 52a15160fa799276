// The cluster's control plane. Its growth is simulated: real packets and the real protocol, on a virtual network with
// 1 ms of delay and the default node timeout. So those times and bytes do not depend on the machine.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Simulation } from '../../test/cluster/simulation';
import type { Bench, Scenario } from '../support/bench';
import { type Cell, medianFigures, percentile, type Table } from '../support/report';
import { BOTH_CORES, ROOT, SERVER_CORE } from '../support/servers';

const TIMEOUT_S = 15;
/** The spec's own bound: up to half a node timeout before a ping is sent, one for the silence, and the election. */
const FAILOVER_TARGET_S = 1.5 * TIMEOUT_S + 2;
const START_TARGET_MS = 100;
const STEP_MS = 20;

async function measureSize(shards: number, failures: number): Promise<Cell[]> {
  const simulation = await Simulation.of(1, shards, 1);
  const { nodes } = simulation;
  simulation.run(TIMEOUT_S * 1000);
  simulation.packets = simulation.bytes = 0;
  simulation.run(2 * TIMEOUT_S * 1000);
  const [packets, bytes] = [simulation.packets, simulation.bytes].map(
    (it) => it / nodes.length / (2 * TIMEOUT_S),
  );

  const seconds: number[] = [];
  for (const victim of nodes.slice(0, failures)) {
    const { id } = victim.myself;
    victim.kill();
    const isReplaced = ({ topology }): boolean => topology.isUp && topology.nodes.get(id).slotCount === 0;
    seconds.push(simulation.runUntil(() => simulation.alive.every(isReplaced), undefined, STEP_MS) / 1000);
    await victim.start();
    simulation.runUntil(() => simulation.isAgreed);
  }
  return [
    nodes.length,
    packets,
    bytes / 1024,
    percentile(seconds, 0.5),
    Math.max(...seconds),
    FAILOVER_TARGET_S,
  ];
}

function measureEmbedded({ options, quick }: Bench): Table {
  const [onBoth, onOne] = [BOTH_CORES, SERVER_CORE].map((cores) => {
    const words = ['-c', cores, ...options.node, join(ROOT, 'bench/programs/cluster.cjs')];
    const run = (): string => execFileSync('taskset', words, { encoding: 'utf8' });
    return medianFigures(Array.from({ length: quick ? 3 : 7 }, () => JSON.parse(run())));
  });
  return {
    title: '`startCluster` with 3 shards and 3 replicas, ms',
    columns: ['', 'On two cores', 'On one', 'Target'],
    rows: Object.entries(onBoth).map(([name, ms]) => [
      name,
      ms,
      onOne[name],
      / start\b/.test(name) ? START_TARGET_MS : '',
    ]),
  };
}

export const scenario: Scenario = async (bench) => {
  const rows: Cell[][] = [];
  for (const shards of bench.quick ? [3, 10] : [3, 10, 25, 50]) rows.push(await measureSize(shards, 3));
  const growth = {
    title: `A simulated cluster with a replica for each primary, and a node timeout of ${TIMEOUT_S} s`,
    columns: ['Nodes', 'Packets/s from each', 'KiB/s from each', 'Failover, median s', 'Longest', 'Target'],
    rows,
  };
  return [growth, measureEmbedded(bench)];
};
