import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { limitFromProc, limitFromReport } from '../../src/platform/process/open-files';
import { error, play } from '../support/cases';
import { makeCertificate } from '../support/certificates';
import { BIN, freePort, isOnPath, startMayfly, temporaryFolder, until } from '../support/servers';
import { isLinux, launch, onFreePort } from './support';

const under = (limit, ...words) =>
  launch(['sh', '-c', `ulimit -n ${limit} && exec "$@"`, '-', process.execPath, BIN, ...words]);

/** Connects and says nothing. */
async function idle(port, count) {
  const sockets = Array.from({ length: count }, () => connect(port, '127.0.0.1').on('error', () => {}));
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
  });
  await Promise.all(sockets.map((socket) => once(socket, 'connect')));
}

async function expectFilesAndLinksToWork(wire) {
  const primary = await startMayfly();
  await (await primary.connect()).run('SET from primary');
  await play(wire, [['SAVE', 'OK'], ['CONFIG SET appendonly yes'], [`REPLICAOF 127.0.0.1 ${primary.port}`]]);
  await until(async () => (await wire.run('GET from')) === 'primary');
  await until(async () => (await wire.info('aof_rewrite_in_progress')) === '0');
  expect(await wire.info('aof_last_bgrewrite_status')).toBe('ok');
}

describe.skipIf(process.platform === 'win32')('under a low ulimit -n', () => {
  test('maxclients is lowered, and cannot be raised', async () => {
    const server = under(200, '--port', '0');
    await play(await server.connect(), [
      ['CONFIG GET maxclients', ['maxclients', '136']],
      ['CONFIG SET maxclients 100', 'OK'],
      [
        'CONFIG SET maxclients 137',
        error('not able to handle the specified number of clients, try with 136'),
      ],
      ['CONFIG GET maxclients', ['maxclients', '100']],
      ['CONFIG SET maxclients 136', 'OK'],
    ]);
    expect(server.output()).toMatch(
      /You requested maxclients of 10000 requiring at least 10064 .*open files is 200. maxclients has been reduced to 136/s,
    );
  });

  test('idle clients leave enough for saving, the log and a link to a primary', async () => {
    const wire = await under(200, '--port', '0').connect();
    await idle(wire.socket.remotePort, 300);
    await until(async () => (await wire.info('rejected_connections')) === String(301 - 136));
    await expectFilesAndLinksToWork(wire);
  });

  test.skipIf(!isOnPath('openssl'))('so do TLS handshakes that never end', async () => {
    const { cert, key } = makeCertificate(temporaryFolder(), 'own');
    const tls = ['--tls-cert-file', cert, '--tls-key-file', key, '--tls-auth-clients', 'no'];
    const { started: wire, port } = await onFreePort(async (port) =>
      under(200, '--port', await freePort(), '--tls-port', port, ...tls).connect(),
    );
    await idle(port, 300);
    await idle(wire.socket.remotePort, 300);
    await until(async () => Number(await wire.info('rejected_connections')) >= 601 - 144);
    await expectFilesAndLinksToWork(wire);
  });

  test('the server does not start if no client would fit', async () => {
    const { exited, output } = under(64, '--port', '0');
    expect(await exited).toEqual([1, null]);
    expect(output()).toContain("Your current 'ulimit -n' of 64 is not enough for the server to start");
  });

  test.skipIf(!isLinux)('an embedded server keeps the reserve too', async () => {
    const client = ['sh', '-c', '"$0" "$1" cli -p $REDIS_PORT config get maxclients', process.execPath, BIN];
    expect(await under(200, 'run', '--', ...client).printed(/maxclients\n(\d+)/)).toBe('136');
  });
});

test.skipIf(!isLinux)('the way of other systems finds the same limit', () => {
  expect(limitFromReport()).toBe(limitFromProc());
});
