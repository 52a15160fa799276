import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { Block } from '../base/block';
import { StartupError } from '../base/errors';
import type { Engine } from '../engine/engine';
import type { Service } from '../engine/service';
import { Connection, type Peer } from './connection';
import { readInto } from './shared-read';

const READ_BYTES = 64 * 1024;
const BACKLOG = 4096;
const WILDCARDS: Readonly<Record<string, string>> = { '*': '0.0.0.0', '::*': '::' };
/** What an optional address may fail with: this machine does not have it. */
const UNAVAILABLE = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'];

/** The server's listening sockets. */
export class Listeners implements Service {
  private servers: Server[] = [];
  private readBlock: Block | undefined;

  constructor(private readonly engine: Engine) {}

  get addresses(): AddressInfo[] {
    return this.servers.map((server) => server.address() as AddressInfo);
  }

  /** With `port` 0, takes a free port and records it in the setting. */
  async start(): Promise<void> {
    const { config } = this.engine;
    for (const address of config.get('bind')) {
      const host = address.replace(/^-/, '');
      try {
        await this.listen(WILDCARDS[host] ?? host, config.get('port'));
      } catch (error) {
        const { code = '', message } = error as NodeJS.ErrnoException;
        if (address !== host && UNAVAILABLE.includes(code)) continue;
        this.stop();
        const reason = code === 'EADDRINUSE' ? 'the port is already in use' : message;
        throw new StartupError(`Cannot listen on ${formatAddress(host, config.get('port'))}: ${reason}`);
      }
      config.set('port', this.addresses[0].port);
    }
  }

  /** Stops accepting; open connections stay. */
  stop(): void {
    for (const server of this.servers.splice(0)) server.close();
  }

  private async listen(host: string, port: number): Promise<void> {
    const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => this.accept(socket));
    server.listen({ host, port, backlog: BACKLOG, ipv6Only: host.includes(':') });
    await once(server, 'listening');
    server.on('error', (error) => this.engine.log.error({ err: error }, 'Could not accept a connection'));
    this.servers.push(server);
  }

  private accept(accepted: Socket): void {
    this.readBlock ??= Block.allocate(READ_BYTES);
    const block = this.readBlock;
    const peer = peerOf(accepted);
    const socket = readInto(accepted, block.bytes, (length) => connection.receive(block, length));
    const connection = new Connection(this.engine, socket, peer);
  }
}

export function formatAddress(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

function peerOf({ remoteAddress = '', remotePort = 0, localAddress = '', localPort = 0 }: Socket): Peer {
  return {
    address: formatAddress(remoteAddress, remotePort),
    localAddress: formatAddress(localAddress, localPort),
    isLocal: remoteAddress === '127.0.0.1' || remoteAddress === '::1',
  };
}
