import type { Socket } from 'node:net';
import { StartupError } from '../../../base/errors';
import type { Timer } from '../../../base/time/clock';
import { MAX_PORT } from '../../../engine/settings/setting';
import { reasonOf } from '../../../engine/shared/failures';
import type { NetworkOffer } from '../../offers/network';
import { type Medium, type Receiver, type Station, TICK_MS, type Wire } from '../bus/context';
import type { Member } from '../member';
import { BUS_PORT_OFFSET } from '../topology/node';
import type { Host } from './host';

/** Takes what it is sent, and is never answered on. */
const DEAD_WIRE: Wire = { localIp: '', remoteIp: '', unsentBytes: 0, send() {}, close() {} };

/** For a single node, which has no port, no timer and nobody to talk to. */
export const NO_MEDIUM: Medium = { now: () => 0, open: async () => 0, connect: () => DEAD_WIRE, close() {} };

class SocketWire implements Wire {
  constructor(private readonly socket: Socket) {}

  get localIp(): string {
    return this.socket.localAddress ?? '';
  }

  get remoteIp(): string {
    return this.socket.remoteAddress ?? '';
  }

  get unsentBytes(): number {
    return this.socket.writableLength;
  }

  attach(receiver: Receiver): void {
    const closed = (): void => receiver.closed();
    this.socket.on('data', (chunk: Buffer) => receiver.received(chunk));
    this.socket.on('end', closed).on('error', closed).on('close', closed);
  }

  /** What one event sends, such as a pipeline of PUBLISH, leaves in one write. */
  send(packet: Buffer): void {
    const { socket } = this;
    if (socket.writableCorked === 0) {
      socket.cork();
      Promise.resolve().then(() => socket.uncork());
    }
    socket.write(packet);
  }

  close(): void {
    this.socket.destroy();
  }
}

/** TCP or TLS, in real time. That is counted from the start, so no change of any clock can make a node look dead. */
export class SocketMedium implements Medium {
  private readonly isSecure: boolean;
  private readonly originMs: number;
  private readonly takesFreePort: boolean;
  private ticker: Timer | undefined = undefined;
  private isClosed = false;
  private lastFailure = '';

  /** Before the server listens, which makes a `port` of 0 a real one. */
  constructor(
    private readonly engine: Host,
    private readonly config: Member['config'],
    private readonly network: NetworkOffer,
  ) {
    this.isSecure = config.get('tls-cluster');
    this.originMs = engine.clock.now() - engine.clock.elapsedMs();
    this.takesFreePort = network.portFor(this.isSecure) === 0;
  }

  now(): number {
    return Math.floor(this.originMs + this.engine.clock.elapsedMs());
  }

  async open(station: Station): Promise<number> {
    const port = await this.network.listenForPeers(this.wantedPort, this.isSecure, (socket) => {
      const wire = new SocketWire(socket);
      if (this.isClosed) wire.close();
      else wire.attach(station.accept(wire));
    });
    if (!this.isClosed) this.ticker = this.engine.clock.every(TICK_MS, () => station.tick());
    return port;
  }

  connect(host: string, port: number, receiver: Receiver): Wire {
    try {
      const wire = new SocketWire(this.network.connectAsPeer({ host, port }, this.isSecure));
      wire.attach(receiver);
      return wire;
    } catch (error) {
      // Such as a certificate that cannot be read.
      const reason = reasonOf(error);
      if (reason !== this.lastFailure) this.engine.log.warn(`Cannot connect to other nodes: ${reason}`);
      this.lastFailure = reason;
      this.engine.clock.soon(() => receiver.closed());
      return DEAD_WIRE;
    }
  }

  close(): void {
    this.isClosed = true;
    this.ticker?.cancel();
  }

  private get wantedPort(): number {
    const given = this.config.get('cluster-port');
    if (given > 0 || this.takesFreePort) return given;
    const port = this.network.portFor(this.isSecure) + BUS_PORT_OFFSET;
    if (port <= MAX_PORT) return port;
    throw new StartupError(
      `The cluster bus would need port ${port}: use a port up to ${MAX_PORT - BUS_PORT_OFFSET}, or set cluster-port`,
    );
  }
}
