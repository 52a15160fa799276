// The connections of the bus. A node makes one to each other node, on which it pings and tells; it answers on those
// that the others make. Nothing leaves before `flush`, so that the state behind a packet can be saved first.

import type { ClusterNode } from '../topology/node';
import type { Context, Receiver, Wire } from './context';
import { decodePacket } from './decode';
import { Framing } from './framing';
import { At, LENGTHS_BYTES, MalformedPacket, PACKET_NAMES, type Packet, PacketType } from './packet';

const KIB = 1024;
const MIB = 1024 * KIB;
const DEFAULT_UNSENT_BYTES = 1024 * MIB;
/** A heartbeat that tells of all the nodes that a cluster can have fits, with room to spare. */
const MAX_CONTROL_BYTES = 8 * MIB;
/** A link whose peer is no known node gets little: so much for a packet, and so much for unsent answers. */
const STRANGER_BYTES = 256 * KIB;
const MAX_STRANGERS = 1024;
const LEAST_STRANGER_SILENCE_MS = 10_000;

export class Link {
  /** When a packet last came; 0 before the first. */
  heardAt = 0;
  pingedAt = 0;
  isClosed = false;
  wire: Wire = undefined as never;

  /** The node of an inbound link is known once it has sent a packet. */
  constructor(
    public node: ClusterNode | undefined,
    readonly isInbound: boolean,
    readonly createdAt: number,
    readonly framing: Framing,
  ) {}
}

export class LinkStats {
  /** By type. */
  readonly sent: number[] = PACKET_NAMES.map(() => 0);
  readonly received: number[] = PACKET_NAMES.map(() => 0);
  overflows = 0;
}

export class Links {
  readonly outbound = new Map<ClusterNode, Link>();
  readonly inbound = new Map<ClusterNode, Link>();
  stats: LinkStats = new LinkStats();
  /** The oldest first. */
  private readonly strangers = new Set<Link>();
  private queue: [link: Link, type: PacketType, packet: Buffer][] = [];

  constructor(
    private readonly context: Context,
    private readonly onPacket: (link: Link, packet: Packet) => void,
  ) {}

  get all(): Link[] {
    return [...this.outbound.values(), ...this.inbound.values(), ...this.strangers];
  }

  get heldBytes(): number {
    return this.all.reduce((sum, { wire, framing }) => sum + wire.unsentBytes + framing.heldBytes, 0);
  }

  resetStats(): void {
    this.stats = new LinkStats();
  }

  /** Whether the link to the node has been answered on. */
  isUp(node: ClusterNode): boolean {
    return (this.outbound.get(node)?.heardAt ?? 0) > 0;
  }

  accept(wire: Wire): Receiver {
    const link = this.create(undefined);
    link.wire = wire;
    this.strangers.add(link);
    if (this.strangers.size > MAX_STRANGERS) this.close(this.strangers.values().next().value);
    return this.receiverFor(link);
  }

  dial(node: ClusterNode): Link {
    const link = this.create(node);
    link.wire = this.context.medium.connect(node.ip, node.busPort, this.receiverFor(link));
    this.outbound.set(node, link);
    return link;
  }

  /** An inbound link turns out to be this node's, which has therefore given up any earlier one. */
  identify(link: Link, node: ClusterNode): void {
    this.close(this.inbound.get(node));
    this.strangers.delete(link);
    this.inbound.set(node, link);
    link.node = node;
  }

  close(link: Link | undefined): void {
    if (!link || link.isClosed) return;
    link.isClosed = true;
    link.wire.close();
    if (link.node) (link.isInbound ? this.inbound : this.outbound).delete(link.node);
    else this.strangers.delete(link);
  }

  closeBoth(node: ClusterNode): void {
    this.close(this.outbound.get(node));
    this.close(this.inbound.get(node));
  }

  send(link: Link, type: PacketType, packet: Buffer): void {
    this.queue.push([link, type, packet]);
  }

  /** Sends what is queued. Packets of a type that `mayLeave` refuses are dropped. */
  flush(mayLeave: (type: PacketType) => boolean): void {
    const { queue } = this;
    if (queue.length === 0) return;
    this.queue = [];
    for (const [link, type, packet] of queue) {
      this.enforceLimit(link);
      if (link.isClosed || !mayLeave(type)) continue;
      this.stats.sent[type]++;
      link.wire.send(packet);
    }
  }

  tick(): void {
    const { medium, config } = this.context;
    const silenceMs = Math.max(2 * config.get('cluster-node-timeout'), LEAST_STRANGER_SILENCE_MS);
    for (const link of this.strangers) {
      if (medium.now() - (link.heardAt || link.createdAt) > silenceMs) this.close(link);
    }
    for (const link of this.outbound.values()) this.enforceLimit(link);
  }

  private create(node: ClusterNode | undefined): Link {
    return new Link(node, node === undefined, this.context.medium.now(), new Framing(this.packetLimitFor));
  }

  private receiverFor(link: Link): Receiver {
    return { received: (chunk) => this.read(link, chunk), closed: () => this.close(link) };
  }

  private read(link: Link, chunk: Buffer): void {
    if (link.isClosed) return;
    link.framing.push(chunk);
    for (let packet = this.nextPacket(link); packet; packet = this.nextPacket(link)) {
      if (packet.type < PACKET_NAMES.length) this.stats.received[packet.type]++;
      this.onPacket(link, packet);
    }
  }

  private nextPacket(link: Link): Packet | undefined {
    try {
      const bytes = link.isClosed ? undefined : link.framing.next();
      return bytes && decodePacket(bytes);
    } catch (error) {
      if (!(error instanceof MalformedPacket)) throw error;
      this.context.log.warn(
        `Dropping the bus link with ${link.wire.remoteIp} for a packet: ${error.message}`,
      );
      this.close(link);
      return undefined;
    }
  }

  private readonly packetLimitFor = (type: number, senderId: string): number => {
    const { topology, config } = this.context;
    if (!topology.nodes.has(senderId)) return STRANGER_BYTES;
    const isData =
      type === PacketType.Publish || type === PacketType.ShardPublish || type === PacketType.Module;
    return isData ? At.Body + LENGTHS_BYTES + 2 * config.get('proto-max-bulk-len') : MAX_CONTROL_BYTES;
  };

  private enforceLimit(link: Link): void {
    const { unsentBytes } = link.wire;
    if (unsentBytes === 0 || link.isClosed) return;
    const { config, log } = this.context;
    const limit = link.node
      ? config.get('cluster-link-sendbuf-limit') || DEFAULT_UNSENT_BYTES
      : STRANGER_BYTES;
    if (unsentBytes <= limit) return;
    log.warn(`Dropping the bus link with ${link.wire.remoteIp}, which has ${unsentBytes} bytes unsent`);
    this.stats.overflows++;
    this.close(link);
  }
}
