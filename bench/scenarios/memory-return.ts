// How much of the resident set comes back when data goes. Every server runs with its default settings.

import { setTimeout as sleep } from 'node:timers/promises';
import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { VALUE } from '../support/core';
import { fill, longestWaitDuring, padded } from '../support/load';
import type { Cell } from '../support/report';
import type { RunningServer } from '../support/servers';

const MIB = 2 ** 20;
const KEYS = 2_000_000;
const REST_MS = 5000;

const keyOf = (i: number): string => `key:${padded(i)}`;

/** Each does something to a server that holds `count` keys. */
const CHANGES: Readonly<Record<string, (server: RunningServer, count: number) => Promise<void>>> = {
  async 'all expire'(server, count) {
    await fill(server, count, (i) => ['PEXPIRE', keyOf(i), 1 + (i % 500)]);
    while ((await server.info('expired_keys', 'stats')) < count) await sleep(50);
  },
  '90% are deleted at random'(server, count) {
    const random = new Random(1);
    return fill(server, count, (i) => [random.below(10) > 0 ? 'DEL' : 'EXISTS', keyOf(i)]);
  },
  '90% of the values double in size'(server, count) {
    const random = new Random(1);
    return fill(server, count, (i) => ['APPEND', keyOf(i), random.below(10) > 0 ? VALUE : '']);
  },
};

export const scenario: Scenario = async (bench) => {
  const count = bench.size(KEYS);
  const tables = [];
  for (const [name, change] of Object.entries(CHANGES).filter(([it]) => bench.options.only.test(it))) {
    const figures = await bench.onEach({}, async (server): Promise<Record<string, Cell>> => {
      const empty = server.residentBytes();
      await fill(server, count, (i) => ['SET', keyOf(i), VALUE, 'EX', 3600]);
      const full = server.residentBytes();
      await change(server, count);
      const longestWait = await longestWaitDuring(server, () => sleep(REST_MS));
      return {
        'Resident when empty, MiB': empty / MIB,
        'Above that when full, MiB': (full - empty) / MIB,
        'Above that 5 s after the change, MiB': (server.residentBytes() - empty) / MIB,
        'used_memory then, MiB': (await server.info('used_memory', 'memory')) / MIB,
        'Longest wait in those 5 s, ms': longestWait,
      };
    });
    tables.push(bench.table(`Memory when, of 2M keys, ${name}`, figures));
  }
  return tables;
};
