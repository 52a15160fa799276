import { Hook } from '../../base/hook';
import type { Client } from '../../engine/client';
import type { Address } from '../offers/network';
import type { Host } from './host';
import { ClusterNode, type NodeAddress, NodeFlag, newId } from './topology/node';
import { Topology } from './topology/topology';

const IP_AND_PORT = /^\[?([\d.a-f:]+?)\]?:([1-9]\d*)$/;

/** This server as a node of a cluster: what it knows, and how it names nodes to its clients. */
export class Member {
  readonly topology: Topology;
  /** Listeners add their fields to those of CLUSTER INFO. */
  readonly infoExtras = new Hook<[fields: Record<string, string | number | bigint>]>();
  readonly config: Host['config'];
  readonly isSingleNode: boolean;

  constructor({ random, config }: Host) {
    this.config = config;
    const myself = new ClusterNode(newId(random), newId(random), NodeFlag.Myself | NodeFlag.Primary);
    this.topology = new Topology(myself, newId(random));
    this.isSingleNode = config.get('cluster-single-node');
  }

  /** Where to send this client to find the node, as MOVED and ASK say it. An empty host is "the one you have". */
  endpointOf(node: ClusterNode, client: Client): Address {
    const { ip, tcpPort, tlsPort } = this.addressOf(node, client);
    const hosts = { ip, hostname: node.hostname || '?', 'unknown-endpoint': '' };
    return {
      host: hosts[this.config.get('cluster-preferred-endpoint-type')],
      port: this.isSecure(client) ? tlsPort : tcpPort,
    };
  }

  /** A single node meets no other that could tell it its address, so it gives the one that the client reached. */
  addressOf(node: ClusterNode, client: Client): NodeAddress {
    if (!this.isSingleNode) return node;
    const { config } = this;
    const [, ip = ''] = IP_AND_PORT.exec(client.caller.link?.localAddress ?? '') ?? [];
    return {
      ip: config.get('cluster-announce-ip') || ip,
      tcpPort: node.tcpPort,
      tlsPort:
        node.tlsPort &&
        (config.get('cluster-announce-tls-port') || config.get('cluster-announce-port') || node.tlsPort),
      busPort: 0,
    };
  }

  /** Whether the client is told of TLS ports. */
  isSecure({ caller }: Client): boolean {
    return caller.link?.isSecure ?? this.config.get('tls-cluster');
  }
}
