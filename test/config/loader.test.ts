import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { StartupError } from '../../src/base/errors';
import { ConfigLoader } from '../../src/cli/config/loader';
import { rewriteConfigFile } from '../../src/features/config/rewrite';
import { CATALOG, createConfig } from '../../src/server';
import { temporaryFolder } from '../support/servers';

const RUNS = Number(process.env.CONFIG_RUNS ?? 1000);

function load(...argv) {
  const config = createConfig();
  new ConfigLoader(config).loadArguments(argv);
  return Object.fromEntries(config.assigned.map((name) => [name, config.format(name)]));
}

function file(content, folder = temporaryFolder(), name = 'redis.conf') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const CLEAN = `port 7000
# A comment with a lone " in it

requirepass "two wörds\\x21"
maxmemory 2gb
bind 127.0.0.1 -::1
save 900 1
save 60 100
lazyfree-lazy-expire yes
slave-lazy-flush yes
`;

test.each([
  ['as it is', CLEAN],
  ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['with a BOM', `\ufeff${CLEAN}`],
  ['in upper case', CLEAN.replace(/^[a-z-]+|yes|gb/gm, (it) => it.toUpperCase())],
  ['indented, with no last line break', CLEAN.replace(/^/gm, ' \t').trimEnd()],
])('a config file reads the same %s', (_, content) => {
  expect(load(file(content))).toEqual({
    port: '7000',
    requirepass: 'two wörds!',
    maxmemory: '2147483648',
    bind: '127.0.0.1 -::1',
    save: '900 1 60 100',
    'lazyfree-lazy-expire': 'yes',
    'replica-lazy-flush': 'yes',
  });
});

test.each([
  [['--requirepass pw', '--save 1 1 '], { requirepass: 'pw', save: '1 1' }],
  [["--maxmemory '1k'", '--port=1'], { maxmemory: '1000', port: '1' }],
  [['--requirepass', '--odd "one'], { requirepass: '--odd "one' }],
  [['--save', '1', '1', '--save', '2 2'], { save: '1 1 2 2' }],
  [['--save', '1', '1', '--save', ''], { save: '' }],
  [['--save', '--port', '1'], { save: '', port: '1' }],
  [['--bind', '*', '-::*'], { bind: '* -::*' }],
  [['--user', 'a', 'on', '>p w', '--user b'], { user: 'a on ">p w"\nb' }],
])('the flags %j', (argv, expected) => expect(load(...argv)).toEqual(expected));

test('included files count where they stand, and flags come last', () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, 'conf.d'));
  file('port 2\ntimeout 2\nhz 2', folder, 'conf.d/a.conf');
  file('port 3', folder, 'conf.d/b.conf');
  file('nonsense', folder, 'conf.d/b.conf.bak');
  const main = file(`dir '${folder}'\nport 1\ninclude conf.d/*.conf\ninclude none/*\ntimeout 4`, folder);
  expect(load(main, '--hz', '5')).toEqual({ dir: folder, port: '3', timeout: '4', hz: '5' });
  expect(() => load(file(`include '${main}'`, folder))).toThrow('include each other');
});

test.each([
  ['prot 1', 'prot: unknown setting'],
  ['port many', "port: argument couldn't be parsed into an integer"],
  ['port 1 # mine', 'port: a comment needs a line of its own'],
  ['requirepass', 'requirepass: a value is missing'],
  ['requirepass hunter2 x', 'requirepass: takes one value; quote one that has spaces'],
  ['requirepass "hunter2', 'unbalanced quotes'],
  ['requirepass=hunter2', 'requirepass=...: unknown setting'],
  ['requirepass "\\xff"', 'requirepass: argument must be valid UTF-8'],
  [
    `maxmemory-clients ${'9'.repeat(22)}`,
    'maxmemory-clients: argument must be between 0 and 9223372036854775807 inclusive',
  ],
  [
    'loadmodule /opt/rejson.so/mine.so',
    'loadmodule: no module can be loaded; redisbloom.so, redisearch.so, rejson.so, redistimeseries.so are built in',
  ],
  [
    'loadmodule redisearch.so TIMEOUT 100',
    "loadmodule: give a module's options as settings, such as search-timeout or ts-retention-policy",
  ],
  ['rdma-port 1', 'rdma-port: there is no RDMA'],
  ['rename-command CONFIG', 'rename-command: takes a command and its new name, or ""'],
])('the line %s stops the start', (line, message) => {
  const path = file(`\n${line}\n`);
  expect(() => load(path)).toThrow(new StartupError(`${path}:2: ${message}`));
});

