// What lies between the nodes of an embedded cluster. The bus runs on a virtual network, whose time is neither the
// data's nor the machine's: it goes a tick ahead for each real one, and races while the cluster is waited for.
// Replication and migration go over real sockets.

import type { Socket } from 'node:net';
import type { Clock, Timer } from '../../base/time/clock';
import { type Medium, TICK_MS } from '../../features/cluster/bus/context';
import { VirtualNetwork } from '../../features/cluster/bus/virtual-network';
import type { Instance } from './node';

function pairOf(a: number, b: number): string {
  return a < b ? `${a} ${b}` : `${b} ${a}`;
}

export class Fabric {
  private readonly network: VirtualNetwork;
  /** Pairs of bus ports. */
  private readonly cuts = new Set<string>();
  private ticker: Timer | undefined = undefined;
  private delivery: Timer | undefined = undefined;

  constructor(
    readonly instances: readonly Instance[],
    private readonly clock: Clock,
    ip: string,
  ) {
    this.network = new VirtualNetwork(clock.now(), ip, {
      delayOf: (from, to) => (this.hasCuts && this.cuts.has(pairOf(from, to)) ? undefined : 0),
      wake: () => this.deliverSoon(),
    });
  }

  get hasCuts(): boolean {
    return this.cuts.size > 0;
  }

  /** Nothing moves before this, so that all nodes are there for the first pings. */
  start(): void {
    this.ticker = this.clock.every(TICK_MS, () => this.advance(TICK_MS));
  }

  stop(): void {
    this.ticker?.cancel();
    this.delivery?.cancel();
    this.ticker = undefined;
  }

  mediumFor({ busPort }: Instance): Medium {
    return this.network.mediumAt(busPort);
  }

  advance(durationMs: number): void {
    this.network.advance(durationMs);
  }

  isCut(a: Instance, b: Instance): boolean {
    return this.cuts.has(pairOf(a.busPort, b.busPort));
  }

  setCut(a: Instance, b: Instance, isCut: boolean): void {
    this.cuts[isCut ? 'add' : 'delete'](pairOf(a.busPort, b.busPort));
    for (const instance of [a, b]) this.dropCutSockets(instance);
  }

  /** A node has connected to a port for clients. */
  noteSocket(instance: Instance, socket: Socket, port: number): void {
    instance.sockets.set(socket, port);
    socket.once('close', () => instance.sockets.delete(socket));
    this.dropCutSockets(instance);
  }

  private dropCutSockets(instance: Instance): void {
    for (const [socket, port] of this.hasCuts ? instance.sockets : []) {
      if (this.instances.some((it) => it.life.server.port === port && this.isCut(instance, it)))
        socket.destroy();
    }
  }

  private deliverSoon(): void {
    if (!this.ticker) return;
    this.delivery ??= this.clock.soon(() => {
      this.delivery = undefined;
      this.advance(0);
    });
  }
}
