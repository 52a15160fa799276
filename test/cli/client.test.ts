import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { complete } from '../../src/cli/client/manual';
import { makeCertificate } from '../support/certificates';
import { BIN, freePort, isOnPath, startMayfly, temporaryFolder, until } from '../support/servers';
import { isLinux, launch as launchWithInput, onFreePort } from './support';

const OURS = [process.execPath, BIN, 'cli'];

function launch([program, ...first], words, { input = '', env = {} } = {}) {
  const child = spawn(program, [...first, ...words.map(String)], { env: { ...process.env, ...env } });
  onTestFinished(() => child.kill());
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].on('data', (chunk) => (seen[name] += chunk.toString('latin1')));
  child.stdin.end(input, 'latin1');
  return { seen, ended: once(child, 'close').then(([status]) => ({ ...seen, status })) };
}

const cli = (words, options) => launch(OURS, words, options).ended;

const SCRIPT = [
  'SET a OK',
  'GET a',
  'SET b "+two\\r\\nlines \\xff \\"quoted\\""',
  "SET c 'caf\xc3\xa9'",
  'MGET a nope b c',
  '',
  'INCRBY n -9223372036854775807',
  'INCR a',
  'NOPE x',
  'GET "open',
  'KEYS none',
  `MGET ${'a '.repeat(11)}`,
  'MULTI',
  'HSET h f v',
  'HSCAN h 0',
  'INCR a',
  'PING',
  'EXEC',
  'COMMAND INFO get',
  'SETRANGE long 200000 +',
  'MGET long long',
  'INFO cluster',
  'quit',
  'PING',
];

test.skipIf(!isOnPath('redis-cli')).each(['--raw', '--no-raw'])(
  'prints as redis-cli does with %s',
  async (mode) => {
    const play = async (client) => {
      const { port } = await startMayfly();
      return launch(client, ['-p', port, mode], { input: `${SCRIPT.join('\r\n')}\r\n` }).ended;
    };
    const [ours, theirs] = await Promise.all([play(OURS), play(['redis-cli'])]);
    expect(ours.stdout.split('\n')).toEqual(theirs.stdout.split('\n'));
    expect(ours.status).toBe(0);
  },
);

test('runs one command in a database, and takes its words as they are', async () => {
  const { port, connect } = await startMayfly();
  expect(await cli(['-p', port, '-n', 2, 'SET', '-h', 'é "x"'])).toEqual({
    stdout: 'OK\n',
    stderr: '',
    status: 0,
  });
  const wire = await connect();
  expect(
    await wire.pipeline([
      ['SELECT', 2],
      ['GET', '-h'],
    ]),
  ).toEqual(['OK', '\xc3\xa9 "x"']);
});

test('runs nothing in the wrong database, and stops at an error with -e', async () => {
  const { port, connect } = await startMayfly();
  const [badDatabase, stopped] = await Promise.all([
    cli(['-p', port, '-n', 99, 'SET', 'a', 1]),
    cli(['-p', port, '-e'], { input: '\xef\xbb\xbfPING\nNOPE\nSET a 1\n' }),
  ]);
  expect(badDatabase).toMatchObject({ stderr: 'SELECT failed: ERR DB index is out of range\n', status: 1 });
  expect(stopped).toMatchObject({ stdout: expect.stringMatching(/^PONG\nERR unknown command/), status: 1 });
  expect(await (await connect()).run('DBSIZE')).toBe(0);
});

test('logs in with -a or REDISCLI_AUTH', async () => {
  const { port } = await startMayfly({ requirepass: 'sésame' });
  const results = await Promise.all([
    cli(['-p', port, '-a', 'sésame', 'PING']),
    cli(['-p', port, 'PING'], { env: { REDISCLI_AUTH: 'wrong' } }),
  ]);
  expect(results).toMatchObject([
    { stdout: 'PONG\n', status: 0 },
    { stdout: '', stderr: expect.stringMatching(/^AUTH failed: WRONGPASS/), status: 1 },
  ]);
});

test('prints messages until the server closes the connection', async () => {
  const { port, connect } = await startMayfly();
  const { seen, ended } = launch(OURS, ['-p', port, 'SUBSCRIBE', 'news']);
  await until(() => seen.stdout);
  const wire = await connect();
  await wire.run('PUBLISH news hello');
  await until(() => seen.stdout.includes('hello'));
  await wire.run('CLIENT KILL TYPE pubsub');
  expect(await ended).toEqual({
    stdout: 'subscribe\nnews\n1\nmessage\nnews\nhello\n',
    stderr: 'Error: Server closed the connection\n',
    status: 1,
  });
});

test('explains a refused connection, a bad port and RESP3 in one line', async () => {
  const { port } = await startMayfly();
  const closed = await freePort();
  const results = await Promise.all([cli(['-p', closed]), cli(['-p', 'x']), cli(['-p', port, 'HELLO', 3])]);
  expect(results).toMatchObject([
    { stderr: `Could not connect to 127.0.0.1:${closed}: Connection refused\n`, status: 1 },
    { stderr: expect.stringMatching(/^.*A port is a number.*\n$/), status: 1 },
    { stderr: expect.stringMatching(/^.*not RESP2.*\n$/), status: 1 },
  ]);
});

