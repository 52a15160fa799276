// Turns each block of JavaScript in the docs into a small project, once for each client.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DOCS = ['README.md', 'docs/testing.md'];

/** The docs are written for ioredis. This is all that node-redis spells otherwise. */
const FOR_NODE_REDIS = [
  ["import { Redis } from 'ioredis'", "import { createClient } from 'redis'"],
  ["const { Redis } = require('ioredis')", "const { createClient } = require('redis')"],
  [/new Redis\(([\w.]+)\)/g, '(await createClient({ url: $1 }).connect())'],
  [/'EX', (\d+)\)/g, '{ EX: $1 })'],
  ['.blpop(', '.blPop('],
  [/(await \w+\.subscribe\(.*)\);\n\w+\.on\('message',/, '$1,'],
];
const CLIENTS = {
  ioredis: (code) => code,
  'node-redis': (code) => FOR_NODE_REDIS.reduce((text, [from, to]) => text.replace(from, to), code),
};
/** Recipes that are about ioredis itself. */
const IOREDIS_ONLY = /mayflydb\/ioredis|Connector/;

const presetConfig = (clock = 'real') =>
  `export default { test: { setupFiles: ['mayflydb/vitest'], env: { MAYFLY_CLOCK: '${clock}' } } };`;

const aroundBody = (body) => `
  import { Queue, Worker } from 'bullmq';
  import { Redis } from 'ioredis';
  import { server } from 'mayflydb/vitest';
  import { expect, test, vi } from 'vitest';
  const redis = new Redis(process.env.REDIS_URL);
  test('the recipe', async () => {\n${body}});`;

/** A test that passes only if the config has had its effect. */
function testOfConfig(config, runner) {
  const isAlias = config.includes('mayflydb/ioredis');
  const load = (names, source) =>
    runner === 'jest' ? `const ${names} = require('${source}');` : `import ${names} from '${source}';`;
  const body = isAlias
    ? 'expect(Redis).toBe(standIn.Redis);'
    : `const redis = new Redis(process.env.REDIS_URL);
       await redis.set('a', '1', 'EX', 60);
       await server.clock.advance(60_000);
       expect(await redis.get('a')).toBeNull();`;
  return `
    ${load('{ Redis }', 'ioredis')}
    ${isAlias ? load('standIn', 'mayflydb/ioredis') : load('{ server }', `mayflydb/${runner}`)}
    ${runner === 'jest' ? '' : load('{ expect, test }', 'vitest')}
    test('the config', async () => {\n${body}});`;
}

/** A block that opens with a file's name is that file, one with imports is a program, and any other is a test's body. */
function projectFor(code, lastConfig) {
  const [, name = ''] = /^\/\/ (\S+\.m?js)\n/.exec(code) ?? [];
  if (name.startsWith('jest.'))
    return ['jest', { [name]: code, 'recipe.test.js': testOfConfig(code, 'jest') }];
  if (name.startsWith('vitest.'))
    return ['vitest', { [name]: code, 'recipe.test.mjs': testOfConfig(code, 'vitest') }];
  if (name) return ['vitest', { 'vitest.config.mjs': lastConfig, [name]: code }];
  if (code.startsWith('import ')) return ['node', { 'recipe.test.mjs': code }];
  const [, clock] = /^\/\/ With clock: '(\w+)'/.exec(code) ?? [];
  return ['vitest', { 'vitest.config.mjs': presetConfig(clock), 'recipe.test.mjs': aroundBody(code) }];
}

/** Writes them under the folder, from the docs of the package that it has installed. Returns their paths, by runner. */
export function writeRecipes(folder) {
  const paths = { vitest: [], jest: [], node: [] };
  for (const doc of DOCS) {
    const text = readFileSync(join(folder, 'node_modules/mayflydb', doc), 'utf8');
    let lastConfig;
    for (const { 1: code, index } of text.matchAll(/^```js\n(.*?)^```/gms)) {
      if (code.startsWith('// vitest.')) lastConfig = code;
      const [runner, files] = projectFor(code, lastConfig);
      const place = `${doc.replace(/\W/g, '-')}-${text.slice(0, index).split('\n').length}`;
      for (const client of IOREDIS_ONLY.test(code) ? ['ioredis'] : Object.keys(CLIENTS)) {
        const path = join(folder, 'recipes', `${place}-${client}`);
        mkdirSync(path, { recursive: true });
        for (const [name, content] of Object.entries(files))
          writeFileSync(join(path, name), CLIENTS[client](content));
        paths[runner].push(path);
      }
    }
  }
  return paths;
}
