import type { Socket } from 'node:net';
import type { Peer } from './connection';

export function formatAddress(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

export function peerOf({
  remoteAddress = '',
  remotePort = 0,
  localAddress = '',
  localPort = 0,
}: Socket): Peer {
  return {
    address: formatAddress(remoteAddress, remotePort),
    localAddress: formatAddress(localAddress, localPort),
    isLocal: remoteAddress.startsWith('127.') || remoteAddress === '::1',
  };
}
