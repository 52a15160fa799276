import { connect, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { Hook } from '../../base/hook';
import type { Client } from '../../engine/client';
import type { Address, NetworkOffer, Peer } from '../../features/offers/network';
import { Admission } from './admission';
import { Connection, type Shared } from './connection';
import type { Host, Offers } from './host';
import { Intake } from './intake';
import { Limits } from './limits';
import { Listeners } from './listeners';
import { peerOf } from './peer';
import { nextPoll } from './runtime';
import { connectSecurely } from './tls';

const REBINDING_FAILURES: ReadonlyMap<string, string> = new Map([
  ['port', 'Unable to listen on this port. Check server logs.'],
  ['bind', 'Failed to bind to specified addresses.'],
]);

export class Network implements NetworkOffer, Shared {
  readonly rebindingFailures = REBINDING_FAILURES;
  readonly peerOf = peerOf;
  /** `connectAsPeer` has made a socket. */
  readonly dialled = new Hook<[socket: Socket, port: number]>();
  readonly limits: Limits;
  readonly intake: Intake;
  readonly admission: Admission;
  readonly listeners: Listeners;

  constructor(
    readonly engine: Host,
    { acl, monitoring }: Offers,
  ) {
    this.limits = new Limits(engine, monitoring);
    this.intake = new Intake(engine);
    this.admission = new Admission(engine, this.limits, acl);
    this.listeners = new Listeners(engine, this, this.admission);
  }

  get isRebinding(): boolean {
    return this.listeners.isRebinding;
  }

  get replicaLimitBytes(): number {
    return this.engine.config.get('client-output-buffer-limit').slave.hardBytes || Infinity;
  }

  portFor(isSecure: boolean): number {
    return this.engine.config.get(isSecure ? 'tls-port' : 'port');
  }

  rebind(undo: () => void): Promise<void> {
    return this.listeners.rebind(undo);
  }

  enforceOutput(client: Client, bufferedBytes: number): boolean {
    return this.limits.enforceOutput(client, bufferedBytes);
  }

  /** Serves a client that has no socket. */
  accept(stream: Duplex, peer: Peer): Client {
    return Connection.fromStream(this, stream, peer).client;
  }

  nextPoll(): Promise<void> {
    return nextPoll(this.engine.clock);
  }

  connect({ host, port }: Address): Socket {
    return connect({ host, port, noDelay: true });
  }

  connectAsPeer({ host, port }: Address, isSecure: boolean): Socket {
    const { config } = this.engine;
    const target = { host, port, localAddress: config.get('bind-source-addr') || undefined };
    const socket = (isSecure ? connectSecurely(config, target) : connect(target)).setNoDelay(true);
    this.dialled.emit(socket, port);
    return socket;
  }

  listenForPeers(port: number, isSecure: boolean, accept: (socket: Socket) => void): Promise<number> {
    return this.listeners.listenForPeers(port, isSecure, accept);
  }

  stop(): void {
    this.listeners.stop();
    this.limits.stop();
  }
}
