// Saving and loading 5M keys (half a million with --quick), and how long clients wait meanwhile.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../src/base/random';
import type { Bench, Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { batches, fill, longestWaitDuring, padded, replay } from '../support/load';
import type { Cell } from '../support/report';
import type { RunningServer, ServerName } from '../support/servers';

const KEYS = 5_000_000;
const POLL_MS = 10;
const WRITE_BATCH = 16;
const PREPARED_WRITES = 200_000;
const MB = 1e6;

async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return Math.round(performance.now() - startedAt);
}

/** Also returns the longest wait of a client. */
async function saveInBackground(server: RunningServer): Promise<[elapsedMs: number, waitMs: number]> {
  const wire = await server.connect();
  let elapsedMs = 0;
  const waitMs = await longestWaitDuring(server, async () => {
    elapsedMs = await timeMs(async () => {
      await wire.call('BGSAVE');
      while ((await wire.call('INFO', 'persistence')).includes('rdb_bgsave_in_progress:1'))
        await sleep(POLL_MS);
    });
  });
  if ((await wire.info('rdb_last_bgsave_status')) !== 'ok') throw new Error(`${server.name} could not save`);
  return [elapsedMs, waitMs];
}

/** One client overwrites random keys for as long as the work takes. */
async function underWrites<Result>(
  server: RunningServer,
  keys: number,
  work: () => Promise<Result>,
): Promise<Result> {
  const random = new Random(1);
  const writes = [
    ...batches(PREPARED_WRITES, WRITE_BATCH, () => ['SET', `key:${padded(random.below(keys))}`, VALUE]),
  ];
  let isDone = false;
  function* untilDone(): Generator<Buffer> {
    for (let i = 0; !isDone; i++) yield writes[i % writes.length];
  }
  const writing = replay(server, untilDone(), 1);
  return work().finally(() => {
    isDone = true;
    return writing;
  });
}

async function measure(bench: Bench, name: ServerName, keys: number): Promise<Record<string, Cell>> {
  let server = await bench.start(name);
  try {
    await fill(server, keys, (i) => ['SET', `key:${padded(i)}`, VALUE]);
    const [idleMs, idleWaitMs] = await saveInBackground(server);
    const [busyMs, busyWaitMs] = await underWrites(server, keys, () => saveInBackground(server));
    const saveMs = await timeMs(() => server.call('SAVE'));
    await server.stop({ keepData: true });
    const loadMs = await timeMs(async () => {
      server = await bench.start(name, { dir: server.dir });
    });
    if ((await server.call('DBSIZE')) !== keys) throw new Error(`${name} lost keys`);
    return {
      'SAVE, ms': saveMs,
      'Start and load, ms': loadMs,
      'BGSAVE, ms': idleMs,
      'Longest wait during it, ms': idleWaitMs,
      'BGSAVE under writes, ms': busyMs,
      'Longest wait under writes, ms': busyWaitMs,
      'File, MB': statSync(join(server.dir, 'dump.rdb')).size / MB,
    };
  } finally {
    await server.stop();
  }
}

export const scenario: Scenario = async (bench) => {
  const keys = bench.size(KEYS);
  const figures = [];
  for (const name of bench.servers) figures.push(await measure(bench, name, keys));
  return [bench.table(`Snapshots of ${keys.toLocaleString('en')} keys`, figures)];
};
