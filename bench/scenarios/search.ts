// Search beside Orama and MiniSearch. They are libraries, and are timed in this process with no network between;
// Mayfly is timed by its server's CPU, which includes reading requests, storing the hashes and writing replies.

import { setTimeout as sleep } from 'node:timers/promises';
import * as orama from '@orama/orama';
import MiniSearch from 'minisearch';
import { Random } from '../../src/base/random';
import type { Bench, Scenario } from '../support/bench';
import { longestWaitDuring } from '../support/load';
import type { Figures, Table } from '../support/report';
import { launch, type RunningServer } from '../support/servers';

const PIPELINE = 64;
const VOCABULARY = 50_000;
const CATEGORIES = 1000;
const PRICES = 100_000;
/** Each kind of query is run for so long to warm up, and then to be timed. */
const PASSES_MS = [800, 400];
const INDEXING = 'Indexing a document, µs';
const CREATE = 'FT.CREATE i STOPWORDS 0 SCHEMA title TEXT NOSTEM body TEXT NOSTEM category TAG price NUMERIC';

type Command = readonly (string | number)[];

interface Product {
  readonly id: string;
  readonly title: string;
  readonly body: string;
  readonly category: string;
  readonly price: number;
}

/** Made-up words of three to five syllables, of which the nth comes up about 1/n as often as the first. */
const WORDS = ((random) => {
  const syllable = (): string => 'bdfghklmnprstvz'[random.below(15)] + 'aeiou'[random.below(5)];
  const words = new Set<string>();
  while (words.size < VOCABULARY) words.add(Array.from({ length: 3 + random.below(3) }, syllable).join(''));
  return [...words];
})(new Random(1));

function products(): (index: number) => Product {
  const random = new Random(2);
  const text = (length: number): string =>
    Array.from({ length }, () => WORDS[Math.floor(VOCABULARY ** random.fraction()) - 1]).join(' ');
  return (index) => ({
    id: `product:${index}`,
    title: text(4),
    body: text(20),
    category: `c${random.below(CATEGORIES)}`,
    price: random.below(PRICES),
  });
}

const rare = (i: number): string => WORDS[1000 + (i % 1000)];
const common = (i: number): string => WORDS[20 + (i % 20)];
const priceOf = (i: number): number => (i * 7919) % (PRICES - 100);

interface Query {
  mayfly(i: number): string;
  orama(i: number): object;
  miniSearch?(i: number): [text: string, options: object];
}

/** Orama takes every word as a prefix unless it is told `exact`, and then it is slower. */
const QUERIES: Readonly<Record<string, Query>> = {
  'A rare word': { mayfly: rare, orama: (i) => ({ term: rare(i) }), miniSearch: (i) => [rare(i), {}] },
  'A common word': {
    mayfly: common,
    orama: (i) => ({ term: common(i) }),
    miniSearch: (i) => [common(i), {}],
  },
  'Two words': {
    mayfly: (i) => `${common(i)} ${rare(i)}`,
    orama: (i) => ({ term: `${common(i)} ${rare(i)}`, threshold: 0 }),
    miniSearch: (i) => [`${common(i)} ${rare(i)}`, { combineWith: 'AND' }],
  },
  'A prefix': {
    mayfly: (i) => `${rare(i).slice(0, 4)}*`,
    orama: (i) => ({ term: rare(i).slice(0, 4) }),
    miniSearch: (i) => [rare(i).slice(0, 4), { prefix: true }],
  },
  'A fuzzy word': {
    mayfly: (i) => `%${rare(i)}%`,
    orama: (i) => ({ term: rare(i), tolerance: 1 }),
    miniSearch: (i) => [rare(i), { fuzzy: 1 }],
  },
  'A tag': {
    mayfly: (i) => `@category:{c${i % CATEGORIES}}`,
    orama: (i) => ({ where: { category: { eq: `c${i % CATEGORIES}` } } }),
    miniSearch: (i) => [`c${i % CATEGORIES}`, { fields: ['category'] }],
  },
  'A range': {
    mayfly: (i) => `@price:[${priceOf(i)} ${priceOf(i) + 99}]`,
    orama: (i) => ({ where: { price: { between: [priceOf(i), priceOf(i) + 99] } } }),
  },
};

/** Microseconds for each of as many calls as fit in the time. `now` is the clock that counts. */
async function costOf(
  batch: (first: number) => Promise<number> | number,
  now: () => number,
): Promise<number> {
  let cost = 0;
  for (const ms of PASSES_MS) {
    const start = now();
    let count = 0;
    for (const stopAt = performance.now() + ms; performance.now() < stopAt; ) count += await batch(count);
    cost = (now() - start) / count;
  }
  return cost;
}

const microseconds = (): number => performance.now() * 1000;