test("Redis 8's modules may be named, since they are built in", () => {
  const paths = ['./modules/redisbloom/redisbloom.so', '/usr/local/lib/redis/modules//rejson.so'];
  const lines = [...paths.map((path) => `loadmodule ${path}`), 'search-ext-load ""', 'search-friso-ini ""'];
  expect(load(file(lines.join('\n')), '--loadmodule', 'redistimeseries.so')).toEqual({
    loadmodule: [...paths, 'redistimeseries.so'].join('\n'),
    'search-ext-load': '',
    'search-friso-ini': '',
  });
});

test('a list of values may come as one argument, quotes and all', () => {
  expect(load('--save', '""', '--bind', '"127.0.0.1" -::1', '--requirepass', '""')).toEqual({
    save: '',
    bind: '127.0.0.1 -::1',
    requirepass: '""',
  });
});

test('a file that cannot be read says why', () => {
  expect(() => load(file(Buffer.from('port 1', 'utf16le')))).toThrow('save it as UTF-8');
  expect(() => load(join(temporaryFolder(), 'none.conf'))).toThrow('no such file or directory');
});

test('any flags load, or get a one-line error', () => {
  const names = [
    'save',
    'user',
    'bind',
    'port',
    'client-output-buffer-limit',
    'tls-protocols',
    'hz',
    '__proto__',
    '',
  ];
  const junk = fc.string({ unit: fc.constantFrom(...'-="\'\\ \n019%kbé') });
  const word = fc.oneof(
    fc.constantFrom(...names.map((name) => `--${name}`)),
    junk,
    junk.map((it) => `--${it}`),
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 4 }), (words) => {
      try {
        load('--save', ...words);
      } catch (error) {
        expect(error).toBeInstanceOf(StartupError);
        expect(error.message).not.toContain('\n');
      }
    }),
    { seed: 1, numRuns: RUNS },
  );
});

test('any file gets a one-line error, or loads and reads the same once it is rewritten', () => {
  const folder = temporaryFolder();
  const sensible = [
    'yes',
    'no',
    'normal',
    'replica',
    'one',
    'on',
    '0',
    '1',
    '-1',
    '7',
    '10%',
    '1gb',
    '99.9',
    'KEA',
  ];
  const odd = [
    '""',
    '" "',
    '"a b"',
    '"\\n"',
    '"\\x00"',
    '"\\xff"',
    '"#"',
    '1e9',
    '9'.repeat(20),
    '9'.repeat(400),
    'é',
  ];
  const junk = fc.string({ unit: fc.constantFrom(...'-"\'\\ \t\r#019.%kbé'), maxLength: 5 });
  const value = fc.oneof(fc.constantFrom(...sensible), fc.constantFrom(...odd), junk);
  const values = fc.oneof(
    value,
    fc.array(value, { maxLength: 4 }).map((words) => words.join(' ')),
  );
  const path = fc.string({ unit: fc.constantFrom('*', '[', '?', '/', 'redis.conf', '\\x00'), maxLength: 4 });
  const line = fc.oneof(
    {
      weight: 20,
      arbitrary: fc.tuple(fc.constantFrom(...CATALOG.settings.names), values).map((it) => it.join(' ')),
    },
    path.map((it) => `include ${JSON.stringify(`${folder}/`).slice(0, -1)}${it}"`),
    junk,
  );
  const loadLines = (lines) => {
    const config = createConfig();
    new ConfigLoader(config).loadArguments([file(lines.join('\n'), folder)]);
    return config;
  };
  const loads = (text) => {
    try {
      return Boolean(loadLines([text]));
    } catch (error) {
      expect(error).toBeInstanceOf(StartupError);
      expect(error.message).not.toContain('\n');
      return false;
    }
  };
  let loaded = 0;
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: 'max' }), (lines) => {
      const config = loadLines(lines.filter(loads));
      // Users are written from the access control lists, which a bare config lacks.
      const names = config.assigned.filter((name) => name !== 'user');
      loaded += names.length;
      rewriteConfigFile(config, []);
      const reread = createConfig();
      new ConfigLoader(reread).loadFile(config.file);
      expect(names.map((name) => reread.format(name))).toEqual(names.map((name) => config.format(name)));
    }),
    { seed: 1, numRuns: RUNS / 5 },
  );
  expect(loaded).toBeGreaterThan(RUNS / 5);
});
