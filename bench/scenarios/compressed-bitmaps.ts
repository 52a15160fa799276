import type { Random } from '../../src/base/random';
import { onMayflyAlone } from '../support/alone';
import { fill, type Words } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const BITS = 2 ** 30;
const SET_BITS = 100_000;
const DENSE_BITS = 1_000_000;
/** The golden section of BITS, so that its multiples scatter. */
const STRIDE = 663_608_941;

const bitmaps: Dataset = {
  settings: { 'bitmap-default-roaring': 'yes' },
  async load(server) {
    await fill(server, 2 * SET_BITS, (i) => ['SETBIT', `sparse:${i % 2}`, (i * STRIDE) % BITS, 1]);
    await fill(server, 2, (i) => ['SET', `dense:${i}`, 'mayfly!\n'.repeat(DENSE_BITS / 64)]);
    await fill(server, 2, (i) => ['SETBIT', `dense:${i}`, 0, 1]);
  },
};

const row = (name: string, command: (random: Random) => Words, requests?: number): Row => ({
  name,
  data: bitmaps,
  command,
  requests,
});

export const scenario = onMayflyAlone('Compressed bitmaps, pipeline 64', [
  row('GETBIT, 100,000 of 2^30 bits set', (random) => ['GETBIT', 'sparse:0', random.below(BITS)]),
  row(
    'BITRANGEINTARRAY, 100 of those',
    (random) => ['BITRANGEINTARRAY', 'sparse:0', random.below(BITS), -1, 'BIT', 'LIMIT', 100],
    32_000,
  ),
  {
    ...row('BITOP OR of two such', () => ['BITOP', 'OR', 'either', 'sparse:0', 'sparse:1'], 20),
    connections: 1,
    pipeline: 10,
  },
  row('BITOP AND, 1M dense bits', () => ['BITOP', 'AND', 'both', 'dense:0', 'dense:1'], 6400),
  row('SETBIT, 2^30 bits', (random) => ['SETBIT', 'sparse:0', random.below(BITS), random.below(2)]),
]);
