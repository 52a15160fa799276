// Installs the package as users do, from its tarball and from a git URL, into temporary folders, and uses it
// there. It needs the npm registry, so it is not part of `npm test`. The git install takes the last commit.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const here = dirname(fileURLToPath(import.meta.url));
const root = join(here, '../..');
const { version, devDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'mayfly-package-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

function run(cwd, program, ...words) {
  console.log(`$ ${program} ${words.join(' ')}`);
  try {
    return execFileSync(program, words, { cwd, encoding: 'utf8', stdio: 'pipe', timeout: 300_000 });
  } catch (error) {
    console.error(error.stdout, error.message);
    process.exit(1);
  }
}

const npx = (cwd, ...words) => run(cwd, 'npx', '--no', '--', ...words);

/** Returns the folder of a new project that has installed the package, and has tried the basics. */
function consumer(name, source, tools) {
  const folder = join(scratch, name);
  cpSync(join(here, 'consumer'), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  const pinned = tools.map((tool) => `${tool}@${devDependencies[tool]}`);
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source, ...pinned);
  assert.ok(npx(folder, 'mayflydb', '--version').includes(version));
  assert.match(npx(folder, 'mayflydb', 'run', '--', 'node', '-p', 'process.env.REDIS_URL'), /^redis:\/\//);
  run(folder, 'node', '--test', 'node-test.mjs');
  return folder;
}

run(root, 'npm', 'pack', '--pack-destination', scratch);
const tarball = join(scratch, `mayflydb-${version}.tgz`);
npx(root, 'publint', 'run', '--strict', tarball);

const folder = consumer('tarball', tarball, ['ioredis', 'vitest', 'jest', 'typescript', '@types/node']);
npx(folder, 'vitest', 'run', 'vitest.spec.mjs');
npx(folder, 'jest', 'jest.spec.js');
cpSync(join(folder, 'types.mts'), join(folder, 'types.cts'));
const strictly = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
npx(folder, 'tsc', ...strictly, 'types.mts', 'types.cts');
run(folder, 'node', 'types.mjs');
run(folder, 'node', 'types.cjs');

consumer('git', `git+${pathToFileURL(root)}#${run(root, 'git', 'rev-parse', 'HEAD').trim()}`, ['ioredis']);
console.log('The package works from its tarball and from git.');
