import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { node } from '../support/programs';
import { BIN, temporaryFolder } from '../support/servers';

const run = (...words) => node(BIN, 'run', ...words);

test('tells the command where the server is, and exits with its code', async () => {
  const program = `
      const { REDIS_URL, REDIS_HOST, REDIS_PORT } = process.env;
      console.log(REDIS_URL === 'redis://' + REDIS_HOST + ':' + REDIS_PORT, process.argv[1]);
      const socket = require('node:net').connect(REDIS_PORT, REDIS_HOST).on('data', (reply) => {
        process.stdout.write(reply, () => process.exit(7));
      });
      socket.write('MAYFLY CLOCK SET 5\\r\\n');`;
  const words = [
    '--clock',
    'manual',
    '--',
    process.execPath,
    '-e',
    program.replaceAll('\n', ''),
    '--',
    '--help',
  ];
  expect(await run(...words)).toEqual({ code: 7, stdout: 'true --help\n:5\r\n', stderr: '' });
});

test.skipIf(process.platform === 'win32')('reads flags as the server does, repeated ones too', async () => {
  const users = ['--user', 'default', 'off', '--user', 'app', 'on', '>pw'];
  const client = `exec "$0" "$1" cli -p $REDIS_PORT ping`;
  const { stdout } = await run(...users, '--', 'sh', '-c', client, process.execPath, BIN);
  expect(stdout).toContain('NOAUTH');
});

test.skipIf(process.platform === 'win32').each(['SIGTERM', 'SIGHUP', 'SIGUSR2'])(
  'passes %s on',
  async (signal) => {
    const program = 'console.log("ready"); setTimeout(() => {}, 60000)';
    const child = spawn(process.execPath, [BIN, 'run', '--', process.execPath, '-e', program]);
    onTestFinished(() => child.kill());
    await once(child.stdout, 'data');
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual([128 + constants.signals[signal], null]);
  },
);

test.skipIf(process.platform === 'win32')('says what is wrong', async () => {
  const said = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) });
  expect(await run('--', './no-such-program')).toEqual(said(127, 'command not found'));
  expect(await run('--clok', 'manual', '--', 'true')).toEqual(said(1, '--clok: unknown setting'));
  expect(await run('--')).toEqual(said(1, 'No command to run'));
});

test.skipIf(process.platform === 'win32')(
  'delivers Ctrl-C once, whether the job or only it was sent it',
  async () => {
    const program = `
    for (const signal of ['SIGINT', 'SIGUSR2']) process.on(signal, () => console.log(signal));
    process.stdin.resume();
    console.log('ready');`;
    const child = spawn(process.execPath, [BIN, 'run', '--', process.execPath, '-e', program], {
      detached: true,
    });
    onTestFinished(() => child.stdin.end());
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const heard = [(await lines.next()).value];
    for (const target of [-child.pid, child.pid]) {
      process.kill(target, 'SIGINT');
      heard.push((await lines.next()).value);
      // It follows a second SIGINT, if there is one.
      child.kill('SIGUSR2');
      heard.push((await lines.next()).value);
    }
    expect(heard).toEqual(['ready', 'SIGINT', 'SIGUSR2', 'SIGINT', 'SIGUSR2']);
  },
);

test('takes a config file, and explains itself', async () => {
  const file = join(temporaryFolder(), 'redis.conf');
  writeFileSync(file, 'requirepass fromfile\r\n');
  const { stdout } = await run(
    file,
    '--clock',
    'manual',
    '--',
    process.execPath,
    '-p',
    'process.env.REDIS_URL',
  );
  expect(stdout).toMatch(/^redis:\/\/:fromfile@127.0.0.1:[1-9]/);
  expect(await run('--help')).toMatchObject({ code: 0, stdout: expect.stringContaining('REDIS_URL') });
});

test.skipIf(process.platform === 'win32')('gives a URL that works beside a Unix socket', async () => {
  const socket = join(temporaryFolder(), 'a b.sock');
  const program = `
    const { REDIS_URL, REDIS_SOCKET } = process.env;
    for (const address of [REDIS_URL, REDIS_SOCKET]) {
      const redis = new (require('ioredis'))(address);
      redis.ping().then(console.log).finally(() => redis.disconnect());
    }`;
  expect((await run('--unixsocket', socket, '--', process.execPath, '-e', program)).stdout).toBe(
    'PONG\nPONG\n',
  );
});