async function measureLibrary(
  size: number,
  add: (product: Product) => unknown,
  ask: (query: Query) => ((i: number) => unknown) | undefined,
): Promise<Figures> {
  const all = Array.from(
    { length: size },
    (
      (next) => (_, i) =>
        next(i)
    )(products()),
  );
  const start = microseconds();
  for (const product of all) add(product);
  const figures: Record<string, number | undefined> = { [INDEXING]: (microseconds() - start) / size };
  for (const [name, query] of Object.entries(QUERIES)) {
    const run = ask(query);
    figures[`${name}, µs`] = run && (await costOf((i) => (run(i) ? 1 : 0), microseconds));
  }
  return figures;
}

function measureOrama(size: number): Promise<Figures> {
  const db = orama.create({
    schema: { title: 'string', body: 'string', category: 'enum', price: 'number' },
    sort: { enabled: false },
  });
  return measureLibrary(
    size,
    (product) => orama.insert(db, product),
    (query) => (i) => orama.search(db, { ...query.orama(i), limit: 10 }),
  );
}

function measureMiniSearch(size: number): Promise<Figures> {
  const index = new MiniSearch({ fields: ['title', 'body', 'category'] });
  return measureLibrary(
    size,
    (product) => index.add(product),
    ({ miniSearch }) => miniSearch && ((i) => index.search(...miniSearch(i)).slice(0, 10)),
  );
}

async function measureMayfly(server: RunningServer, size: number): Promise<Figures> {
  const wire = await server.connect();
  const cpu = (): number => server.cpuNs() / 1000;
  const send = async (first: number, count: number, make: (i: number) => Command): Promise<number> => {
    const replies = await wire.pipeline(Array.from({ length: count }, (_, i) => make(first + i)));
    const failure = replies.find((reply) => reply?.error);
    if (failure) throw new Error(failure.error);
    return count;
  };
  const next = products();
  const write = (i: number): Command => {
    const { id, ...fields } = next(i);
    return ['HSET', id, ...Object.entries(fields).flat()];
  };

  await wire.run(CREATE);
  const start = cpu();
  for (let first = 0; first < size; first += PIPELINE)
    await send(first, Math.min(PIPELINE, size - first), write);
  const figures: Record<string, number> = { [INDEXING]: (cpu() - start) / size };
  const heapBytes = Number(await wire.info('used_memory_js_heap'));
  for (const [name, { mayfly }] of Object.entries(QUERIES)) {
    const ask = (i: number): Command => ['FT.SEARCH', 'i', mayfly(i), 'NOCONTENT', 'DIALECT', 2];
    figures[`${name}, µs`] = await costOf((first) => send(first, PIPELINE, ask), cpu);
  }
  const info = async (name: string): Promise<number> => {
    const reply = await wire.call('FT.INFO', 'i');
    return Number(reply[reply.indexOf(name) + 1]);
  };
  figures['JavaScript heap after indexing, MiB'] = heapBytes / 2 ** 20;
  figures['Bytes of index for each document'] = ((await info('total_index_memory_sz_mb')) * 2 ** 20) / size;
  figures['Longest wait while the index is dropped and made again, ms (target: 10)'] =
    await longestWaitDuring(server, async () => {
      await wire.run('FT.DROPINDEX i');
      await wire.run(CREATE);
      while (await info('indexing')) await sleep(100);
    });
  return figures;
}

async function onMayfly(bench: Bench, size: number): Promise<Figures> {
  const server = await launch('Mayfly', bench.nodeOf('Mayfly'), {});
  return measureMayfly(server, size).finally(() => server.stop());
}

function titleOf(size: number): string {
  return `Search in ${size} documents of 24 words, for the ten best`;
}

async function besidePeers(bench: Bench): Promise<Table> {
  const size = bench.size(100_000);
  const mayfly = await onMayfly(bench, size);
  const peers = [await measureOrama(size), await measureMiniSearch(size)];
  const speedOf = (row: string): number | undefined =>
    peers[0][row] === undefined
      ? undefined
      : Math.min(...peers.map((it) => Number(it[row] ?? Infinity))) / Number(mayfly[row]);
  return {
    title: titleOf(size),
    columns: ['', 'Mayfly', 'Orama', 'MiniSearch', 'x the faster (target: 2)'],
    rows: Object.keys(mayfly).map((row) => [row, mayfly[row], ...peers.map((it) => it[row]), speedOf(row)]),
  };
}

async function alone(bench: Bench): Promise<Table> {
  const size = bench.size(1_000_000);
  return { title: titleOf(size), columns: ['', 'Mayfly'], rows: Object.entries(await onMayfly(bench, size)) };
}

/** `--only` chooses between `peers` and `alone`. */
export const scenario: Scenario = async (bench): Promise<Table[]> => [
  ...(bench.options.only.test('peers') ? [await besidePeers(bench)] : []),
  ...(bench.options.only.test('alone') ? [await alone(bench)] : []),
];
