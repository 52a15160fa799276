import type { Client } from '../../engine/client';
import type { Address } from '../offers/network';
import type { Host, Offers } from './host';
import { SLOT_COUNT } from './slots';
import { ClusterNode, NodeFlag } from './topology/node';
import { Topology } from './topology/topology';

const ID_BYTES = 20;

/** This server as a node of a cluster. */
export class Member {
  readonly topology: Topology;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
  ) {
    const myself = new ClusterNode(this.newId(), this.newId(), NodeFlag.Myself | NodeFlag.Primary);
    this.topology = new Topology(myself);
    for (let slot = 0; slot < SLOT_COUNT; slot++) this.topology.assign(slot, myself);
    this.topology.commit();
  }

  /** Where to send this client to find the node, as MOVED and ASK say it. */
  endpointOf(_node: ClusterNode, { caller }: Client): Address {
    const { config } = this.engine;
    const [, ip = '', port] = /^\[?([\d.a-f:]+?)\]?:([1-9]\d*)$/.exec(caller.link?.localAddress ?? '') ?? [];
    return {
      host: config.get('cluster-announce-ip') || ip,
      port: config.get('cluster-announce-port') || Number(port ?? this.offers.network.portFor(false)),
    };
  }

  /** Gives up every slot. A hard reset also makes this another node. */
  reset(isHard: boolean): void {
    const { topology } = this;
    const { myself, nodes } = topology;
    for (let slot = 0; slot < SLOT_COUNT; slot++) topology.assign(slot, undefined);
    myself.shardId = this.newId();
    if (isHard) myself.id = this.newId();
    nodes.clear();
    nodes.set(myself.id, myself);
    topology.commit();
  }

  private newId(): string {
    return this.engine.random.secret(ID_BYTES).toString('hex');
  }
}
