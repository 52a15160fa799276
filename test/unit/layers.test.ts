import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';

const SRC = join(import.meta.dirname, '../../src');

/** A folder imports only from itself and the rows above it. */
const ROWS = [
  ['base'],
  ['resp', 'memory'],
  ['lua'],
  ['store'],
  ['engine', 'types', 'features', 'platform', 'commands'],
  ['server'],
  ['embed'],
  ['index', 'cli'],
];

const partOf = (path) => relative(SRC, path).split(sep)[0].replace(/\.ts$/, '');
const rowOf = (part) => ROWS.findIndex((row) => row.includes(part));

const sources = readdirSync(SRC, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .map((name) => ({ name, path: join(SRC, name), text: readFileSync(join(SRC, name), 'utf8') }));

test('imports only point up the layers', () => {
  const violations = sources.flatMap(({ name, path, text }) =>
    [...text.matchAll(/(?:from |import\()'(\.[^']*)'/g)]
      .map(([, target]) => partOf(join(dirname(path), target)))
      .filter(
        (part) =>
          part !== partOf(path) && part !== '..' && !(rowOf(part) >= 0 && rowOf(part) <= rowOf(partOf(path))),
      )
      .map((part) => `${name} imports ${part}`),
  );
  expect(violations).toEqual([]);
});

test('time and randomness come only from the injected Clock and Random', () => {
  const direct =
    /\b(Date\.now|new Date\(\)|performance\.now|Math\.random|randomBytes|(?<!\.)set(Timeout|Interval|Immediate)\()/;
  const offenders = sources.filter(
    ({ path, text }) =>
      !['base', 'embed', 'cli'].includes(partOf(path)) &&
      direct.test(text.replace(/^\s*(\/\/|\/?\*|summary:).*$/gm, '')),
  );
  expect(offenders.map(({ name }) => name)).toEqual([]);
});

test('no module keeps a variable', () => {
  expect(sources.filter(({ text }) => /^(export )?(let|var) /m.test(text)).map(({ name }) => name)).toEqual(
    [],
  );
});
