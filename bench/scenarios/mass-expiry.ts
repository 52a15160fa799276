import { setTimeout as sleep } from 'node:timers/promises';
import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, longestWaitDuring, PROBE_LEAD_MS, padded } from '../support/load';
import type { Figures } from '../support/report';
import type { RunningServer } from '../support/servers';

const KEYS = 1_000_000;
const LEAD_MS = 5000;
const POLL_MS = 10;

async function measure(server: RunningServer): Promise<[removedMs: number, longestWaitMs: number]> {
  const wire = await server.connect();
  const expired = async (): Promise<number> =>
    Number(/expired_keys:(\d+)/.exec(await wire.call('INFO', 'stats'))?.[1]);
  const [deadline, expected] = [Date.now() + LEAD_MS, (await expired()) + KEYS];
  await fill(server, KEYS, (i) => ['SET', `key:${padded(i)}`, VALUE, 'PXAT', deadline]);
  if (Date.now() >= deadline - PROBE_LEAD_MS) throw new Error('Loading took longer than the lead time');
  await sleep(deadline - Date.now() - PROBE_LEAD_MS);
  const longestWait = await longestWaitDuring(server, async () => {
    await sleep(deadline - Date.now());
    while ((await expired()) < expected) await sleep(POLL_MS);
  });
  return [Date.now() - deadline, longestWait];
}

async function measureTwice(server: RunningServer): Promise<Figures> {
  const [first, second] = [await measure(server), await measure(server)];
  return {
    'All removed after, ms': first[0],
    "A client's longest wait, ms": first[1],
    'The second time: all removed after, ms': second[0],
    'The second time: longest wait, ms': second[1],
  };
}

export const scenario: Scenario = async (bench) => [
  bench.table('1M keys with one deadline', await bench.medians(() => bench.onEach({}, measureTwice))),
];
