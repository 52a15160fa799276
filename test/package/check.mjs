// Installs the package as users do, from its tarball and from a git URL, into temporary folders, and uses it
// there. It needs the npm registry, so it is not part of `npm test`. The git install takes the last commit.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { writeRecipes } from './recipes.mjs';

const TOOLS = [
  'ioredis',
  'redis',
  'bullmq',
  'vitest',
  'jest',
  '@sinonjs/fake-timers',
  'typescript',
  '@types/node',
];
/** From their makers' packages. They are large, so only this check installs them. */
const RUNTIMES = { bun: { version: '1.5.0', flags: [] }, deno: { version: '2.9.6', flags: ['run', '-A'] } };
const NODE_TESTS = [
  'shop/shop.node.test.mjs',
  'presets/subtests.node.test.mjs',
  'presets/required.node.test.cjs',
];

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
  const pinned = tools.map((tool) => `${tool}@${RUNTIMES[tool]?.version ?? devDependencies[tool]}`);
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source, ...pinned);
  assert.ok(npx(folder, 'mayflydb', '--version').includes(version));
  assert.match(npx(folder, 'mayflydb', 'run', '--', 'node', '-p', 'process.env.REDIS_URL'), /^redis:\/\//);
  run(folder, 'node', '--test', 'node-test.mjs');
  return folder;
}

/** Every relative link and image in the package's pages must lead to a file in it. */
function checkLinks(installed) {
  const pages = ['README.md', ...readdirSync(join(installed, 'docs')).map((name) => `docs/${name}`)];
  const dead = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) => {
      const prose = readFileSync(join(installed, page), 'utf8').replace(/```.*?```|`[^`\n]*`/gs, '');
      const targets = Array.from(prose.matchAll(/\]\((?!\w+:)([^)#]+)/g), ([, path]) =>
        join(dirname(page), path),
      );
      return targets.filter((path) => !existsSync(join(installed, path))).map((path) => `${page}: ${path}`);
    });
  assert.deepEqual(dead, []);
}

run(root, 'npm', 'pack', '--pack-destination', scratch);
const tarball = join(scratch, `mayflydb-${version}.tgz`);
npx(root, 'publint', 'run', '--strict', tarball);

const folder = consumer('tarball', tarball, [...TOOLS, ...Object.keys(RUNTIMES)]);
checkLinks(join(folder, 'node_modules/mayflydb'));

npx(folder, 'vitest', 'run', 'vitest.spec.mjs');
npx(folder, 'jest', 'jest.spec.js');
cpSync(join(folder, 'types.mts'), join(folder, 'types.cts'));
const strictly = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--types', 'node'];
npx(folder, 'tsc', ...strictly, 'types.mts', 'types.cts');
npx(folder, 'tsc', ...strictly, '--noEmit', '--skipLibCheck', 'preset-types.mts');
run(folder, 'node', 'types.mjs');
run(folder, 'node', 'types.cjs');

// The presets, on a small app.
for (const setting of ['ioredis real', 'node-redis manual', 'ioredis fake', 'node-redis fake']) {
  const [client, clock] = setting.split(' ');
  const using = (...words) => run(folder, 'env', `CLIENT=${client}`, `MAYFLY_CLOCK=${clock}`, ...words);
  using(
    'npx',
    'vitest',
    'run',
    '--config',
    'presets/vitest.config.mjs',
    'shop/shop.vitest',
    'presets/fakes.vitest',
  );
  using(
    'npx',
    'jest',
    '--testTimeout=60000',
    '--env',
    'mayflydb/jest',
    'shop/shop.jest',
    'presets/fakes.jest',
  );
  using('node', '--import', 'mayflydb/node-test', '--test', ...NODE_TESTS);
}
const sharing = ['--no-isolate', '--maxWorkers=1', 'presets/shared'];
npx(folder, 'vitest', 'run', '--config', 'presets/vitest.config.mjs', ...sharing);

npx(folder, 'vitest', 'run', '--config', 'mock/vitest.config.mjs', 'mock/alias.vitest');
npx(
  folder,
  'jest',
  '--testTimeout=60000',
  '--moduleNameMapper',
  '{"^ioredis$":"mayflydb/ioredis"}',
  'mock/alias.jest',
);
npx(folder, 'jest', '--testTimeout=60000', 'mock/factory.jest');

const recipes = writeRecipes(folder);
writeFileSync(
  join(folder, 'recipes.config.mjs'),
  `export default ${JSON.stringify({ test: { projects: recipes.vitest } })}`,
);
npx(folder, 'vitest', 'run', '--config', 'recipes.config.mjs', '--testTimeout=60000');
npx(folder, 'jest', '--testTimeout=60000', '--projects', ...recipes.jest);
run(folder, 'node', '--test', ...recipes.node.map((path) => join(path, 'recipe.test.mjs')));

for (const [name, { flags }] of Object.entries(RUNTIMES)) {
  const start = [join(folder, 'node_modules/.bin', name), ...flags];
  run(folder, ...start, 'runtime.mjs', ...start);
}

consumer('git', `git+${pathToFileURL(root)}#${run(root, 'git', 'rev-parse', 'HEAD').trim()}`, ['ioredis']);
console.log('The package works from its tarball and from git, and under Bun and Deno.');
