import { execFileSync } from 'node:child_process';
import { Random } from '../../src/base/random';
import { Bench, type Scenario } from '../support/bench';
import { fill, type Words } from '../support/load';
import type { Table } from '../support/report';
import type { RunningServer } from '../support/servers';
import { measureRows, type Row } from '../support/throughput';

const KIB = 1024;
const MIB = 1024 * KIB;
const REQUESTS = 128_000;
const range = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, i) => make(i));

const product = (i: number): object => ({
  id: i,
  name: `product ${i}`,
  price: 19.99,
  tags: ['new', 'sale'],
  stock: true,
});
const random = new Random(1);

/** Each is 1 KB. */
const DOCUMENTS: Readonly<Record<string, string>> = {
  'an order': JSON.stringify({
    customer: 'Ada',
    paid: false,
    note: 'n'.repeat(130),
    items: range(11, product),
  }),
  'an embedding': JSON.stringify({ embedding: range(50, () => random.fraction() - 0.5) }),
};

/** A document with some number of children, what each takes, and the path to a number in one of them. */
const SHAPES: Readonly<
  Record<string, [make: (count: number) => unknown, bytes: number, path: (i: number) => string]>
> = {
  'a wide object': [
    (count) => Object.fromEntries(range(count, (i) => [`n${1e6 + i}`, 1000])),
    16,
    (i) => `$.n${1e6 + i}`,
  ],
  'a long array': [(count) => range(count, () => 1000), 5, (i) => `$[${i}]`],
  'an array of objects': [(count) => ({ items: range(count, product) }), 82, (i) => `$.items[${i}].id`],
};

/** Runs in the server's Node. It prints the nanoseconds of JSON.parse and of JSON.stringify, each at its best. */
const TIME_BUILT_INS = `
  const text = process.argv[1], value = JSON.parse(text), times = 10000;
  const best = (run) => Math.min(...Array.from({ length: 5 }, () => {
    const start = performance.now();
    for (let i = 0; i < times; i++) run();
    return ((performance.now() - start) * 1e6) / times;
  }));
  console.log(JSON.stringify([best(() => JSON.parse(text)), best(() => JSON.stringify(value))]));`;

async function costsOf(bench: Bench, rows: readonly Row[]): Promise<number[]> {
  const all = new Bench({ ...bench.options, servers: ['Mayfly'], only: /(?:)/ });
  return (await measureRows(all, '', rows)).rows.map((row) => Number(row[1]));
}

/** Of a write and a read, with random keys among many. */
function wholeCosts(
  bench: Bench,
  keys: number,
  write: (key: string) => Words,
  read: string,
): Promise<number[]> {
  const data = {
    load: (server: RunningServer) => fill(server, keys, (i) => write(`key:${String(i).padStart(12, '0')}`)),
  };
  const commands = [write('key:__rand_int__'), [read, 'key:__rand_int__']];
  return costsOf(
    bench,
    commands.map((command) => ({
      name: String(command[0]),
      data,
      command,
      keyspace: keys,
      requests: REQUESTS,
    })),
  );
}

async function wholeDocuments(bench: Bench): Promise<Table> {
  const [node, ...flags] = bench.nodeOf('Mayfly');
  const rows: Table['rows'][number][] = [];
  const runs = [
    ['an order', 100_000],
    ['an order', 1_000_000],
    ['an embedding', 100_000],
  ] as const;
  for (const [name, count] of runs) {
    const [text, keys] = [DOCUMENTS[name], bench.size(count)];
    const plain = await wholeCosts(bench, keys, (key) => ['SET', key, text], 'GET');
    const json = await wholeCosts(bench, keys, (key) => ['JSON.SET', key, '$', text], 'JSON.GET');
    const builtIns: number[] = JSON.parse(
      execFileSync(node, [...flags, '-e', TIME_BUILT_INS, text], { encoding: 'utf8' }),
    );
    for (const [i, command] of ['JSON.SET', 'JSON.GET'].entries()) {
      const builtIn = Math.round(builtIns[i]);
      rows.push([
        `${command} of ${name}, ${keys.toLocaleString('en')} keys`,
        json[i],
        plain[i] + 2 * builtIn,
        plain[i],
        builtIn,
      ]);
    }
  }
  return {
    title: 'JSON documents of 1 KB, pipeline 64',
    columns: ['', 'Mayfly, ns', 'Target, ns', 'SET or GET, ns', 'JSON.parse or stringify, ns'],
    rows,
  };
}

async function oneNumber(bench: Bench): Promise<Table> {
  const rows: Table['rows'][number][] = [];
  for (const [name, [make, childBytes, path]] of Object.entries(SHAPES)) {
    const counts = [KIB, MIB].map((bytes) => Math.round(bytes / childBytes));
    const data = {
      load: (server: RunningServer) =>
        fill(server, counts.length, (i) => ['JSON.SET', counts[i], '$', JSON.stringify(make(counts[i]))]),
    };
    const [small, large] = await costsOf(
      bench,
      counts.map((count) => ({
        name: `${name} of ${count}`,
        data,
        command: (pick) => ['JSON.NUMINCRBY', count, path(pick.below(count)), 1],
        requests: REQUESTS,
      })),
    );
    rows.push([`In ${name}`, small, large, 2 * small]);
  }
  return {
    title: 'JSON.NUMINCRBY of one number anywhere in a document, pipeline 64',
    columns: ['', '1 KB, ns', '1 MB, ns', 'Target for 1 MB, ns'],
    rows,
  };
}

export const scenario: Scenario = async (bench) => [await wholeDocuments(bench), await oneNumber(bench)];
