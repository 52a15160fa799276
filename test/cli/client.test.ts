import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, freePort, isOnPath, startMayfly, until } from '../support/servers';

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
