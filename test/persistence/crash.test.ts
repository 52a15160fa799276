// Kills the server under load, during saves and rewrites. MAYFLY_KILLS=200 is the full check.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Random } from '../../src/base/random';
import { startMayfly, startMayflyProcess, temporaryFolder } from '../support/servers';
import { range, runAll } from './support';

const KILLS = Number(process.env.MAYFLY_KILLS ?? 4);
const WRITERS = 4;
const FILLER_KEYS = 10_000;
const MAX_LIFE_MS = 250;

/** Each transaction raises two counters, with enough between them to be torn. */
async function write(wire, id, acknowledged) {
  const transaction = [
    ['MULTI'],
    ['INCR', `a:${id}`],
    ['SET', `pad:${id}`, 'x'.repeat(2000)],
    ['INCR', `b:${id}`],
    ['EXEC'],
  ];
  for (;;) acknowledged[id] = (await wire.pipeline(transaction)).at(-1)[0];
}

async function keepSaving(wire, random) {
  for (;;) await Promise.all([wire.call(random.below(2) ? 'BGSAVE' : 'BGREWRITEAOF'), sleep(2)]);
}

/** Returns each writer's count. */
async function checkWhole(wire) {
  const counts = await wire.pipeline(range(WRITERS, (id) => ['MGET', `a:${id}`, `b:${id}`]));
  for (const [a, b] of counts) expect(a, 'a transaction is torn').toBe(b);
  expect(await wire.call('EXISTS', ...range(FILLER_KEYS, (i) => `filler:${i}`))).toBe(FILLER_KEYS);
  return counts.map(([a]) => Number(a));
}

test('no acknowledged write is lost, no transaction is torn, and the files open', {
  timeout: 60_000 + KILLS * 10_000,
}, async () => {
  const settings = { dir: temporaryFolder(), appendonly: 'yes', appendfsync: 'always' };
  const random = new Random(1);
  const acknowledged = range(WRITERS, () => 0);
  for (let kills = 0; ; kills++) {
    const server = await startMayflyProcess(settings);
    const wire = await server.connect();
    if (kills === 0)
      await runAll(wire, [['MSET', ...range(FILLER_KEYS, (i) => [`filler:${i}`, i]).flat()], ['SAVE']]);
    for (const [id, count] of (await checkWhole(wire)).entries()) {
      expect(count - acknowledged[id], 'writes since the last acknowledged').toBeOneOf([0, 1]);
      acknowledged[id] = count;
    }
    if (kills === KILLS) break;

    const writers = await Promise.all(range(WRITERS, () => server.connect()));
    const load = Promise.allSettled([
      ...writers.map((it, id) => write(it, id, acknowledged)),
      keepSaving(wire, random),
    ]);
    await sleep(random.below(MAX_LIFE_MS));
    await server.kill();
    for (const { reason } of await load) expect(reason.message).toBe('The connection closed');

    const fromSnapshot = await startMayfly({ dir: settings.dir });
    await checkWhole(await fromSnapshot.connect());
    await fromSnapshot.server.close();
  }
});
