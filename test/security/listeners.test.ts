import { execFile } from 'node:child_process';
import { copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { error } from '../support/cases';
import { makeCertificate } from '../support/certificates';
import {
  freePort,
  hasRedis,
  isOnPath,
  startMayfly,
  startMayflyProcess,
  temporaryFolder,
  until,
} from '../support/servers';
import { Wire } from '../support/wire';

function wireOver(socket) {
  onTestFinished(() => void socket.destroy());
  return new Wire(socket);
}

test('protected mode turns other machines away until there is a password', async () => {
  const { engine, server } = await startMayfly();
  const { admission } = server.network;
  const remote = { address: 'elsewhere:1', localAddress: 'here:1', isLocal: false };
  expect(admission.refusalOf(remote)).toMatch(/^DENIED /);
  expect(admission.refusalOf({ ...remote, isLocal: true })).toBeUndefined();
  engine.config.set('requirepass', 'pw');
  expect(admission.refusalOf(remote)).toBeUndefined();
  engine.config.set('requirepass', '');
  engine.config.set('protected-mode', false);
  expect(admission.refusalOf(remote)).toBeUndefined();
});

describe.skipIf(process.platform === 'win32')('a Unix socket', () => {
  test('is the only way in with port 0, and has the permissions asked for', async () => {
    const unixsocket = join(temporaryFolder(), 's');
    const { server } = await startMayfly({ unixsocket, unixsocketperm: 700 });
    expect(server.network.listeners.endpoints).toEqual([unixsocket]);
    expect(statSync(unixsocket).mode & 0o777).toBe(0o700);
    expect(await wireOver(connect(unixsocket)).run('CLIENT INFO')).toContain(`addr=${unixsocket}:0`);
  });

  test('replaces one left by a crash, but no live one and no other file', async () => {
    const unixsocket = join(temporaryFolder(), 's');
    const first = await startMayflyProcess({ unixsocket });
    await expect(startMayfly({ unixsocket })).rejects.toThrow('the path is already in use');
    await first.kill();
    await startMayfly({ unixsocket });
    expect(await wireOver(connect(unixsocket)).run('PING')).toBe('PONG');
    writeFileSync(`${unixsocket}2`, 'data');
    await expect(startMayfly({ unixsocket: `${unixsocket}2` })).rejects.toThrow('already in use');
    expect(readFileSync(`${unixsocket}2`, 'utf8')).toBe('data');
    await expect(startMayfly({ unixsocket: unixsocket + 's'.repeat(100) })).rejects.toThrow('bytes long');
  });
});

describe.skipIf(!isOnPath('openssl'))('TLS', () => {
  async function startTls(settings = {}) {
    const folder = temporaryFolder();
    const [own, friend, stranger] = ['own', 'friend', 'stranger'].map((name) =>
      makeCertificate(folder, name),
    );
    const files = { 'tls-cert-file': own.cert, 'tls-key-file': own.key, 'tls-ca-cert-file': friend.cert };
    const listen = async () => {
      const port = await freePort();
      return startMayfly({ 'tls-port': port, ...files, ...settings }).then(
        (started) => ({ ...started, port }),
        (failure) => (/already in use/.test(failure.message) ? listen() : Promise.reject(failure)),
      );
    };
    const { port, server } = await listen();
    const open = (identity, { trusted = own, ...options } = {}) => {
      const shown = identity && { cert: readFileSync(identity.cert), key: readFileSync(identity.key) };
      return wireOver(
        connectTls({ host: '127.0.0.1', port, ca: readFileSync(trusted.cert), ...shown, ...options }),
      );
    };
    return { port, server, own, friend, stranger, open };
  }

  test('serves a client with a trusted certificate, and nobody else', async () => {
    const { port, server, friend, stranger, open } = await startTls();
    expect(server.network.listeners.addresses).toEqual([]);
    const value = 'v'.repeat(3_000_000);
    const replies = await open(friend).pipeline([['SET', 'k', value], ['GET', 'k'], ['QUIT']]);
    expect(replies).toEqual(['OK', value, 'OK']);
    await expect(open(stranger).run('PING')).rejects.toThrow('closed');
    await expect(open().run('PING')).rejects.toThrow('closed');
    await expect(wireOver(connect(port, '127.0.0.1')).run('PING')).rejects.toThrow('closed');
  });

  test('an optional certificate must still be good, and tls-protocols holds', async () => {
    const { stranger, open } = await startTls({ 'tls-auth-clients': 'optional', 'tls-protocols': 'TLSv1.3' });
    expect(await open().run('PING')).toBe('PONG');
    await expect(open(stranger).run('PING')).rejects.toThrow('closed');
    await expect(open(undefined, { maxVersion: 'TLSv1.2' }).run('PING')).rejects.toThrow('closed');
  });

  test('takes a new certificate while it runs, and keeps the old one if that fails', async () => {
    const { friend, stranger, open } = await startTls();
    const admin = open(friend);
    expect(await admin.call('CONFIG', 'SET', 'tls-cert-file', stranger.cert)).toEqual(
      error('Unable to update TLS'),
    );
    expect(await open(friend).run('PING')).toBe('PONG');
    await admin.call('CONFIG', 'SET', 'tls-cert-file', stranger.cert, 'tls-key-file', stranger.key);
    expect(await open(friend, { trusted: stranger }).run('PING')).toBe('PONG');
  });

  test.each([
    ['CN', 'friend', 'friend'],
    ['uri', 'urn:friend', 'urn:other'],
  ])('logs a client in by the %s of its certificate, if that user is on', async (field, name, logged) => {
    const { friend, open } = await startTls({
      'tls-auth-clients': 'optional',
      'tls-auth-clients-user': field,
      requirepass: 'secret',
    });
    const admin = open();
    expect(await admin.run('PING')).toEqual(error('NOAUTH'));
    await admin.pipeline([
      ['AUTH', 'secret'],
      ['ACL', 'SETUSER', name, 'off', '+acl'],
    ]);
    expect(await open(friend).run('ACL WHOAMI')).toEqual(error('NOAUTH'));
    expect(await admin.run('ACL LOG')).toEqual([expect.arrayContaining(['tls-cert', logged])]);
    expect(await admin.info('acl_access_denied_tls_cert')).toBe('1');
    await admin.call('ACL', 'SETUSER', name, 'on');
    expect(await open(friend).pipeline([['ACL', 'WHOAMI'], ['PING']])).toEqual([name, error('NOPERM')]);
  });

  test('reads renewed files by itself, and keeps to tls-groups', async () => {
    const { own, friend, stranger, open } = await startTls({
      'tls-auto-reload-interval': 1,
      'tls-groups': 'P-256',
    });
    await expect(open(friend, { ecdhCurve: 'X25519' }).run('PING')).rejects.toThrow('closed');
    for (const file of ['cert', 'key']) copyFileSync(stranger[file], own[file]);
    await until(() =>
      open(friend, { trusted: stranger })
        .run('PING')
        .catch(() => false),
    );
  });

  test('does not start without an authority to check clients against', async () => {
    await expect(startTls({ 'tls-ca-cert-file': '' })).rejects.toThrow('must give a certificate');
  });

  test('an unfinished handshake does not hold up closing', async () => {
    const { port, server, friend, open } = await startTls();
    const silent = wireOver(connect(port, '127.0.0.1'));
    await until(() => !silent.socket.connecting);
    expect(await open(friend).run('PING')).toBe('PONG');
    await server.close();
    await silent.closed;
  });

  test.skipIf(!hasRedis)('serves redis-cli', async () => {
    const { port, own, friend } = await startTls();
    const options = ['--tls', '--cacert', own.cert, '--cert', friend.cert, '--key', friend.key, '-p', port];
    expect((await promisify(execFile)('redis-cli', [...options, 'PING'])).stdout).toBe('PONG\n');
  });
});
