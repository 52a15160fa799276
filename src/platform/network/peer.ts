import type { Socket } from 'node:net';
import type { Peer } from '../../features/offers/network';

const LOOPBACKS: Readonly<Record<string, string>> = {
  '*': '127.0.0.1',
  '0.0.0.0': '127.0.0.1',
  '::*': '::1',
  '::': '::1',
};

/** How this machine reaches a server that listens on the address. */
export function reachableHost(address: string): string {
  return LOOPBACKS[address] ?? address;
}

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
