import type { Random } from '../../src/base/random';
import { onMayflyAlone } from '../support/alone';
import { fill, type Words } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const ELEMENTS = 1_000_000;
const BATCH = 100;
const SMALL_ARRAYS = 100_000;
const SPARSE_STRIDE = 1_000_003;

const batchOf = (i: number, make: (index: number) => Words): Words =>
  Array.from({ length: BATCH }, (_, j) => make(i * BATCH + j)).flat();

const arrays: Dataset = {
  async load(server) {
    const batches = ELEMENTS / BATCH;
    await fill(server, batches, (i) => ['ARINSERT', 'dense', ...batchOf(i, (at) => [`event:${at}`])]);
    await fill(server, batches, (i) => ['ARMSET', 'sparse', ...batchOf(i, (at) => [at * SPARSE_STRIDE, at])]);
    await fill(server, 1, () => ['ARINSERT', 'readings', ...batchOf(0, (at) => [(at * 0.37).toFixed(2)])]);
    await fill(server, SMALL_ARRAYS, (i) => [
      'ARINSERT',
      `small:${i}`,
      ...'a few short words in a row'.split(' '),
    ]);
  },
};

const row = (name: string, command: (random: Random) => Words, requests?: number): Row => ({
  name,
  data: arrays,
  command,
  requests,
});
const anywhere = (random: Random): number => random.below(ELEMENTS - BATCH);
const rangeOf = (first: number, count: number): Words => [first, first + count - 1];

export const scenario = onMayflyAlone('Arrays, pipeline 64', [
  row('ARGET, 1M elements', (random) => ['ARGET', 'dense', anywhere(random)]),
  row('ARGET, 1M far apart', (random) => ['ARGET', 'sparse', anywhere(random) * SPARSE_STRIDE]),
  row('ARGET, 100,000 small arrays', (random) => ['ARGET', `small:${random.below(SMALL_ARRAYS)}`, 3]),
  row('ARSET, 1M elements', (random) => ['ARSET', 'dense', anywhere(random), `event:${anywhere(random)}`]),
  row('ARINSERT', (random) => ['ARINSERT', 'log', `event:${anywhere(random)}`]),
  row('ARRING of 1,000', (random) => ['ARRING', 'ring', 1000, `event:${anywhere(random)}`]),
  row('ARLASTITEMS 10', () => ['ARLASTITEMS', 'dense', 10], 128_000),
  row('ARGETRANGE of 100', (random) => ['ARGETRANGE', 'dense', ...rangeOf(anywhere(random), BATCH)], 32_000),
  row('AROP SUM of 100', () => ['AROP', 'readings', 0, BATCH, 'SUM'], 32_000),
  row(
    'ARGREP RE in 100',
    (random) => ['ARGREP', 'dense', ...rangeOf(anywhere(random), BATCH), 'RE', '[0-3]+7$'],
    32_000,
  ),
]);
