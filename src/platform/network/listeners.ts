import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type ServerOpts, type Socket } from 'node:net';
import { Block } from '../../base/bytes/block';
import { toByteString } from '../../base/bytes/byte-string';
import { StartupError } from '../../base/errors';
import { describeSystemError } from '../../engine/settings/lines';
import type { Peer } from '../../features/offers/network';
import type { Admission } from './admission';
import { Connection, type Shared } from './connection';
import type { Host } from './host';
import { READ_BYTES } from './inbox';
import { formatAddress, peerOf } from './peer';
import { piecewise } from './piecewise';
import { HAS_SOCKET_HANDLES } from './runtime';
import { TlsAcceptor } from './tls';
import { listenOnPath } from './unix-socket';

const WILDCARDS: Readonly<Record<string, string>> = { '*': '0.0.0.0', '::*': '::' };
/** What an optional address may fail with: this machine does not have it. */
const UNAVAILABLE = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EPROTONOSUPPORT'];
const PLAIN: ServerOpts = { pauseOnConnect: HAS_SOCKET_HANDLES, allowHalfOpen: true };

/** Where other servers of the deployment connect, to speak something other than RESP. */
interface PeerPort {
  port: number;
  readonly tls: TlsAcceptor | undefined;
  readonly accept: (socket: Socket) => void;
}

/** The server's listening sockets: TCP, TLS and Unix. */
export class Listeners {
  /** Those of the plain TCP port. */
  addresses: AddressInfo[] = [];
  /** All of them, for people to read. */
  endpoints: string[] = [];
  /** Those of the TLS port. */
  secureAddresses: AddressInfo[] = [];
  /** Makes `port` 0 mean a free port even beside a Unix socket. */
  wantsFreePort = false;

  isRebinding = false;
  /** TCP and TLS. */
  private servers: Server[] = [];
  private unixServer: Server | undefined;
  private isStopped = false;
  private tls: TlsAcceptor | undefined;
  private peerPort: PeerPort | undefined;
  private readBlock: Block | undefined;

  constructor(
    private readonly engine: Host,
    private readonly shared: Shared,
    private readonly admission: Admission,
  ) {}

  /** With `port` 0 and no other way in, takes a free port and records it in the setting. */
  async start(): Promise<void> {
    const { config } = this.engine;
    const path = config.get('unixsocket');
    this.isStopped = false;
    try {
      if (path !== '') await this.listenForUnix(config.locate(path));
      await this.listenOnPorts();
    } catch (error) {
      this.stop();
      throw error;
    }
  }

  async rebind(undo: () => void): Promise<void> {
    this.isRebinding = true;
    try {
      await this.listenOnPorts();
    } catch (error) {
      undo();
      await this.listenOnPorts().catch((err) => this.engine.log.error({ err }, 'The old port is lost too'));
      throw error;
    } finally {
      this.isRebinding = false;
      if (this.isStopped) this.stop();
    }
  }

  async listenForPeers(port: number, isSecure: boolean, accept: (socket: Socket) => void): Promise<number> {
    const peerPort = { port, accept, tls: isSecure ? new TlsAcceptor(this.engine, accept, true) : undefined };
    this.peerPort = peerPort;
    try {
      if ((await this.bindPeerPort(peerPort)) === 0)
        throw new StartupError('The cluster bus needs an address to listen on: set bind');
    } finally {
      if (this.isStopped) this.stop();
    }
    return peerPort.port;
  }

  /** Stops accepting; open connections stay. */
  stop(): void {
    this.isStopped = true;
    this.unixServer?.close();
    this.unixServer = undefined;
    this.closePorts();
    for (const tls of [this.tls, this.peerPort?.tls]) {
      for (const socket of tls?.handshaking.values() ?? []) socket.destroy();
    }
  }

  private closePorts(): void {
    for (const server of this.servers.splice(0)) server.close();
    const path = this.unixServer?.address();
    this.addresses = [];
    this.secureAddresses = [];
    this.endpoints = typeof path === 'string' ? [path] : [];
  }

  private async listenOnPorts(): Promise<void> {
    const { config } = this.engine;
    const tlsPort = config.get('tls-port');
    this.closePorts();
    if (tlsPort !== 0) await this.listenForTls(tlsPort);
    const takesFreePort = tlsPort === 0 && (this.wantsFreePort || !this.unixServer);
    if (config.get('port') !== 0 || takesFreePort) await this.listenForTcp();
    if (this.peerPort) await this.bindPeerPort(this.peerPort);
  }

