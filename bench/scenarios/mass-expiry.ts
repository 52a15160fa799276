import { setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, longestWaitDuring, padded } from '../support/load';

const KEYS = 1_000_000;
const LEAD_MS = 5000;
const POLL_MS = 10;

export const scenario: Scenario = async (bench) => {
  const figures = await bench.onEach({}, async (server) => {
    const deadline = Date.now() + LEAD_MS;
    await fill(server, KEYS, (i) => ['SET', `key:${padded(i)}`, VALUE, 'PXAT', deadline]);
    if (Date.now() >= deadline) throw new Error('Loading took longer than the lead time');
    await sleep(deadline - Date.now() - POLL_MS);
    const wire = await server.connect();
    const expired = async (): Promise<number> =>
      Number(/expired_keys:(\d+)/.exec(await wire.call('INFO', 'stats'))?.[1]);
    const longestWait = await longestWaitDuring(server, async () => {
      while ((await expired()) < KEYS) await sleep(POLL_MS);
    });
    return { 'All removed after, ms': Date.now() - deadline, "A client's longest wait, ms": longestWait };
  });
  return [bench.table('1M keys with one deadline', figures)];
};
