import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ConfigLoader } from '../../src/cli/config/loader';
import { CATALOG, createConfig, Server } from '../../src/server';
import { cases, error, play } from '../support/cases';
import { hasRedis, hasValkey, startRedis, startValkey, temporaryFolder } from '../support/servers';
import { Wire } from '../support/wire';

cases('CONFIG', {
  'sets all or nothing': [
    ['CONFIG SET timeout 500 maxclients many', error("(possibly related to argument 'maxclients')")],
    ['CONFIG SET timeout 500 TIMEOUT 6', error('duplicate parameter')],
    ['CONFIG SET timeout 500 databases 2', error("can't set immutable config")],
    ['CONFIG SET timeout 500 dir /', error("can't set protected config")],
    ['CONFIG SET timeout 500 user x', error('Unknown option')],
    ['CONFIG GET timeout user', ['timeout', '0']],
    ['CONFIG REWRITE', error('without a config file')],
  ],
  'shows values as Redis does': [
    ['CONFIG SET client-output-buffer-limit "replica 1kb 1k 5" maxmemory-clients 10% hz 20'],
    [
      'CONFIG GET client-output-*',
      ['client-output-buffer-limit', 'normal 0 0 0 slave 1024 1000 5 pubsub 33554432 8388608 60'],
    ],
    ['CONFIG GET MaxMemory-Clients', ['MaxMemory-Clients', '10%']],
    ['CONFIG GET hz HZ h?', ['hz', '20']],
    ['CONFIG GET h\\z', []],
    ['CONFIG GET key-load-*', []],
    ['CONFIG GET key-load-delay', ['key-load-delay', '0']],
    ['CONFIG SET sanitize-dump-payload sometimes', error('must be one of the following: no, yes, clients')],
  ],
});

/** Gives a new config all of a server's settings. */
async function configOf({ connect }) {
  const pairs = await (await connect()).run('CONFIG GET *');
  const given = pairs.flatMap((name, i) => (i % 2 === 0 ? [[name, pairs[i + 1]]] : []));
  expect(given.map(([name]) => name).filter((name) => !CATALOG.settings.find(name))).toEqual([]);
  const config = createConfig();
  config.update(given.map(([name, value]) => [CATALOG.settings.find(name), value]));
  return config;
}

test.skipIf(!hasRedis)("every one of Redis's settings is known, and takes Redis's value", async () => {
  const config = await configOf(await startRedis());
  const inert = CATALOG.settings.names.filter((name) => CATALOG.settings.of(name).isInert);
  expect(inert.map((name) => config.format(name))).toEqual(inert.map((name) => createConfig().format(name)));
});

test.skipIf(!hasValkey)("so is every one of Valkey's", async () => {
  const config = await configOf(await startValkey({ primaryauth: 'secret' }));
  expect(config.get('masterauth')).toBe('secret');
});

async function startFrom(path) {
  const config = createConfig();
  new ConfigLoader(config).loadArguments([path, '--port', '0', '--bind', '127.0.0.1']);
  const server = new Server({ config });
  await server.start();
  onTestFinished(() => server.close());
  return Wire.connect(config.get('port'));
}

test('CONFIG REWRITE keeps comments and order, and its file gives the same server', async () => {
  const path = join(temporaryFolder(), 'redis.conf');
  writeFileSync(path, '# Mine\nTIMEOUT 100\nsave 900 1\n# Also mine\nsave 60 5\nrename-command KEYS ""\n');
  chmodSync(path, 0o640);
  const { mode } = statSync(path);
  const first = await startFrom(path);
  const before = await first.run('CONFIG GET *');
  const writable = before.flatMap((name, i) =>
    i % 2 === 0 && !/^(dir|dbfilename)$/.test(name) ? [['CONFIG', 'SET', name, before[i + 1]]] : [],
  );
  expect((await first.pipeline(writable)).filter((reply) => reply !== 'OK')).toEqual([]);
  await play(first, [
    ['CONFIG SET timeout 200 requirepass "a\\nport 1 \\"b\\" \\xc3\\xa9"'],
    ['ACL SETUSER app on nopass +@all "~it\'s" (~b +get)'],
    ['CONFIG REWRITE', 'OK'],
  ]);
  const rewritten = readFileSync(path, 'utf8');
  expect(rewritten).toMatch(
    /^# Mine\ntimeout 200\nsave 900 1 60 5\n# Also mine\nrename-command KEYS ""\n\n# Gen/,
  );
  expect(statSync(path).mode).toBe(mode);
  await first.run('CONFIG REWRITE');
  expect(readFileSync(path, 'utf8')).toBe(rewritten);

  const second = await startFrom(path);
  await play(second, [['AUTH app any'], ['ACL LIST', await first.run('ACL LIST')]]);
  const settingsOf = async (wire) => (await wire.run('CONFIG GET *')).join('\n').replace(/^port\n\d+/m, '');
  expect(await settingsOf(second)).toBe(await settingsOf(first));
});
