import { formatAddress, reachableHost } from '../platform/network/peer';
import type { Server, ServerConfig } from '../server';
import type { MayflyServer } from './api';

export type Address = Pick<MayflyServer, 'host' | 'port' | 'url'>;

/** The plain port if there is one, or else the TLS port, or else the Unix socket. */
export function addressOf({ network: { listeners } }: Server, config: ServerConfig): Address {
  const [[plain], [secure]] = [listeners.addresses, listeners.secureAddresses];
  const { address, port } = plain ?? secure ?? { address: '127.0.0.1', port: 0 };
  const [host, socket, password] = [
    reachableHost(address),
    config.get('unixsocket'),
    config.get('requirepass'),
  ];
  const credentials = password === '' ? '' : `:${encodeURIComponent(password)}@`;
  if (port === 0 && socket !== '') {
    const path = config.locate(socket).split('/').map(encodeURIComponent).join('/');
    return { host, port, url: `unix://${credentials}${path}` };
  }
  return {
    host,
    port,
    url: `${secure && !plain ? 'rediss' : 'redis'}://${credentials}${formatAddress(host, port)}`,
  };
}

/** How an app is told where its server is. */
export function variablesFor({ url, host, port }: Address): Record<string, string> {
  return { REDIS_URL: url, REDIS_HOST: host, REDIS_PORT: String(port) };
}
