// A cache under a skewed load: each request reads a key, and writes it if it is missing.

import { Random } from '../../src/base/random';
import type { Scenario } from '../support/bench';
import { fill, padded } from '../support/load';
import type { Cell } from '../support/report';

const KEYS = 2_000_000;
const REQUESTS = 4_000_000;
const MAX_MEMORY = 32 * 2 ** 20;
const VALUE = 'v'.repeat(100);

export const scenario: Scenario = async (bench) => {
  const [keys, requests] = [bench.size(KEYS), bench.size(REQUESTS)];
  const figures = bench.servers.map((): Record<string, Cell> => ({}));
  for (const policy of ['allkeys-lru', 'allkeys-lfu']) {
    const results = await bench.onEach({ 'maxmemory-policy': policy }, async (server) => {
      // Each server gets the same room for data, on top of what it counts when empty.
      await server.call(
        'CONFIG',
        'SET',
        'maxmemory',
        (await server.info('used_memory', 'memory')) + bench.size(MAX_MEMORY),
      );
      const emptyBytes = server.residentBytes();
      const random = new Random(1);
      // Zipf's law: the nth most popular key is asked for 1/n as often as the first.
      const request = (): string[] => [
        'SET',
        `key:${padded(Math.floor(keys ** random.fraction()))}`,
        VALUE,
        'NX',
        'GET',
      ];
      await fill(server, requests / 2, request);
      await server.call('CONFIG', 'RESETSTAT');
      const cpuBefore = server.cpuNs();
      await fill(server, requests, request);
      return {
        [`${policy}: hit rate, %`]: (100 * (await server.info('keyspace_hits', 'stats'))) / requests,
        [`${policy}: keys held`]: Number(await server.call('DBSIZE')),
        [`${policy}: resident growth, MiB`]: (server.residentBytes() - emptyBytes) / 2 ** 20,
        [`${policy}: CPU per request, ns`]: (server.cpuNs() - cpuBefore) / requests,
      };
    });
    for (const [i, result] of results.entries()) Object.assign(figures[i], result);
  }
  return [bench.table('A cache of 32 MiB, with Zipf-distributed requests for 2M keys', figures)];
};
