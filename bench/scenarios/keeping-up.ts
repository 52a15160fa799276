// Writers that never pause, with TTLs so short that expiry has as much to do as they have.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from '../support/bench';
import type { Figures } from '../support/report';
import type { RunningServer } from '../support/servers';

const LOAD = '-q -n 2000000000 -P 200 -c 50 -r 2000000000 SET t:__rand_int__ v PX 100';
const FIRST_LOOK_S = 5;
const MB = 1e6;

async function measure(server: RunningServer, seconds: number): Promise<Figures> {
  const address = ['-h', '127.0.0.1', '-p', String(server.port)];
  const load = spawn('redis-benchmark', [...address, ...LOAD.split(' ')], { stdio: 'ignore' });
  const figures: Record<string, number> = {};
  try {
    const startedAt = performance.now();
    for (const second of [FIRST_LOOK_S, seconds]) {
      await sleep(startedAt + second * 1000 - performance.now());
      figures[`Keys after ${second} s`] = Number(await server.call('DBSIZE'));
      figures[`Resident after ${second} s, MB`] = Math.round(server.residentBytes() / MB);
    }
    const expired = await server.info('expired_keys', 'stats');
    const written = expired + Number(await server.call('DBSIZE'));
    return {
      ...figures,
      'Keys written a second': Math.round(written / seconds),
      'Share that is gone, %': (100 * expired) / written,
    };
  } finally {
    if (load.kill()) await once(load, 'close');
  }
}

export const scenario: Scenario = async (bench) => [
  bench.table(
    `Under redis-benchmark ${LOAD}`,
    await bench.onEach({}, (server) => measure(server, bench.quick ? 10 : 60)),
  ),
];