test('takes a URL, which flags override', async () => {
  const { port } = await startMayfly({ requirepass: 'p@ss:/é', user: 'app on >pw +@all' });
  const password = encodeURIComponent('p@ss:/é');
  const results = await Promise.all([
    cli(['-u', `redis://:${password}@127.0.0.1:${port}/3`, 'CLIENT', 'INFO']),
    cli(['-u', `redis://${password}@127.0.0.1:${port}/3`, '-n', 4, 'CLIENT', 'INFO']),
    cli(['-u', `VALKEY://app:pw@127.0.0.1:${port}/`, 'ACL', 'WHOAMI']),
    cli(['-u', 'http://:secret@127.0.0.1', 'PING']),
    cli(['-u', '', 'PING']),
  ]);
  const mistake = { stderr: 'Expected a URL such as redis://user:password@host:port/db\n', status: 1 };
  expect(results).toMatchObject([
    { stdout: expect.stringContaining(' db=3 ') },
    { stdout: expect.stringContaining(' db=4 ') },
    { stdout: 'app\n' },
    mistake,
    mistake,
  ]);
});

test.skipIf(!isLinux)('reaches the TLS port and the Unix socket that `run` names', async () => {
  const folder = temporaryFolder();
  const { cert, key } = makeCertificate(folder, 'server');
  const run = (settings, flags) => {
    const client = ['sh', '-c', `echo $REDIS_URL; "$@" -u $REDIS_URL ${flags} ping`, '-', ...OURS];
    return launch([process.execPath, BIN, 'run'], [...settings, '--', ...client]).ended;
  };
  const overTls = (flags) =>
    onFreePort(async (port) => {
      const files = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-ca-cert-file', cert];
      const result = await run(['--tls-port', port, ...files], flags);
      if (/already in use/.test(result.stderr)) throw new Error(result.stderr);
      return result;
    });
  const [trusting, wary, local] = await Promise.all([
    overTls(`--cacert ${cert} --cert ${cert} --key ${key}`),
    overTls(''),
    run(['--unixsocket', join(folder, 'a b'), '--port', 0, '--requirepass', 'pw'], ''),
  ]);
  expect(trusting.started.stdout).toBe(`rediss://127.0.0.1:${trusting.port}\nPONG\n`);
  expect(wary.started).toMatchObject({ stderr: expect.stringMatching(/self.signed/), status: 1 });
  expect(local.stdout).toBe(`unix://:pw@${folder}/a%20b\nPONG\n`);
});

test('--scan lists the keys that match', async () => {
  const { port, connect } = await startMayfly();
  const keys = Array.from({ length: 50 }, (_, i) => `user:${i}`);
  await (await connect()).pipeline([...keys, 'two\nlines'].map((key) => ['SET', key, 1]));
  const [users, quoted, refused] = await Promise.all([
    cli(['-p', port, '--scan', '--pattern', 'user:*', '--count', 7]),
    cli(['-p', port, '--scan', '--pattern', 't*', '--no-raw']),
    cli(['-p', port, '--scan', '--count', 0]),
  ]);
  expect(users.stdout.trim().split('\n').sort()).toEqual(keys.sort());
  expect(quoted.stdout).toBe('"two\\nlines"\n');
  expect(refused).toMatchObject({ stderr: 'SCAN failed: ERR syntax error\n', status: 1 });
});

test('HELP describes a command, a subcommand or a group, with no server', async () => {
  const port = await freePort();
  const topics = [['ttl'], ['CLIENT', 'setname'], ['@hash'], [], ['nope']];
  const answers = await Promise.all(topics.map((topic) => cli(['-p', port, 'help', ...topic])));
  expect(answers.map(({ stdout }) => stdout)).toEqual([
    expect.stringMatching(/^TTL key\n {2}\w.*\n$/),
    expect.stringMatching(/^CLIENT SETNAME /),
    expect.stringMatching(/^HDEL key.*^HSET key/ms),
    expect.stringContaining(' @hash '),
    expect.stringContaining('no such command'),
  ]);
});

test.each([
  ['hgeta', ['hgetall ']],
  ['CLIENT SETN', ['SETNAME ']],
  ['set key value ke', ['keepttl ']],
  ['client kill sk', ['skipme ']],
  ['help @ha', ['@hash ']],
  ['HELP config re', ['resetstat ', 'rewrite ']],
  ['nope ', []],
])('completes "%s"', (line, matches) => expect(complete(line)[0]).toEqual(matches));

test.skipIf(!isLinux)('the prompt completes, and remembers all but passwords', async () => {
  const { port } = await startMayfly();
  const env = { ...process.env, TERM: 'xterm', REDISCLI_HISTFILE: join(temporaryFolder(), 'history') };
  const type = async (keys, expected) => {
    const terminal = ['script', '-qec', `${OURS.join(' ')} -p ${port}`, '/dev/null'];
    const { child, printed, exited } = launchWithInput(terminal, { env });
    await printed(/> /);
    for (const [i, text] of keys.entries()) {
      child.stdin.write(text);
      await printed(expected[i]);
    }
    child.stdin.write('quit\r');
    await exited;
  };
  const secrets = 'auth hush\rconfig set masterauth hush\r';
  await type(['incrbyf', '\t', 'n 1.5\r', secrets], [/incrbyf/, /loat/, /"1.5"/, /OK/]);
  expect(readFileSync(env.REDISCLI_HISTFILE, 'utf8')).toBe('incrbyfloat n 1.5\n');
  expect(statSync(env.REDISCLI_HISTFILE).mode & 0o777).toBe(0o600);
  await type(['\x1b[A', '\r'], [/n 1.5/, /"3"/]);
});