  /** Returns on how many addresses. */
  private async bindPeerPort(peerPort: PeerPort): Promise<number> {
    const { admission } = this;
    const { tls, accept } = peerPort;
    const bound = await this.bindAll(peerPort.port, ' (cluster bus)', {}, (socket) => {
      const isCrowded = tls && !admission.mayBeginHandshake(tls.handshaking.size);
      if (isCrowded || admission.isProtectedFrom(peerOf(socket))) socket.destroy();
      else if (tls) tls.accept(socket);
      else accept(socket);
    });
    peerPort.port = bound.at(0)?.port ?? peerPort.port;
    return bound.length;
  }

  private async listenForTcp(): Promise<void> {
    const { config } = this.engine;
    this.addresses = await this.bindAll(config.get('port'), '', PLAIN, (socket) =>
      this.acceptPlain(socket, peerOf(socket)),
    );
    if (this.addresses.length > 0) config.set('port', this.addresses[0].port);
  }

  private async listenForTls(port: number): Promise<void> {
    const { engine } = this;
    this.tls ??= new TlsAcceptor(engine, (socket) => {
      const peer = { ...peerOf(socket), isSecure: true };
      if (!this.admit(socket, peer)) return;
      const { client } = Connection.fromStream(this.shared, socket, peer, piecewise(socket));
      this.admission.recognize(client, socket);
    });
    const { tls } = this;
    this.secureAddresses = await this.bindAll(port, ' (TLS)', { allowHalfOpen: true }, (socket) => {
      if (this.admission.mayBeginHandshake(tls.handshaking.size)) return tls.accept(socket);
      engine.stats.rejectedConnections++;
      socket.destroy();
    });
  }

  private async listenForUnix(path: string): Promise<void> {
    const { config } = this.engine;
    const address = `${toByteString(path)}:0`;
    const peer = { address, localAddress: address, isLocal: true };
    const server = this.open(PLAIN, (socket) => this.acceptPlain(socket, peer));
    this.unixServer = server;
    try {
      await listenOnPath(server, path, config.get('unixsocketperm'), config.get('tcp-backlog'));
    } catch (error) {
      throw new StartupError(`Cannot listen on ${path}: ${reasonOf(error, 'path')}`);
    }
  }

  private async bindAll(
    wantedPort: number,
    label: string,
    options: ServerOpts,
    accept: (socket: Socket) => void,
  ): Promise<AddressInfo[]> {
    const { config } = this.engine;
    const bound: AddressInfo[] = [];
    for (const address of config.get('bind')) {
      const name = address.replace(/^-/, '');
      const [host, port] = [WILDCARDS[name] ?? name, bound.at(0)?.port ?? wantedPort];
      const server = this.open({ ...options, noDelay: true }, (socket) => {
        const idleSeconds = config.get('tcp-keepalive');
        if (idleSeconds > 0) socket.setKeepAlive(true, idleSeconds * 1000);
        accept(socket);
      });
      this.servers.push(server);
      try {
        server.listen({ host, port, backlog: config.get('tcp-backlog'), ipv6Only: host.includes(':') });
        await once(server, 'listening');
      } catch (error) {
        if (address !== name && UNAVAILABLE.includes((error as NodeJS.ErrnoException).code ?? '')) continue;
        throw new StartupError(`Cannot listen on ${formatAddress(name, port)}: ${reasonOf(error, 'port')}`);
      }
      bound.push(server.address() as AddressInfo);
      this.endpoints.push(formatAddress(host, bound[0].port) + label);
    }
    return bound;
  }

  private open(options: ServerOpts, accept: (socket: Socket) => void): Server {
    const server = createServer(options, accept);
    server.once('listening', () => {
      server.on('error', (error) => this.engine.log.error({ err: error }, 'Could not accept a connection'));
    });
    return server;
  }

  private acceptPlain(accepted: Socket, peer: Peer): void {
    if (!this.admit(accepted, peer)) return;
    if (!HAS_SOCKET_HANDLES) return void Connection.fromStream(this.shared, accepted, peer);
    this.readBlock ??= Block.allocate(READ_BYTES);
    Connection.fromSocket(this.shared, accepted, peer, this.readBlock);
  }

  private admit(socket: Socket, peer: Peer): boolean {
    const refusal = this.admission.refusalOf(peer, this.tls?.handshaking.size);
    if (!refusal) return true;
    this.engine.stats.rejectedConnections++;
    socket.on('error', () => {}).write(`-${refusal}\r\n`, () => socket.destroy());
    return false;
  }
}

function reasonOf(error: unknown, subject: 'port' | 'path'): string {
  const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
  return isTaken ? `the ${subject} is already in use` : describeSystemError(error);
}
