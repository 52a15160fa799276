// From starting the command to its first PONG, on one core and on all.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Wire } from '../../test/support/wire';
import type { Bench, Scenario } from '../support/bench';
import { type Figures, medianFigures } from '../support/report';
import { BOTH_CORES, commandOf, freePort, isMayfly, SERVER_CORE } from '../support/servers';

const ROUNDS = 15;
/** What comes before each command. A start with no compile cache is what the first after installing gets. */
const WAYS = {
  'Two cores': ['taskset', '-c', BOTH_CORES],
  'Two cores, no compile cache': ['taskset', '-c', BOTH_CORES, 'env', 'NODE_DISABLE_COMPILE_CACHE=1'],
  'One core': ['taskset', '-c', SERVER_CORE],
};

async function timeFirstPong([program, ...words]: readonly string[]): Promise<number> {
  const port = await freePort();
  const flags = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--dir', tmpdir()];
  const startedAt = performance.now();
  const child = spawn(program, [...words, ...flags], { stdio: 'ignore' });
  while (child.exitCode === null) {
    const wire = await Wire.connect(port).catch(() => sleep(1));
    const reply = await wire?.call('PING').finally(() => wire.close());
    if (reply !== 'PONG') continue;
    const elapsedMs = performance.now() - startedAt;
    if (child.kill()) await once(child, 'close');
    return elapsedMs;
  }
  throw new Error(`${words.join(' ')} did not start`);
}

function timeBareNode([program, ...words]: readonly string[]): number {
  const startedAt = performance.now();
  spawnSync(program, [...words, '-e', '0']);
  return performance.now() - startedAt;
}

async function measure(bench: Bench, way: readonly string[]): Promise<Figures> {
  const figures: Record<string, number> = {};
  for (const name of bench.servers) {
    const node = bench.nodeOf(name);
    figures[name] = await timeFirstPong([...way, ...commandOf(name, node)]);
    if (isMayfly(name)) figures[name.replace('Mayfly', '`node -e 0`')] = timeBareNode([...way, ...node]);
  }
  return figures;
}

export const scenario: Scenario = async (bench) => {
  const medians: Figures[] = [];
  for (const way of Object.values(WAYS)) {
    const rounds: Figures[] = [];
    while (rounds.length < ROUNDS) rounds.push(await measure(bench, way));
    medians.push(medianFigures(rounds));
  }
  const rows = Object.keys(medians[0]).map((name) => [name, ...medians.map((it) => it[name])]);
  return [{ title: 'From the command to the first PONG, ms', columns: ['', ...Object.keys(WAYS)], rows }];
};
