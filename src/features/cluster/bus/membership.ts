// Who is in the cluster, and where. A node gets in by a MEET, or by the word of a node that is in already: never by a
// plain ping, so that two clusters do not merge when one takes over an address of the other.

import { SLOT_COUNT } from '../slots';
import { ClusterNode, NO_ADDRESS, type NodeAddress, NodeFlag, newId } from '../topology/node';
import type { Blacklist } from './blacklist';
import type { Context } from './context';
import type { Link, Links } from './links';
import { type Description, type Extensions, type Gossip, type Header, PacketType } from './packet';

/** No cluster can use more primaries than there are slots, and one of a tenth as many nodes is very large. */
const MAX_NODES = SLOT_COUNT;
const LEAST_HANDSHAKE_MS = 1000;
const ROLES = NodeFlag.Primary | NodeFlag.Replica;

export class Membership {
  /** The one in nodes.conf may be from another container, or from a setting that is gone. */
  isOwnIpInDoubt = true;
  /** The nodes whose IDs are not known yet, and when each was first tried. */
  private readonly handshakes = new Map<ClusterNode, number>();

  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly blacklist: Blacklist,
  ) {}

  /** CLUSTER MEET. */
  meet(ip: string, mainPort: number, busPort: number): void {
    this.beginHandshake(this.addressOf({ ip, mainPort, otherPort: 0, busPort }), NodeFlag.Meet);
  }

  forget(node: ClusterNode, seconds: number): void {
    this.blacklist.add(node.id, seconds);
    this.remove(node);
  }

  remove(node: ClusterNode): void {
    this.handshakes.delete(node);
    this.links.closeBoth(node);
    this.context.topology.remove(node);
  }

  tick(): void {
    const { medium, config } = this.context;
    const timeoutMs = Math.max(config.get('cluster-node-timeout'), LEAST_HANDSHAKE_MS);
    for (const [node, beganAt] of this.handshakes) if (medium.now() - beganAt > timeoutMs) this.remove(node);
  }

  /** Returns the member that sent a packet, if one did. It may close the link. */
  senderOf(link: Link, header: Header, type: PacketType): ClusterNode | undefined {
    const { node } = link;
    if (node?.has(NodeFlag.Handshake))
      return type === PacketType.Pong ? this.endHandshake(link, node, header) : undefined;
    if (node?.id === header.id) return node;
    if (node) {
      this.links.close(link);
      // Another node has taken its address.
      if (!link.isInbound) this.context.topology.relocate(node, NO_ADDRESS);
      return undefined;
    }
    const sender = this.context.topology.nodes.get(header.id);
    if (!sender || sender.has(NodeFlag.Myself | NodeFlag.Handshake)) return undefined;
    this.links.identify(link, sender);
    return sender;
  }

  /** A ping or a MEET on an inbound link shows where its sender is, and by which address this node is reached. */
  hearGreeting({ wire }: Link, sender: ClusterNode | undefined, header: Header, isMeet: boolean): void {
    const { myself } = this.context.topology;
    if (isMeet || (sender && this.isOwnIpInDoubt)) this.learnOwnIp(wire.localIp);
    const address = this.addressOf(header, header.ip || wire.remoteIp);
    if (sender) this.relocate(sender, address);
    else if (isMeet && header.id !== myself.id) this.beginHandshake(address, 0 as NodeFlag);
  }

  /** Returns the node that the entry is about, unless that is this one or was not known. */
  hearOf(entry: Gossip): ClusterNode | undefined {
    const { topology } = this.context;
    const node = topology.nodes.get(entry.id);
    const hasAddress = entry.ip !== '' && !(entry.flags & (NodeFlag.NoAddress | NodeFlag.Handshake));
    if (node === topology.myself) return undefined;
    if (!node && hasAddress && !this.blacklist.has(entry.id))
      this.add(entry.id, entry.flags & (ROLES | NodeFlag.NoFailover), this.addressOf(entry));
    // The sender reaches it and this node does not, so it may have moved.
    if (
      node?.has(NodeFlag.Unreachable | NodeFlag.NoAddress) &&
      hasAddress &&
      !(entry.flags & NodeFlag.Unreachable)
    )
      this.relocate(node, this.addressOf(entry));
    return node;
  }

  hearExtensions(sender: ClusterNode, { hostname, humanName, shardId, secret, forgotten }: Extensions): void {
    const { topology } = this.context;
    if (hostname !== sender.hostname || humanName !== sender.humanName) {
      Object.assign(sender, { hostname, humanName });
      topology.touch();
    }
    if (shardId && !sender.primary) topology.setShard(sender, shardId);
    if (secret && secret < topology.secret) topology.secret = secret;
    for (const { id, seconds } of forgotten) {
      const node = topology.nodes.get(id);
      if (node && node !== sender && node !== topology.myself && node !== topology.myPrimary)
        this.forget(node, seconds);
    }
  }

  private learnOwnIp(ip: string): void {
    const { topology, config } = this.context;
    if (ip === '' || config.get('cluster-announce-ip')) return;
    this.isOwnIpInDoubt = false;
    if (ip !== topology.myself.ip) topology.relocate(topology.myself, { ...topology.myself, ip });
  }

  private addressOf(described: Omit<Description, 'id' | 'flags'>, ip: string = described.ip): NodeAddress {
    const { mainPort, otherPort, busPort } = described;
    return this.context.config.get('tls-cluster')
      ? { ip, tcpPort: otherPort, tlsPort: mainPort, busPort }
      : { ip, tcpPort: mainPort, tlsPort: otherPort, busPort };
  }

  private add(id: string, flags: NodeFlag, address: NodeAddress): ClusterNode | undefined {
    const { topology, random } = this.context;
    if (topology.nodes.size >= MAX_NODES) return undefined;
    const node = topology.add(new ClusterNode(id, newId(random), flags));
    topology.relocate(node, address);
    return node;
  }

  private relocate(node: ClusterNode, address: NodeAddress): void {
    if (address.ip === '' || node.isAt(address)) return;
    if (address.ip !== node.ip || address.busPort !== node.busPort)
      this.links.close(this.links.outbound.get(node));
    this.context.topology.relocate(node, address);
    this.context.log.info(`Node ${node.label} is at ${node.ip}:${node.tcpPort || node.tlsPort}`);
  }

  private beginHandshake(address: NodeAddress, flags: NodeFlag): void {
    const { random, medium } = this.context;
    const begun = [...this.handshakes.keys()].find(
      ({ ip, busPort }) => ip === address.ip && busPort === address.busPort,
    );
    if (begun) return begun.mark(flags, true);
    const node = this.add(newId(random), NodeFlag.Handshake | flags, address);
    if (node) this.handshakes.set(node, medium.now());
  }

  private endHandshake(link: Link, node: ClusterNode, header: Header): ClusterNode | undefined {
    const { topology } = this.context;
    const known = topology.nodes.get(header.id);
    const address = this.addressOf(header, header.ip || node.ip);
    if (known) {
      this.remove(node);
      if (known !== topology.myself) this.relocate(known, address);
      return undefined;
    }
    this.handshakes.delete(node);
    topology.rename(node, header.id);
    node.flags = header.flags & ROLES;
    // The address that was met stays, since it is known to work. Its next ping may give another.
    topology.relocate(node, { ...address, ip: node.ip, busPort: node.busPort });
    return link.node;
  }
}
