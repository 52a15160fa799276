// The built package, in processes of their own.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BIN } from '../support/servers';

const ROOT = join(import.meta.dirname, '../..');

function node(...words) {
  return new Promise((resolve) => {
    execFile(process.execPath, words, { cwd: ROOT, timeout: 50_000 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

test.each(readdirSync(join(ROOT, 'examples')).filter((file) => file.endsWith('.test.mjs')))(
  'examples/%s passes',
  async (file) => {
    const { code, stdout } = await node('--test-reporter=tap', join('examples', file));
    expect(code, stdout).toBe(0);
    expect(stdout).toMatch(/# pass [1-9]/);
  },
);

test.each([
  ['require', '--input-type=commonjs', "const { startServer } = require('mayflydb');"],
  ['import', '--input-type=module', "import { startServer } from 'mayflydb';"],
])('through %s, Lua is read when the first script comes', async (_, inputType, opening) => {
  const program = `${opening}
    const { cache } = process.getBuiltinModule('node:module').createRequire(process.cwd());
    (async () => {
      const server = await startServer({ listen: false });
      const stream = server.connect();
      await server.restore(await server.snapshot());
      await server.reset();
      for (const line of ['INFO', 'COMMAND', 'SCRIPT FLUSH', 'FUNCTION LIST', 'EVAL "return 7" 0']) {
        stream.write(line + '\\r\\n');
        const [reply] = await process.getBuiltinModule('node:events').once(stream, 'data');
        console.log(String(reply)[0], Object.keys(cache).some((file) => file.endsWith('scripting.js')));
      }
      await server.close();
    })();`;
  const { stdout, stderr } = await node(inputType, '-e', program);
  expect(stdout.trim().split(/\r?\n/), stderr).toEqual([
    '$ false',
    '* false',
    '+ false',
    '* false',
    ': true',
  ]);
});

test('a server is silent, loads no dependency, and leaves nothing that keeps the process alive', async () => {
  const program = `
    (async () => {
      const { title } = process;
      for (const clock of ['real', 'manual', 'date']) {
        const server = await require('mayflydb').startServer({ clock });
        const socket = require('node:net').connect(server.port, server.host).resume();
        server.faults.delayReplies(3600000);
        socket.write('SET a 1 EX 3600\\r\\nBLPOP queue 3600\\r\\n');
        await require('node:events').once(server, 'command');
        if (process.eventNames().some((name) => /^SIG/.test(String(name)))) console.log('a handler');
        if (process.title !== title) console.log('a title');
        await server.close();
      }
      for (const file in require.cache) if (file.includes('node_modules')) console.log(file);
    })();`;
  expect(await node('-e', program)).toEqual({ code: 0, stdout: '', stderr: '' });
});

test("Lua's parser is loaded for the first script", async () => {
  const program = `
    require('mayflydb').startServer({ listen: false }).then(async (server) => {
      const stream = server.connect().end('EVAL "return 6 * 7" 0\\r\\nEVAL "error(1)" 0\\r\\n');
      console.log(String(Buffer.concat(await stream.toArray())));
    });`;
  expect((await node('-e', program)).stdout).toMatch(/^:42\r\n-ERR user_script:1: 1/);
});

describe('mayflydb run', () => {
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
});
