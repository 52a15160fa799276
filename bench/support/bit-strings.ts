import { fill } from './load';
import type { Dataset } from './throughput';

export const BITS = 1_000_000;

export const bitmaps: Dataset = {
  load: (server) => fill(server, 2, (i) => ['SET', `bits:${i}`, 'mayfly!\n'.repeat(BITS / 64)]),
};
export const flags: Dataset = {
  load: (server) => fill(server, 3, (i) => ['SET', `flags:${i}`, `mayfly${i}\n`.repeat(16)]),
};
