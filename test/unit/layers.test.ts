import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, test } from 'vitest';

const SRC = join(import.meta.dirname, '../../src');

/** A folder imports only from itself and the rows above it. */
const ROWS = [
  ['base'],
  ['resp', 'memory', 'worker'],
  ['lua', 'vectors'],
  ['store'],
  ['engine'],
  ['types'],
  ['features'],
  ['platform'],
  ['server.ts'],
  ['embed'],
  ['presets'],
  ['index.ts', 'cli'],
];

/** The interfaces through which modules use each other. */
const OFFERS = 'features/offers';

/** All that modules import of each other. */
const BORROWINGS = {
  'types/bitmap': ['types/string'],
  'types/hyperloglog': ['types/string'],
  'types/geo': ['types/zset'],
  // SUNIONCARD APPROX gives a HyperLogLog's estimate.
  'types/set': ['types/hyperloglog'],
  // ZUNION and its like take sets too.
  'types/zset': ['types/set'],
  // It reads all of these, and stores a list.
  'features/sort': ['types/string', 'types/hash', 'types/list', 'types/set', 'types/zset'],
  // It indexes hashes and JSON, and finds places by their geohashes.
  'features/search': ['types/hash', 'types/json', 'types/geo'],
  // It writes a stream, whose entries spell out strings and hashes.
  'features/expiry-stream': ['types/string', 'types/hash', 'types/stream'],
  // Logs of Redis before 7 have stream commands that need help.
  'features/persistence': ['types/stream'],
  // A writable replica keeps its own deadlines in hashes.
  'features/replication': ['types/hash'],
};

function resolve(importer, specifier) {
  const path = posix.join(posix.dirname(importer), specifier);
  return [`${path}.ts`, `${path}/index.ts`].find((it) => existsSync(join(SRC, it)));
}

/** Imports of types count, and so do those that are put off. */
const sources = readdirSync(SRC, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((path) => {
    const [name, text] = [path.replaceAll(sep, '/'), readFileSync(join(SRC, path), 'utf8')];
    const specifiers = [...text.matchAll(/(?:from |import |import\(|require\()'(\.[^']*)'/g)];
    return { name, text, imports: specifiers.flatMap(([, specifier]) => resolve(name, specifier) ?? []) };
  });

const edges = sources.flatMap(({ name, imports }) => imports.map((target) => [name, target]));
const offending = (isWrong) => edges.filter((edge) => isWrong(...edge)).map((edge) => edge.join(' imports '));
const partOf = (name) => name.split('/')[0];
const rowOf = (name) => ROWS.findIndex((row) => row.includes(partOf(name)));
const moduleOf = (name) => /^(types|features|platform)\/[^/]+/.exec(name)?.[0];

test('imports only point up the layers', () => {
  expect(sources.filter(({ name }) => rowOf(name) < 0).map(({ name }) => name)).toEqual([]);
  expect(offending((from, to) => rowOf(to) > rowOf(from))).toEqual([]);
});

test('modules import each other only as listed', () => {
  const found = {};
  for (const [from, to] of edges.map((edge) => edge.map(moduleOf))) {
    if (from && to && from !== to && to !== OFFERS) found[from] = new Set(found[from]).add(to);
  }
  const listed = Object.entries(BORROWINGS).map(([from, targets]) => [from, new Set(targets)]);
  expect(found).toEqual(Object.fromEntries(listed));
});

test('offers hold no code', () => {
  const withCode = sources.filter(
    ({ name, text }) => moduleOf(name) === OFFERS && /^(export )?(const|class|function|enum) /m.test(text),
  );
  expect(withCode.map(({ name }) => name)).toEqual([]);
});

test('server.ts lists every module, and nothing else imports one', () => {
  const folders = new Set(sources.map(({ name }) => moduleOf(name)).filter((it) => it && it !== OFFERS));
  const importers = edges.filter(([, to]) => to === `${moduleOf(to)}/index.ts`).map((edge) => edge.join(' '));
  expect(importers.sort()).toEqual([...folders].map((folder) => `server.ts ${folder}/index.ts`).sort());
});

test('no file is in an import cycle', () => {
  const importsOf = new Map(sources.map(({ name, imports }) => [name, imports]));
  const done = new Set();
  const cycles = [];
  const visit = (name, path) => {
    if (path.includes(name)) return cycles.push(path.slice(path.indexOf(name)));
    if (done.has(name)) return;
    for (const target of importsOf.get(name)) visit(target, [...path, name]);
    done.add(name);
  };
  for (const { name } of sources) visit(name, []);
  expect(cycles.map((cycle) => cycle.join(' > '))).toEqual([]);
});

test('time and randomness come only from the injected Clock and Random', () => {
  const direct =
    /\b(Date\.now|new Date\(\)|performance\.now|Math\.random|randomBytes|(?<!\.)set(Timeout|Interval|Immediate)\()/;
  const offenders = sources.filter(
    ({ name, text }) =>
      !['base', 'worker', 'embed', 'cli'].includes(partOf(name)) &&
      direct.test(text.replace(/^\s*(\/\/|\/?\*|summary:).*$/gm, '')),
  );
  expect(offenders.map(({ name }) => name)).toEqual([]);
});

test('no module keeps a variable', () => {
  expect(sources.filter(({ text }) => /^(export )?(let|var) /m.test(text)).map(({ name }) => name)).toEqual(
    [],
  );
});
