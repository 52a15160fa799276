// A medium with no sockets, in which time passes only when it is told to. A node timeout then takes a few
// milliseconds of work, and no stall of the process can make a node look dead.

import { type Medium, type Receiver, type Station, TICK_MS, type Wire } from './context';

/** Nodes are known by their bus ports. */
export interface Conditions {
  /** How many whole milliseconds a packet takes, or undefined if it is lost. */
  delayOf(from: number, to: number, bytes: number): number | undefined;
  /** A packet is on its way that nobody is going to deliver unless `advance` is called. */
  wake?(): void;
}

class VirtualWire implements Wire {
  readonly unsentBytes = 0;
  receiver: Receiver | undefined = undefined;
  peer: VirtualWire = this;
  /** Of the last that was sent, since nothing overtakes on a connection. */
  private arrivesAt = 0;

  constructor(
    private readonly network: VirtualNetwork,
    private readonly port: number,
    readonly localIp: string,
    readonly remoteIp: string,
  ) {}

  send(packet: Buffer): void {
    const { peer } = this;
    // An end that is closed, or was never opened, answers as TCP does.
    this.carry(packet.length, () => (peer.receiver ? peer.receiver.received(packet) : peer.close()));
  }

  close(): void {
    this.receiver = undefined;
    this.carry(0, () => this.peer.receiver?.closed());
  }

  carry(bytes: number, arrive: () => void): void {
    const { network } = this;
    const delayMs = network.conditions.delayOf(this.port, this.peer.port, bytes);
    if (delayMs === undefined) return;
    this.arrivesAt = Math.max(this.arrivesAt, network.now + delayMs);
    network.at(this.arrivesAt, arrive);
  }
}

export class VirtualNetwork {
  private readonly stations = new Map<number, Station>();
  /** By time. */
  private readonly events = new Map<number, (() => void)[]>();
  private isAdvancing = false;

  /** `now` is in Unix milliseconds. All nodes are at `ip`. */
  constructor(
    public now: number,
    private readonly ip: string,
    readonly conditions: Conditions,
  ) {}

  /** For one life of one node. Its first tick comes after `phaseMs`. */
  mediumAt(port: number, phaseMs = 0): Medium {
    let own: Station | undefined;
    const tick = (): void => {
      if (!own) return;
      this.at(this.now + TICK_MS, tick);
      own.tick();
    };
    return {
      now: () => this.now,
      open: async (station) => {
        own = station;
        this.stations.set(port, station);
        this.at(this.now + phaseMs, tick);
        return port;
      },
      connect: (_ip, to, receiver) => this.connect(port, to, receiver),
      close: () => {
        if (own) this.stations.delete(port);
        own = undefined;
      },
    };
  }

  at(time: number, event: () => void): void {
    const events = this.events.get(time);
    if (events) events.push(event);
    else this.events.set(time, [event]);
    if (!this.isAdvancing) this.conditions.wake?.();
  }

  /** With 0, it runs only what is due now, and all that follows from that at once. */
  advance(durationMs: number): void {
    this.isAdvancing = true;
    try {
      for (const end = this.now + durationMs; ; this.now++) {
        for (let due = this.events.get(this.now); due; due = this.events.get(this.now)) {
          this.events.delete(this.now);
          for (const event of due) event();
        }
        if (this.now === end) return;
      }
    } finally {
      this.isAdvancing = false;
    }
  }

  private connect(from: number, to: number, receiver: Receiver): Wire {
    const near = new VirtualWire(this, from, this.ip, this.ip);
    const far = new VirtualWire(this, to, this.ip, this.ip);
    near.peer = far;
    far.peer = near;
    near.receiver = receiver;
    near.carry(0, () => {
      far.receiver = this.stations.get(to)?.accept(far);
    });
    return near;
  }
}
