// Mayfly inside a test process, beside the other in-process choices. They are installed into a cache folder on the
// first run, with a Node that js-redis-server supports; all of them run on that Node, with the same ioredis.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Scenario } from '../support/bench';
import { measurePresets } from '../support/presets';
import { type Figures, medianFigures, type Table } from '../support/report';
import { ROOT } from '../support/servers';

const PEERS = { 'ioredis-mock': '8.13.1', 'js-redis-server': '0.3.0', ioredis: '5.11.1', node: '22.24.0' };
const CONTENDERS = ['Mayfly', 'Mayfly, no port', 'ioredis-mock', 'js-redis-server'];
const FOLDER = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'mayfly-bench/embedded');
const NODE = join(FOLDER, 'node_modules/.bin/node');
const TARGETS_MS = { import: 40, file: 60, test: 1 };

function installPeers(): void {
  if (existsSync(NODE)) return;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(join(FOLDER, 'package.json'), JSON.stringify({ private: true, dependencies: PEERS }));
  execFileSync('npm', ['install', '--no-audit', '--no-fund'], { cwd: FOLDER, stdio: 'pipe' });
}

/** The median of each figure over some fresh processes. */
function measure(job: string, name: string, rounds: number): Figures {
  const words = ['--expose-gc', join(ROOT, 'bench/programs/embedded.cjs'), job, name, FOLDER];
  const runs = Array.from(
    { length: rounds },
    (): Figures => JSON.parse(execFileSync(NODE, words, { encoding: 'utf8' })),
  );
  return medianFigures(runs);
}

function againstTargets(importMs: Figures[string], rounds: number): Table {
  const costs = Object.entries(measurePresets(NODE, rounds));
  return {
    title: 'What it adds to a test run, ms',
    columns: ['', 'Mayfly', 'Target'],
    rows: [
      ['Importing the package', importMs, TARGETS_MS.import],
      ...costs.map(([runner, { fileMs }]) => [
        `A test file, with the ${runner} preset`,
        fileMs,
        TARGETS_MS.file,
      ]),
      ...costs.map(([runner, { testMs }]) => [
        `A test on 100 keys, with the ${runner} preset`,
        testMs,
        TARGETS_MS.test,
      ]),
    ],
  };
}

export const scenario: Scenario = async ({ quick }) => {
  installPeers();
  const figures = CONTENDERS.map((name) => ({
    ...measure('cold', name, quick ? 3 : 7),
    ...measure('roundTrips', name, quick ? 1 : 3),
    ...(name.startsWith('Mayfly') && measure('memory', name, 1)),
  }));
  const rows = Object.keys(figures[0]).map((row) => [row, ...figures.map((it) => it[row])]);
  return [
    { title: `Inside a test process, on Node ${PEERS.node}`, columns: ['', ...CONTENDERS], rows },
    againstTargets(figures[0]['Import, ms'], quick ? 1 : 5),
  ];
};
