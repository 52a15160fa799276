import { Random } from '../../src/base/random';
import { onMayflyAlone } from '../support/alone';
import { fill, type Words } from '../support/load';
import type { Dataset, Row } from '../support/throughput';

const SALES = 100_000;
const SHOPS = 1000;
const SUGGESTIONS = 200_000;

const word = (random: Random, length: number): string =>
  Array.from({ length }, () => 'etaoinshrdlucmfwypvb'[random.below(20)]).join('');

const sales: Dataset = {
  async load(server) {
    const random = new Random(1);
    const schema = 'shop TAG SORTABLE item TAG SORTABLE price NUMERIC SORTABLE time NUMERIC SORTABLE'.split(
      ' ',
    );
    await fill(server, 1, () => ['FT.CREATE', 'sales', 'PREFIX', 1, 'sale:', 'SCHEMA', ...schema]);
    await fill(server, SALES, (i) => [
      ...['HSET', `sale:${i}`, 'shop', `s${i % SHOPS}`, 'item', `i${random.below(20)}`],
      ...['price', random.below(10_000) / 100, 'time', 1_800_000_000 + i * 10],
    ]);
    await fill(server, SUGGESTIONS, () => ['FT.SUGADD', 'hints', word(random, 8), 1 + random.below(1000)]);
  },
};

const row = (name: string, command: (random: Random) => Words, requests: number): Row => ({
  name,
  data: sales,
  command,
  requests,
});

const ofShop =
  (steps: string) =>
  (random: Random): Words => [
    'FT.AGGREGATE',
    'sales',
    `@shop:{s${random.below(SHOPS)}}`,
    ...steps.split(' '),
  ];

export const scenario = onMayflyAlone(
  'Aggregations of 100 among 100,000 hashes, and 200,000 suggestions, pipeline 64',
  [
    row('GROUPBY, with COUNT and SUM', ofShop('GROUPBY 1 @item REDUCE COUNT 0 REDUCE SUM 1 @price'), 3200),
    row(
      'APPLY, GROUPBY and QUANTILE',
      ofShop('APPLY day(@time) AS d GROUPBY 1 @d REDUCE QUANTILE 2 @price 0.5'),
      3200,
    ),
    row('FILTER, SORTBY and LOAD of ten', ofShop('FILTER @price>10 SORTBY 2 @price DESC LOAD *'), 3200),
    row('FT.SUGGET, two letters', (random) => ['FT.SUGGET', 'hints', word(random, 2)], 32_000),
    row('FT.SUGGET FUZZY, four letters', (random) => ['FT.SUGGET', 'hints', word(random, 4), 'FUZZY'], 3200),
    row('FT.SUGADD', (random) => ['FT.SUGADD', 'more', word(random, 8), 1], 64_000),
  ],
);
