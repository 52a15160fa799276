// From starting the command to its first PONG, on one core and on all.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Wire } from '../../test/support/wire';
import type { Bench, Scenario } from '../support/bench';
import { type Figures, medianFigures } from '../support/report';
import { CLIENT_CORE, commandOf, freePort, isMayfly, SERVER_CORE } from '../support/servers';

const ROUNDS = 15;
const CORES = { 'Two cores': `${SERVER_CORE},${CLIENT_CORE}`, 'One core': SERVER_CORE };

async function timeFirstPong(command: readonly string[], cores: string): Promise<number> {
  const port = await freePort();
  const flags = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--dir', tmpdir()];
  const startedAt = performance.now();
  const child = spawn('taskset', ['-c', cores, ...command, ...flags], { stdio: 'ignore' });
  while (child.exitCode === null) {
    const wire = await Wire.connect(port).catch(() => sleep(1));
    const reply = await wire?.call('PING').finally(() => wire.close());
    if (reply !== 'PONG') continue;
    const elapsedMs = performance.now() - startedAt;
    if (child.kill('SIGKILL')) await once(child, 'close');
    return elapsedMs;
  }
  throw new Error(`${command.join(' ')} did not start`);
}

function timeBareNode(node: readonly string[], cores: string): number {
  const startedAt = performance.now();
  spawnSync('taskset', ['-c', cores, ...node, '-e', '0']);
  return performance.now() - startedAt;
}

async function measure(bench: Bench, cores: string): Promise<Figures> {
  const figures: Record<string, number> = {};
  for (const name of bench.servers) {
    const node = bench.nodeOf(name);
    figures[name] = await timeFirstPong(commandOf(name, node), cores);
    if (isMayfly(name)) figures[name.replace('Mayfly', '`node -e 0`')] = timeBareNode(node, cores);
  }
  return figures;
}

export const scenario: Scenario = async (bench) => {
  const medians: Figures[] = [];
  for (const cores of Object.values(CORES)) {
    const rounds: Figures[] = [];
    while (rounds.length < ROUNDS) rounds.push(await measure(bench, cores));
    medians.push(medianFigures(rounds));
  }
  const rows = Object.keys(medians[0]).map((name) => [name, ...medians.map((it) => it[name])]);
  return [{ title: 'From the command to the first PONG, ms', columns: ['', ...Object.keys(CORES)], rows }];
};
