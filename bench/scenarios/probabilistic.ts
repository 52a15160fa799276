import { setTimeout as sleep } from 'node:timers/promises';
import { onMayflyAlone } from '../support/alone';
import type { Bench, Scenario } from '../support/bench';
import { CORE_ROWS } from '../support/core';
import { fill, longestWaitDuring, padded, type Words } from '../support/load';
import type { Table } from '../support/report';
import type { Dataset, Row } from '../support/throughput';

const ITEMS = 1_000_000;
const BATCH = 100;
const ITEM = 'item:__rand_int__';
/** The most that these may cost, as a multiple of SET. */
const TARGETS: Readonly<Record<string, number>> = { 'BF.ADD': 1.5, 'BF.EXISTS': 1.5, 'CMS.INCRBY': 1.5 };
/** At an error rate of 1%, these make a gigabyte. */
const GIGABYTE_OF_ITEMS = 725_000_000;
const POLL_MS = 20;
const FREEING_MS = 500;

const batchOf = (i: number): Words =>
  Array.from({ length: BATCH }, (_, j) => `item:${padded(i * BATCH + j)}`);

const sketches: Dataset = {
  async load(server) {
    await server.call('BF.RESERVE', 'known', 0.01, ITEMS);
    await server.call('CF.RESERVE', 'cuckoo', 8 * ITEMS);
    await server.call('CMS.INITBYPROB', 'counts', 0.0001, 0.01);
    await server.call('TOPK.RESERVE', 'top', 50, 2000, 7, 0.925);
    await server.call('TDIGEST.CREATE', 'digest');
    await fill(server, ITEMS / BATCH / 2, (i) => ['BF.MADD', 'known', ...batchOf(i)]);
  },
};

const row = (name: string, command: Row['command'], keyspace = ITEMS): Row => ({
  name,
  data: sketches,
  command,
  keyspace,
});

const addingNew = (name: string, capacity: number): Row => ({
  ...row(name, ['BF.ADD', 'bloom', ITEM], 1000 * ITEMS),
  async beforeRound(server) {
    await server.call('DEL', 'bloom');
    await server.call('BF.RESERVE', 'bloom', 0.01, capacity);
  },
});

const throughput = onMayflyAlone('Probabilistic types, pipeline 64', [
  ...CORE_ROWS.filter(({ name }) => name === 'SET'),
  addingNew('BF.ADD, new items in a filter for 1M', ITEMS),
  addingNew('BF.ADD to a filter for 10M', 10 * ITEMS),
  addingNew('BF.ADD to a filter that grows from 100', 100),
  row('BF.EXISTS, half are there', ['BF.EXISTS', 'known', ITEM]),
  row('CMS.INCRBY, 20,000 by 7', ['CMS.INCRBY', 'counts', ITEM, 1]),
  row('CMS.QUERY', ['CMS.QUERY', 'counts', ITEM]),
  row('CF.ADDNX', ['CF.ADDNX', 'cuckoo', ITEM]),
  row('CF.EXISTS', ['CF.EXISTS', 'cuckoo', ITEM]),
  row('TOPK.ADD, 50 of a skewed 1M', (random) => [
    'TOPK.ADD',
    'top',
    `item:${Math.floor(ITEMS ** random.fraction())}`,
  ]),
  row('TDIGEST.ADD', (random) => ['TDIGEST.ADD', 'digest', random.below(ITEMS) / 1000]),
  { ...row('TDIGEST.QUANTILE', ['TDIGEST.QUANTILE', 'digest', 0.99]), requests: 128_000 },
]);

function withRatiosToSet({ title, columns, rows }: Table): Table {
  const set = rows.find(([name]) => name === 'SET');
  return {
    title,
    columns: [...columns, 'Times the cost of SET', 'Target'],
    rows: rows.map((cells) => [
      ...cells,
      set && Number(cells[1]) / Number(set[1]),
      TARGETS[String(cells[0]).split(',')[0]],
    ]),
  };
}

async function measurePauses(bench: Bench): Promise<Table> {
  const server = await bench.start('Mayfly');
  const wire = await server.connect();
  const items = bench.size(GIGABYTE_OF_ITEMS);
  const write = (i: number): Promise<unknown> => wire.call('BF.ADD', 'huge', i);
  const steps: Record<string, () => Promise<unknown>> = {
    'BF.RESERVE': () => wire.call('BF.RESERVE', 'huge', 0.01, items),
    'The first 20,000 BF.ADD': async () => {
      for (let i = 0; i < bench.size(20_000); i++) await write(i);
    },
    'BGSAVE, with writes': async () => {
      await wire.call('BGSAVE');
      for (let i = -1; (await wire.info('rdb_bgsave_in_progress')) === '1'; await sleep(POLL_MS))
        await write(i--);
    },
    DEL: () => wire.call('DEL', 'huge').then(() => sleep(FREEING_MS)),
  };
  // The module's code loads on first use.
  await wire.call('BF.EXISTS', 'huge', 0);
  const rows = [];
  for (const [name, step] of Object.entries(steps)) rows.push([name, await longestWaitDuring(server, step)]);
  await server.stop();
  return { title: 'A Bloom filter of 1 GB', columns: ['', "Another client's longest wait, ms"], rows };
}

export const scenario: Scenario = async (bench) => {
  const tables = (await throughput(bench)).map(withRatiosToSet);
  return bench.options.only.test('1 GB') ? [...tables, await measurePauses(bench)] : tables;
};
