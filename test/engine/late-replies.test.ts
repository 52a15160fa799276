import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { ManualClock } from '../../src/base/time/manual-clock';
import { freePort, startMayfly, temporaryFolder, until } from '../support/servers';
import { encode } from '../support/wire';

test('a wait that times out during the script that serves it gets one reply', async () => {
  const clock = new ManualClock(0);
  const server = await startMayfly({ 'busy-reply-threshold': 1 }, { clock });
  const [waiter, runner, other] = [await server.connect(), await server.connect(), await server.connect()];
  waiter.send('BLPOP', 'jobs', 1);
  await until(async () => (await other.info('blocked_clients')) === '1');
  runner.send('EVAL', "redis.call('RPUSH', 'jobs', 'a') for i = 1, 2e8 do end", 0);
  await until(async () => (await other.run('PING')).error);
  clock.set(2000);
  await runner.next();
  expect(await waiter.next()).toEqual(['jobs', 'a']);
  expect(await waiter.run('PING')).toBe('PONG');
});

test.each(['SKIP', 'OFF'])('CLIENT REPLY %s silences each command that is answered late', async (mode) => {
  const clock = new ManualClock(0);
  const server = await startMayfly({ appendonly: 'yes', dir: temporaryFolder() }, { clock });
  const target = await startMayfly();
  const hangsUp = createServer((socket) => socket.destroy()).listen(await freePort(), '127.0.0.1');
  onTestFinished(() => hangsUp.close());
  const [wire, other] = [await server.connect(), await server.connect()];
  const late = [
    `MIGRATE 127.0.0.1 ${target.port} k 0 30000`,
    `MIGRATE 127.0.0.1 ${hangsUp.address().port} k 0 30000`,
    'WAITAOF 1 0 0',
    'MAYFLY CLOCK ADVANCE 1',
    'WAIT 1 1',
    'BLPOP jobs 0.001',
    'CONFIG SET bind 127.0.0.1',
  ];
  for (const line of late) {
    const lines = ['SET k v', `CLIENT REPLY ${mode}`, line, 'CLIENT REPLY ON', 'ECHO end'];
    wire.socket.write(Buffer.concat(lines.map((it) => encode(it.split(' ')))));
    expect(await wire.next()).toBe('OK');
    if (/^(WAIT|BLPOP) /.test(line)) await other.run('MAYFLY CLOCK ADVANCE 1');
    expect([await wire.next(), await wire.next()], line).toEqual(['OK', 'end']);
  }
});
