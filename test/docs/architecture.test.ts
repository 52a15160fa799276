import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const SRC = join(import.meta.dirname, '../../src');
const page = readFileSync(join(SRC, '../docs/architecture.md'), 'utf8');
const unindented = (code) => code.replace(/^ +/gm, '');

test('the samples in docs/architecture.md are the real code', () => {
  const source = readdirSync(SRC, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => unindented(readFileSync(join(SRC, name), 'utf8')))
    .join('');
  const samples = [...page.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => unindented(code));
  expect(samples).not.toEqual([]);
  expect(samples.filter((sample) => !source.includes(sample))).toEqual([]);
});

test('the source files that docs/architecture.md names exist', () => {
  const paths = [...page.matchAll(/`((?!test\/)[\w-]+\/[\w/-]+\.ts)`/g)].map(([, path]) => path);
  expect(paths).not.toEqual([]);
  expect(paths.filter((path) => !existsSync(join(SRC, path)))).toEqual([]);
});
