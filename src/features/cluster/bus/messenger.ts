// Puts this node's state into packets.

import { type ClusterNode, NodeFlag } from '../topology/node';
import type { Blacklist } from './blacklist';
import type { Context } from './context';
import { encodePacket } from './encode';
import type { Link, Links } from './links';
import {
  type Body,
  type Extensions,
  type Gossip,
  type Header,
  type Heartbeat,
  PacketFlag,
  PacketType,
} from './packet';

/** With a tenth of the nodes in each heartbeat, most primaries speak of any node within two node timeouts. */
const GOSSIP_SHARE = 0.1;
const LEAST_GOSSIP = 3;

export class Messenger {
  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly blacklist: Blacklist,
  ) {}

  send(link: Link | undefined, body: Body): void {
    if (link) this.links.send(link, body.type, encodePacket(this.header(), body));
  }

  /** To each of the nodes that there is a link to. */
  broadcast(nodes: Iterable<ClusterNode>, body: Body, flags: PacketFlag = PacketFlag.None): void {
    let packet: Buffer | undefined;
    for (const link of this.linksTo(nodes)) {
      packet ??= encodePacket(this.header(flags), body);
      this.links.send(link, body.type, packet);
    }
  }

  heartbeat(link: Link, type: Heartbeat['type']): void {
    const { node } = link;
    const extensions = node?.has(NodeFlag.Extensions) ? this.extensions() : undefined;
    this.send(link, { type, gossip: this.gossipFor(node), extensions });
  }

  /** On an outbound link. */
  ping(link: Link): void {
    const node = link.node as ClusterNode;
    link.pingedAt = this.context.medium.now();
    node.pingSentAt ||= link.pingedAt;
    this.heartbeat(link, node.has(NodeFlag.Meet) ? PacketType.Meet : PacketType.Ping);
  }

  /** A pong that nobody asked for tells of this node's state, and needs no answer. */
  announce(nodes: Iterable<ClusterNode>): void {
    for (const link of this.linksTo(nodes)) this.heartbeat(link, PacketType.Pong);
  }

  private linksTo(nodes: Iterable<ClusterNode>): Link[] {
    const links: Link[] = [];
    for (const node of nodes) {
      const link = this.links.outbound.get(node);
      if (link && !node.has(NodeFlag.Handshake)) links.push(link);
    }
    return links;
  }

  private header(flags: PacketFlag = PacketFlag.None): Header {
    const { topology, config, data } = this.context;
    const { myself, myPrimary } = topology;
    const isSecure = config.get('tls-cluster');
    return {
      id: myself.id,
      flags: myself.flags,
      ip: config.get('cluster-announce-ip'),
      mainPort: myself.portFor(isSecure),
      otherPort: myself.portFor(!isSecure),
      busPort: myself.busPort,
      currentEpoch: topology.currentEpoch,
      configEpoch: myPrimary.configEpoch,
      offset: data.offset,
      slots: myPrimary.slots,
      primaryId: myself.primary?.id,
      isUp: topology.isUp,
      packetFlags: flags | PacketFlag.Extensions | (data.isPaused ? PacketFlag.Paused : 0),
    };
  }

  private extensions(): Extensions {
    const { myself, secret } = this.context.topology;
    const { hostname, humanName, shardId } = myself;
    return { hostname, humanName, shardId, secret, forgotten: this.blacklist.entries };
  }

  /** Some nodes at random, and all that are suspected, so that agreement on a failure comes soon. */
  private gossipFor(receiver: ClusterNode | undefined): Gossip[] {
    const { topology, random, config } = this.context;
    const [chosen, others]: ClusterNode[][] = [[], []];
    for (const node of topology.nodes.values()) {
      if (node === receiver || node.has(NodeFlag.Myself | NodeFlag.Handshake)) continue;
      // Even one with no address, which Redis leaves out: or it would never be replaced.
      if (node.has(NodeFlag.Suspected)) chosen.push(node);
      else if (node.slotCount > 0 || this.links.outbound.has(node)) others.push(node);
    }
    const wanted = Math.max(LEAST_GOSSIP, Math.floor(topology.nodes.size * GOSSIP_SHARE));
    for (let i = 0; i < wanted && i < others.length; i++) {
      const at = i + random.below(others.length - i);
      chosen.push(others[at]);
      others[at] = others[i];
    }
    const isSecure = config.get('tls-cluster');
    return chosen.map((node) => ({
      id: node.id,
      flags: node.flags,
      ip: node.ip,
      mainPort: node.portFor(isSecure),
      otherPort: node.portFor(!isSecure),
      busPort: node.busPort,
      pingSentAt: node.pingSentAt,
      pongAt: node.pongAt,
    }));
  }
}
