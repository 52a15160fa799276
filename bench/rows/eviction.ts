import { KEY, VALUE } from '../support/core';
import { fill, padded } from '../support/load';
import type { Row } from '../support/throughput';

export const title = 'SET at the memory limit, where nearly every key is new and evicts another';

export const rows: readonly Row[] = ['allkeys-lru', 'allkeys-lfu', 'volatile-ttl'].map((policy) => ({
  name: policy,
  data: {
    settings: { maxmemory: '64mb', 'maxmemory-policy': policy },
    load: (server) => fill(server, 800_000, (i) => ['SET', `old:${padded(i)}`, VALUE, 'EX', 3600]),
  },
  command: ['SET', KEY, VALUE, 'EX', 3600],
  keyspace: 100_000_000,
}));
