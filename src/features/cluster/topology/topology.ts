// What one node believes of the cluster: its members, their roles, and who has each slot.
//
// Changes are made piecemeal, by a packet or a command, and leave marks. The bus then saves and announces what the
// marks ask for, and `commit` tells the rest of the server.

import { Hook } from '../../../base/hook';
import { SLOT_COUNT } from '../slots';
import { type ClusterNode, type NodeAddress, NodeFlag } from './node';
import { type SlotRange, SlotSet } from './slot-set';

export type { SlotRange } from './slot-set';

/** When a change has to be on disk. */
export enum Save {
  Never,
  AtNextTick,
  /** Before any packet leaves: the others must not act on what a restart would make this node forget. */
  Now,
}

/** All are emitted inside a command or a turn, and those of `commit` once the topology is whole again. */
class TopologyHooks {
  /** This node's primary is another, or none, or at another address. It comes before the other hooks. */
  readonly primaryChanged = new Hook();
  /** This node has become a primary, a replica, or the replica of another. */
  readonly roleChanged = new Hook();
  readonly slotsGained = new Hook<[slots: readonly number[]]>();
  /**
   * `isTaken` if a newer claim took them, and this node stays a primary: their keys here are then to be deleted.
   * Otherwise a command gave them up, or this node has become a replica.
   */
  readonly slotsLost = new Hook<[slots: readonly number[], isTaken: boolean]>();
  /** Whichever nodes had and have them. */
  readonly ownersChanged = new Hook<[slots: SlotSet]>();
  /** `isUp` has changed. */
  readonly stateChanged = new Hook();
  readonly nodeRemoved = new Hook<[node: ClusterNode]>();
  /** This node has claimed slots, which is to be saved and told to the others. */
  readonly claimed = new Hook();
  /** CLUSTER SETSLOT is about to act. A listener may refuse it by throwing a `ReplyError`. */
  readonly settingSlot = new Hook<[slot: number]>();
  /** CLUSTER RESET is about to act. */
  readonly resetting = new Hook();
}

export class Topology {
  readonly hooks: TopologyHooks = new TopologyHooks();
  /** By ID. */
  readonly nodes = new Map<string, ClusterNode>();
  /** By slot, the marks of CLUSTER SETSLOT. */
  readonly migratingTo = new Map<number, ClusterNode>();
  readonly importingFrom = new Map<number, ClusterNode>();
  /** Slots that their owner no longer claims. It keeps them, so that the cluster stays up, until any other does. */
  readonly disowned: SlotSet = new SlotSet();
  currentEpoch = 0n;
  lastVoteEpoch = 0n;
  /** `cluster_state:ok`. */
  isUp = false;
  unsaved: Save = Save.Never;
  /** Whether the other nodes are to hear of this one's state at once. */
  mustAnnounce = false;
  /** Goes up with every change. */
  version = 0;

  private readonly slotOwners = new Array<ClusterNode | undefined>(SLOT_COUNT).fill(undefined);
  /** The slots that have changed hands since `commit`. */
  private moved: SlotSet | undefined = undefined;
  private wereSlotsTaken = false;
  private hasPrimaryMoved = false;
  private readonly removed: ClusterNode[] = [];
  private readonly committed = {
    slots: new SlotSet(),
    primary: undefined as ClusterNode | undefined,
    isUp: false,
  };

  /** `secret` lets a node log in to another. All nodes come to agree on the least. */
  constructor(
    readonly myself: ClusterNode,
    public secret: string,
  ) {
    this.nodes.set(myself.id, myself);
  }

  /** By slot. */
  get owners(): readonly (ClusterNode | undefined)[] {
    return this.slotOwners;
  }

  /** This node, or its primary. */
  get myPrimary(): ClusterNode {
    return this.myself.primary ?? this.myself;
  }

  get voters(): ClusterNode[] {
    return [...this.nodes.values()].filter(({ isVoter }) => isVoter);
  }

  /** Whether `commit` has anything to tell. */
  get hasNews(): boolean {
    const { committed } = this;
    return (
      this.moved !== undefined ||
      this.hasPrimaryMoved ||
      this.removed.length > 0 ||
      committed.primary !== this.myself.primary ||
      committed.isUp !== this.isUp
    );
  }

  rangesOf(node: ClusterNode): readonly SlotRange[] {
    node.ranges ??= node.slotCount === 0 ? [] : node.slots.ranges();
    return node.ranges;
  }

  /** The slot's owner, if that still claims it. */
  claimantOf(slot: number): ClusterNode | undefined {
    return this.disowned.has(slot) ? undefined : this.slotOwners[slot];
  }

  /** Notes a change that was made to a field. */
  touch(save: Save = Save.AtNextTick): void {
    this.version++;
    if (save > this.unsaved) this.unsaved = save;
  }

  add(node: ClusterNode): ClusterNode {
    this.nodes.set(node.id, node);
    this.touch();
    return node;
  }

  rename(node: ClusterNode, id: string): void {
    this.nodes.delete(node.id);
    node.id = id;
    this.add(node);
  }

  remove(node: ClusterNode): void {
    this.assignAll(node, undefined);
    for (const marks of [this.migratingTo, this.importingFrom]) {
      for (const [slot, other] of marks) if (other === node) marks.delete(slot);
    }
    for (const replica of node.replicas.splice(0)) replica.primary = undefined;
    this.detach(node);
    this.nodes.delete(node.id);
    if (!node.has(NodeFlag.Handshake)) this.removed.push(node);
    this.touch();
  }

  relocate(node: ClusterNode, { ip, tcpPort, tlsPort, busPort }: NodeAddress): void {
    Object.assign(node, { ip, tcpPort, tlsPort, busPort });
    node.mark(NodeFlag.NoAddress, ip === '' && node !== this.myself);
    this.hasPrimaryMoved ||= node === this.myself.primary;
    this.touch();
  }

