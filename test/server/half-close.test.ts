// A client that shuts its sending side and goes on reading, as `nc -N` does.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { connect as connectTls } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { onFreePort } from '../cli/support';
import { error } from '../support/cases';
import { makeCertificate } from '../support/certificates';
import { isOnPath, onBoth, startMayfly, temporaryFolder, until } from '../support/servers';
import { Wire } from '../support/wire';

/** Resolves with all replies, once the server has closed too. */
async function sendAndEnd(wire, ...lines) {
  wire.socket.end(lines.map((line) => `${line}\r\n`).join(''));
  await wire.closed;
  const replies = [];
  try {
    for (;;) replies.push(await wire.next());
  } catch {
    return replies;
  }
}

const waitingWithNoInput = (server, count = 1) =>
  until(() => server.network.limits.halfClosed.size === count);

/** A target for MIGRATE that answers only once `answer` is called. */
async function slowTarget() {
  let answer = () => {};
  const isAllowed = new Promise((resolve) => (answer = resolve));
  const target = createServer((socket) => {
    socket.on('error', () => {});
    socket.on('data', async (data) => {
      await isAllowed;
      socket.write('+OK\r\n'.repeat(String(data).match(/SELECT|RESTORE/g).length));
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void target.close());
  await once(target, 'listening');
  return { port: target.address().port, answer, reached: once(target, 'connection') };
}

onBoth('after a half-close', (start) => {
  test.each(['BLPOP queue 0', 'BLMOVE queue other LEFT LEFT 0', 'XREAD BLOCK 0 STREAMS s $', 'WAIT 1 0'])(
    '%s ends the connection, takes nothing, and nothing behind it runs',
    async (blocking) => {
      const { connect } = await start();
      expect(await sendAndEnd(await connect(), 'SET before 1', blocking, 'SET after 1')).toEqual(['OK']);
      const replies = await (await connect()).pipeline([
        ['RPUSH', 'queue', 'job'],
        ['LLEN', 'queue'],
        ['MGET', 'before', 'after'],
      ]);
      expect(replies).toEqual([1, 1, ['1', null]]);
    },
  );

  test('MIGRATE is answered, and what is behind it runs', async () => {
    const [{ connect }, target] = [await start(), await slowTarget()];
    const migrate = `MIGRATE 127.0.0.1 ${target.port} k 0 50000`;
    const replies = sendAndEnd(await connect(), 'SET k v', migrate, 'EXISTS k', 'INCR n');
    await target.reached;
    setTimeout(target.answer, 20);
    expect(await replies).toEqual(['OK', 'OK', 0, 1]);
  });

  test('a busy script is answered, and so are those that it keeps out', async () => {
    const { connect } = await start({ 'busy-reply-threshold': 1 });
    const [caller, admin] = [await connect(), await connect()];
    const replies = sendAndEnd(caller, 'EVAL "while true do end" 0', 'INCR n');
    await until(async () => (await admin.run('PING')).error);
    expect(await sendAndEnd(await connect(), 'INCR n')).toEqual([error('BUSY')]);
    await admin.run('SCRIPT KILL');
    expect(await replies).toEqual([error('killed'), 1]);
  });
});

test("a write behind another client's MIGRATE runs", async () => {
  const [{ connect, server }, target] = [await startMayfly(), await slowTarget()];
  (await connect()).socket.write(`SET k v\r\nMIGRATE 127.0.0.1 ${target.port} k 0 50000\r\n`);
  await target.reached;
  const replies = sendAndEnd(await connect(), 'INCR k', 'GET k');
  await waitingWithNoInput(server);
  target.answer();
  expect(await replies).toEqual([1, '1']);
});

test('a write to a large set that is being saved runs', async () => {
  const { connect, server } = await startMayfly({ dir: temporaryFolder() });
  const wire = await connect();
  await wire.run(`EVAL "for i = 1, 300000 do redis.call('SADD', 'set', 'm' .. i) end" 0`);
  const hadToWait = new Promise((resolve) => {
    server.engine.hooks.turnEnded.add(() => server.network.limits.halfClosed.size > 0 && resolve(true));
  });
  const replies = await sendAndEnd(wire, 'BGSAVE', 'SADD set new', 'SCARD set');
  expect(replies).toEqual(['Background saving started', 1, 300_001]);
  expect(await hadToWait).toBe(true);
});

test('a long pipeline outlasts a pause, up to a command that blocks', async () => {
  const { connect, server } = await startMayfly();
  const admin = await connect();
  await admin.run('CLIENT PAUSE 100000 WRITE');
  const replies = sendAndEnd(await connect(), ...Array(5000).fill('INCR n'), 'BLPOP queue 0', 'INCR n');
  await waitingWithNoInput(server);
  await admin.run('CLIENT UNPAUSE');
  expect(await replies).toEqual(Array.from({ length: 5000 }, (_, i) => i + 1));
  expect(await admin.run('GET n')).toBe('5000');
});

test('the replies before a command that blocks arrive whole', async () => {
  const wire = await (await startMayfly()).connect();
  await wire.call('SET', 'big', 'x'.repeat(3_900_000));
  const replies = await sendAndEnd(wire, 'GET big', 'BLPOP queue 0');
  expect(replies.map((reply) => reply.length)).toEqual([3_900_000]);
});

test('those that wait with no input give way to new clients, oldest first', async () => {
  const { connect, server } = await startMayfly({ maxclients: 3 });
  await (await connect()).run('CLIENT PAUSE 100000 WRITE');
  const first = sendAndEnd(await connect(), 'INCR n');
  await waitingWithNoInput(server, 1);
  const second = sendAndEnd(await connect(), 'INCR n');
  await waitingWithNoInput(server, 2);
  expect(await (await connect()).run('CLIENT UNPAUSE')).toBe('OK');
  expect([await first, await second]).toEqual([[], [1]]);
});

test.skipIf(!isOnPath('openssl'))('a write over TLS outlasts a pause too', async () => {
  const { cert, key } = makeCertificate(temporaryFolder(), 'own');
  const tls = { 'tls-cert-file': cert, 'tls-key-file': key, 'tls-auth-clients': 'no' };
  const { started, port } = await onFreePort((port) => startMayfly({ 'tls-port': port, ...tls }));
  const open = () => new Wire(connectTls({ host: '127.0.0.1', port, ca: readFileSync(cert) }));
  const admin = open();
  await admin.run('CLIENT PAUSE 100000 WRITE');
  const replies = sendAndEnd(open(), 'INCR n');
  await waitingWithNoInput(started.server);
  await admin.run('CLIENT UNPAUSE');
  expect(await replies).toEqual([1]);
});
