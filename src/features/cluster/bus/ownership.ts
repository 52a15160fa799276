// Who has each slot, and who follows whom. Of two claims to a slot, the one with the higher epoch wins, and no two
// primaries keep the same epoch: so all nodes come to agree, whatever order they hear things in.

import { type ClusterNode, NodeFlag } from '../topology/node';
import type { SlotSet } from '../topology/slot-set';
import { Save } from '../topology/topology';
import type { Context } from './context';
import type { Link } from './links';
import type { Messenger } from './messenger';
import { type Header, PacketType, type Update } from './packet';

export class Ownership {
  /** When each node was last heard to have got a newer epoch. */
  private readonly advancedAt = new WeakMap<ClusterNode, number>();

  constructor(
    private readonly context: Context,
    private readonly messenger: Messenger,
  ) {}

  hearHeartbeat(link: Link, sender: ClusterNode, header: Header): void {
    if (header.primaryId === undefined) this.hearPrimary(sender, header);
    else if (!this.isOvertaken(sender, header)) this.hearReplica(sender, header, header.primaryId);
    this.correct(link, sender, header);
    this.avoidChain();
  }

  hearUpdate({ id, configEpoch, slots }: Update): void {
    const { nodes, myself } = this.context.topology;
    const node = nodes.get(id);
    if (!node || node === myself || configEpoch <= node.configEpoch) return;
    this.acceptClaim(node, configEpoch, slots);
    this.disownAllBut(node, slots);
    this.avoidChain();
  }

  /** Makes this node a replica, or changes its primary. It must have no slots. */
  follow(primary: ClusterNode, reason: string): void {
    this.context.log.info(`Following node ${primary.label}: ${reason}`);
    this.context.topology.makeReplica(this.context.topology.myself, primary);
  }

  private hearPrimary(sender: ClusterNode, { configEpoch, slots }: Header): void {
    const { topology, log } = this.context;
    const { myself } = topology;
    this.acceptClaim(sender, configEpoch, slots);
    this.disownAllBut(sender, slots);
    // Of two primaries with one epoch, that with the lesser ID moves on.
    if (myself.isPrimary && configEpoch === myself.configEpoch && myself.id < sender.id) {
      topology.takeNewEpoch();
      log.debug(`Node ${sender.label} had the same epoch, so this node's is now ${myself.configEpoch}`);
    }
  }

  /** A node has two links to this one, so what it sent as a replica can come after the news of its promotion. */
  private isOvertaken(sender: ClusterNode, { configEpoch }: Header): boolean {
    const { medium, config } = this.context;
    const sinceMs = medium.now() - (this.advancedAt.get(sender) ?? 0);
    return sender.isVoter && configEpoch < sender.configEpoch && sinceMs < config.get('cluster-node-timeout');
  }

  private hearReplica(sender: ClusterNode, { configEpoch, slots }: Header, primaryId: string): void {
    const { topology } = this.context;
    const primary = primaryId === sender.id ? undefined : topology.nodes.get(primaryId);
    if (sender.slotCount > 0) {
      // It has stepped down, and tells who took its slots, which this node may not have heard from that one yet.
      if (primary && primary !== topology.myself && (primary.isPrimary || configEpoch > sender.configEpoch)) {
        for (const slot of sender.slots.list()) topology.disowned.add(slot);
        this.acceptClaim(primary, configEpoch, slots);
      }
      topology.assignAll(sender, undefined);
    }
    topology.makeReplica(sender, primary);
  }

  private acceptClaim(claimant: ClusterNode, epoch: bigint, slots: SlotSet): void {
    const { topology, config, medium } = this.context;
    const { myPrimary } = topology;
    topology.makePrimary(claimant);
    if (epoch > claimant.configEpoch) {
      claimant.configEpoch = epoch;
      this.advancedAt.set(claimant, medium.now());
      topology.seeEpoch(epoch);
      topology.touch(Save.Now);
    }
    if (claimant.slots.equals(slots)) return;

    const slotsBefore = myPrimary.slotCount;
    for (const slot of slots.without(claimant.slots).list()) {
      const owner = topology.claimantOf(slot);
      // A slot that is being imported is the operator's to settle.
      if ((!owner || owner.configEpoch < epoch) && !topology.importingFrom.has(slot))
        topology.yieldSlot(slot, claimant);
    }
    if (slotsBefore === 0 || myPrimary.slotCount > 0) return;
    const isSuccessor = claimant.shardId === myPrimary.shardId || claimant.slotCount === slotsBefore;
    if (isSuccessor || config.get('cluster-allow-replica-migration'))
      this.follow(claimant, "it has taken the last of this shard's slots");
  }

  private disownAllBut(owner: ClusterNode, claimed: SlotSet): void {
    const { disowned } = this.context.topology;
    if (owner.slotCount === 0 || (disowned.isEmpty && owner.slots.equals(claimed))) return;
    disowned.update(owner.slots, owner.slots.without(claimed));
  }

  /** Tells the sender of each primary that has a newer claim to slots that it takes for its shard's. */
  private correct(link: Link, sender: ClusterNode, { configEpoch, slots }: Header): void {
    const { topology } = this.context;
    const known = (sender.primary ?? sender).slots;
    if (known.equals(slots)) return;
    const owners = new Set(slots.without(known).list().map(topology.claimantOf, topology));
    for (const owner of owners) {
      if (!owner || owner === sender || owner.configEpoch <= configEpoch) continue;
      const claimed = owner.slots.without(topology.disowned);
      const { id, configEpoch: epoch } = owner;
      this.messenger.send(link, { type: PacketType.Update, id, configEpoch: epoch, slots: claimed });
    }
  }

  /** Replicas have no replicas. */
  private avoidChain(): void {
    const grandPrimary = this.context.topology.myself.primary?.primary;
    if (grandPrimary?.isPrimary && !grandPrimary.has(NodeFlag.Myself))
      this.follow(grandPrimary, 'the last primary has become its replica');
  }
}
