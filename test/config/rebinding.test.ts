import { expect, test } from 'vitest';
import { error } from '../support/cases';
import { freePort, onBoth, startMayfly, until } from '../support/servers';
import { Wire } from '../support/wire';

async function ping(port) {
  const wire = await Wire.connect(port);
  const reply = await wire.run('PING');
  wire.close();
  return reply;
}

onBoth('CONFIG SET of the listening address', (start) => {
  test('moves the port, and keeps open connections', async () => {
    const wire = await (await start()).connect();
    // Another test may take a port that was found free.
    const port = await until(async () => {
      const free = await freePort();
      return (await wire.call('CONFIG', 'SET', 'port', free)) === 'OK' && free;
    });
    expect(await ping(port)).toBe('PONG');
    expect(await wire.run('CONFIG GET port')).toEqual(['port', String(port)]);
  });

  test('changes nothing if the port is taken', async () => {
    const [server, other] = [await start(), await startMayfly()];
    const wire = await server.connect();
    expect(
      await wire.pipeline([
        ['CONFIG', 'SET', 'maxmemory', '1gb', 'port', other.port],
        ['CONFIG', 'GET', 'maxmemory'],
      ]),
    ).toEqual([
      error("ERR CONFIG SET failed (possibly related to argument 'port') - Unable to listen on this port"),
      ['maxmemory', '0'],
    ]);
    expect(await ping(server.port)).toBe('PONG');
  });
});

test('CONFIG SET bind closes and opens addresses, but not inside a transaction', async () => {
  const { server, port, connect } = await startMayfly();
  const wire = await connect();
  const [, , [refusal]] = await wire.pipeline([['MULTI'], ['CONFIG', 'SET', 'bind', ''], ['EXEC']]);
  expect(refusal.error).toContain('inside a transaction');
  expect(await wire.call('CONFIG', 'SET', 'bind', '')).toBe('OK');
  expect(server.network.listeners.endpoints).toEqual([]);
  expect(await wire.run('CONFIG SET bind 127.0.0.1')).toBe('OK');
  expect(await ping(port)).toBe('PONG');
});
