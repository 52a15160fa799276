// The built package, in processes of their own.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { node, ROOT } from '../support/programs';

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
