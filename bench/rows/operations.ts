import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makeCertificate } from '../../test/support/certificates';
import { KEY, STRINGS, VALUE } from '../support/core';
import { freePort, type RunningServer, type Settings } from '../support/servers';
import type { Dataset, Row } from '../support/throughput';

const CONNECTIONS = 10_000;
const AS_USER = ['--user', 'app', '-a', 'secret'];

const WITH_USER: Dataset = {
  ...STRINGS,
  settings: { user: ['app', 'on', '>secret', '~cache:*', '~key:*', '+@read', '+@write', '+config|get'] },
};

async function tlsSettings(): Promise<Settings> {
  const folder = mkdtempSync(join(tmpdir(), 'mayfly-bench-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  const { cert, key } = makeCertificate(folder, 'server');
  return {
    'tls-port': await freePort(),
    'tls-cert-file': cert,
    'tls-key-file': key,
    'tls-auth-clients': 'no',
  };
}

async function overTls(server: RunningServer): Promise<string[]> {
  const [[, port], [, cert]] = (await Promise.all(
    ['tls-port', 'tls-cert-file'].map((name) => server.call('CONFIG', 'GET', name)),
  )) as string[][];
  return ['-p', port, '--tls', '--cacert', cert];
}

const WITH_TLS: Dataset = { ...STRINGS, settings: tlsSettings };
const CROWDED: Dataset = { ...STRINGS, settings: { maxclients: CONNECTIONS + 100, 'tcp-backlog': 4096 } };

export const title = 'Access control, TLS and many connections';
export const rows: readonly Row[] = [
  { name: 'GET as an ACL user', data: WITH_USER, command: ['GET', KEY], options: AS_USER },
  { name: 'SET as an ACL user', data: WITH_USER, command: ['SET', KEY, VALUE], options: AS_USER },
  { name: 'GET over TLS', data: WITH_TLS, command: ['GET', KEY], options: overTls },
  { name: 'GET over TLS, unpipelined', data: WITH_TLS, command: ['GET', KEY], options: overTls, pipeline: 1 },
  {
    name: 'GET from 10,000 connections, unpipelined',
    data: CROWDED,
    command: ['GET', KEY],
    connections: CONNECTIONS,
    pipeline: 1,
    // Connecting is part of the cost, spread over 20 requests each.
    requests: 20 * CONNECTIONS,
  },
];
