// What a preset adds: the same empty tests are run with and without it, by one worker, in a project that has the package.

import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { percentile } from './report';
import { ROOT } from './servers';

const FILES = 10;
const TESTS = 1000;
/** What each test's rollback has to bring back. */
const SEEDED_KEYS = 100;

interface Runner {
  readonly preset: string;
  readonly extension: string;
  load(name: string, source: string): string;
  /** Where `test` comes from, unless it is global. */
  readonly api?: string;
  /** Node's arguments. */
  words(files: string[], hasPreset: boolean): string[];
}

const asImport = (name: string, source: string): string => `import { ${name} } from '${source}';`;

const RUNNERS: Readonly<Record<string, Runner>> = {
  Vitest: {
    preset: 'mayflydb/vitest',
    extension: 'mjs',
    load: asImport,
    api: 'vitest',
    words: (files, hasPreset) => [
      ...['node_modules/vitest/vitest.mjs', 'run', '--maxWorkers=1', ...files],
      ...(hasPreset ? ['--config', 'preset.config.mjs'] : []),
    ],
  },
  Jest: {
    preset: 'mayflydb/jest',
    extension: 'js',
    load: (name, source) => `const { ${name} } = require('${source}');`,
    words: (files, hasPreset) => [
      ...['node_modules/jest/bin/jest.js', '--runInBand', ...files],
      ...(hasPreset ? ['--env', 'mayflydb/jest'] : []),
    ],
  },
  'node:test': {
    preset: 'mayflydb/node-test',
    extension: 'mjs',
    load: asImport,
    api: 'node:test',
    words: (files, hasPreset) => [
      ...(hasPreset ? ['--import', 'mayflydb/node-test'] : []),
      ...['--test', '--test-concurrency=1', ...files],
    ],
  },
};

export type PresetCosts = Record<string, { readonly fileMs: number; readonly testMs: number }>;

function makeProject(): string {
  const folder = mkdtempSync(join(tmpdir(), 'mayfly-bench-presets-'));
  const modules = join(folder, 'node_modules');
  mkdirSync(modules);
  // A copy, since runners treat a linked package as the project's own source.
  for (const part of ['dist', 'package.json'])
    cpSync(join(ROOT, part), join(modules, 'mayflydb', part), { recursive: true });
  for (const name of ['vitest', 'jest', 'jest-environment-node', 'redis-parser'])
    symlinkSync(join(ROOT, 'node_modules', name), join(modules, name), 'junction');
  writeFileSync(join(folder, 'package.json'), '{}');
  writeFileSync(
    join(folder, 'preset.config.mjs'),
    "export default { test: { setupFiles: ['mayflydb/vitest'] } };",
  );
  return folder;
}

/** With more than one test, the data is seeded too. */
function sourceOf({ api, load, preset }: Runner, tests: number, hasPreset: boolean): string {
  const seed = JSON.stringify(Array.from({ length: SEEDED_KEYS }, (_, i) => [`key:${i}`, i]).flat());
  const hook = api === 'node:test' ? 'before' : 'beforeAll';
  return `
    ${api ? load(`test, ${hook}`, api) : ''}
    ${hasPreset ? load('server', preset) : ''}
    ${hasPreset && tests > 1 ? `${hook}(async () => { await server.call('MSET', ...${seed}); });` : ''}
    for (let i = 0; i < ${tests}; i++) test('test ' + i, () => {});`;
}

function timeRun(
  node: string,
  folder: string,
  runner: Runner,
  files: number,
  tests: number,
  hasPreset: boolean,
): number {
  const names = Array.from({ length: files }, (_, i) => `file${i}.test.${runner.extension}`);
  for (const name of names) writeFileSync(join(folder, name), sourceOf(runner, tests, hasPreset));
  const startedAt = performance.now();
  execFileSync(node, runner.words(names, hasPreset), { cwd: folder, stdio: 'pipe' });
  return performance.now() - startedAt;
}

export function measurePresets(node: string, rounds: number): PresetCosts {
  const folder = makeProject();
  const addedMs = (runner: Runner, files: number, tests: number): number => {
    const time = (hasPreset: boolean): number => timeRun(node, folder, runner, files, tests, hasPreset);
    return percentile(
      Array.from({ length: rounds }, () => time(true) - time(false)),
      0.5,
    );
  };
  try {
    return Object.fromEntries(
      Object.entries(RUNNERS).map(([name, runner]) => {
        const fileMs = addedMs(runner, FILES, 1) / FILES;
        // The one file's own cost is left in.
        return [name, { fileMs, testMs: addedMs(runner, 1, TESTS) / TESTS }];
      }),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