  makePrimary(node: ClusterNode): void {
    if (node.isPrimary) return;
    // It stands in for one that had a replica.
    if (node.primary) node.mark(NodeFlag.MigrateTo, true);
    this.detach(node);
    node.flags = (node.flags & ~NodeFlag.Replica) | NodeFlag.Primary;
    this.noteRole(node);
  }

  /** It must have no slots. */
  makeReplica(node: ClusterNode, primary: ClusterNode | undefined): void {
    if (node.isReplica && node.primary === primary) return;
    this.detach(node);
    node.flags = (node.flags & ~(NodeFlag.Primary | NodeFlag.MigrateTo)) | NodeFlag.Replica;
    node.primary = primary;
    if (primary) {
      primary.replicas.push(node);
      primary.mark(NodeFlag.MigrateTo, true);
      node.shardId = primary.shardId;
    }
    if (node === this.myself) this.closeSlots();
    this.noteRole(node);
  }

  /** Replicas are always in their primary's shard. */
  setShard(primary: ClusterNode, shardId: string): void {
    if (primary.shardId === shardId) return;
    for (const node of [primary, ...primary.replicas]) node.shardId = shardId;
    this.touch();
  }

  closeSlots(): void {
    this.migratingTo.clear();
    this.importingFrom.clear();
  }

  assign(slot: number, owner: ClusterNode | undefined): void {
    const former = this.slotOwners[slot];
    this.disowned.delete(slot);
    if (former === owner) return;
    if (former) {
      former.slots.delete(slot);
      former.slotCount--;
      former.ranges = undefined;
    }
    this.place(slot, slot, owner);
  }

  /** Gives a node slots that no other has. */
  place(first: number, last: number, owner: ClusterNode | undefined): void {
    if (owner) {
      if (owner.slotCount === 0 && this.hasReplicas) owner.mark(NodeFlag.MigrateTo, true);
      owner.ranges = owner.slotCount === 0 ? [[first, last]] : undefined;
      owner.slots.addRange(first, last);
      owner.slotCount += last - first + 1;
    }
    this.slotOwners.fill(owner, first, last + 1);
    this.moved ??= new SlotSet();
    this.moved.addRange(first, last);
    this.touch(Save.Now);
  }

  /** As `assign`, where another node's claim wins. */
  yieldSlot(slot: number, claimant: ClusterNode): void {
    this.wereSlotsTaken ||= this.slotOwners[slot] === this.myself;
    this.assign(slot, claimant);
  }

  assignAll(from: ClusterNode, to: ClusterNode | undefined): void {
    if (from.slotCount > 0) for (const slot of from.slots.list()) this.assign(slot, to);
  }

  /** Gives this node's claims an epoch that no other is known to have had. */
  takeNewEpoch(): void {
    this.myself.configEpoch = ++this.currentEpoch;
    this.mustAnnounce = true;
    this.touch(Save.Now);
  }

  /** The same, unless it has the newest already. Returns whether it did. */
  bumpEpoch(): boolean {
    const { configEpoch } = this.myself;
    const isNewest = configEpoch > 0n && configEpoch >= this.currentEpoch;
    if (!isNewest) this.takeNewEpoch();
    return !isNewest;
  }

  /** `currentEpoch` is never behind one that has been seen. */
  seeEpoch(epoch: bigint): void {
    if (epoch <= this.currentEpoch) return;
    this.currentEpoch = epoch;
    this.touch();
  }

  /** Takes the slots for this node under a new epoch, asking nobody, and has that saved and announced. */
  claim(slots: Iterable<number>): void {
    for (const slot of slots) this.assign(slot, this.myself);
    this.takeNewEpoch();
    this.hooks.claimed.emit();
    this.commit();
  }

  commit(): void {
    const { hooks, myself, committed, moved, hasPrimaryMoved } = this;
    const [hasNewRole, hasNewState] = [committed.primary !== myself.primary, committed.isUp !== this.isUp];
    const isTaken = this.wereSlotsTaken && myself.isPrimary;
    const gained = moved ? myself.slots.without(committed.slots).list() : [];
    const lost = moved ? committed.slots.without(myself.slots).list() : [];
    // Before any listener runs, since one may claim slots.
    myself.slots.bytes.copy(committed.slots.bytes);
    committed.primary = myself.primary;
    committed.isUp = this.isUp;
    this.moved = undefined;
    this.wereSlotsTaken = this.hasPrimaryMoved = false;

    if (hasNewRole || hasPrimaryMoved) hooks.primaryChanged.emit();
    if (hasNewRole) hooks.roleChanged.emit();
    if (gained.length > 0) hooks.slotsGained.emit(gained);
    if (lost.length > 0) hooks.slotsLost.emit(lost, isTaken);
    if (moved) hooks.ownersChanged.emit(moved);
    for (const node of this.removed.splice(0)) hooks.nodeRemoved.emit(node);
    if (hasNewState) hooks.stateChanged.emit();
  }

  private get hasReplicas(): boolean {
    return [...this.nodes.values()].some(({ primary }) => primary !== undefined);
  }

  private detach(replica: ClusterNode): void {
    const { primary } = replica;
    if (!primary) return;
    primary.replicas.splice(primary.replicas.indexOf(replica), 1);
    if (primary.replicas.length === 0) primary.mark(NodeFlag.MigrateTo, false);
    replica.primary = undefined;
  }

  private noteRole(node: ClusterNode): void {
    const isMine = node === this.myself;
    this.mustAnnounce ||= isMine;
    this.touch(isMine ? Save.Now : Save.AtNextTick);
  }
}
