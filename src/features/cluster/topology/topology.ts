import { Hook } from '../../../base/hook';
import { SLOT_COUNT } from '../slots';
import type { ClusterNode } from './node';

export type SlotRange = [first: number, last: number];

/** Each is emitted once the topology is whole again, inside a command or a turn. */
class TopologyHooks {
  readonly slotsGained = new Hook<[slots: readonly number[]]>();
  /**
   * `isTaken` if a newer claim took them, and this node stays a primary: their keys here are then to be deleted.
   * Otherwise a command gave them up, or this node has become a replica.
   */
  readonly slotsLost = new Hook<[slots: readonly number[], isTaken: boolean]>();
  /** Whichever nodes had and have them. */
  readonly ownersChanged = new Hook<[slots: readonly number[]]>();
  /** This node has become a primary, a replica, or the replica of another. */
  readonly roleChanged = new Hook();
  /** `isUp` has changed. */
  readonly stateChanged = new Hook();
  readonly nodeRemoved = new Hook<[node: ClusterNode]>();
  /** This node has claimed slots, which is to be saved and told to the others. */
  readonly claimed = new Hook();
}

/** What one node believes of the cluster: its members, and who has each slot. */
export class Topology {
  readonly hooks: TopologyHooks = new TopologyHooks();
  /** By ID. */
  readonly nodes = new Map<string, ClusterNode>();
  /** By slot, the marks of CLUSTER SETSLOT. */
  readonly migratingTo = new Map<number, ClusterNode>();
  readonly importingFrom = new Map<number, ClusterNode>();
  currentEpoch = 0n;
  /** `cluster_state:ok`. */
  isUp = false;
  private readonly slotOwners = new Array<ClusterNode | undefined>(SLOT_COUNT).fill(undefined);
  /** The slots that have changed hands since `commit`, each with its owner then. */
  private readonly formerOwners = new Map<number, ClusterNode | undefined>();

  constructor(readonly myself: ClusterNode) {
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

  rangesOf(node: ClusterNode): SlotRange[] {
    const ranges: SlotRange[] = [];
    for (let slot = 0, left = node.slotCount; left > 0; slot++) {
      if (this.slotOwners[slot] !== node) continue;
      left--;
      const last = ranges.at(-1);
      if (last?.[1] === slot - 1) last[1] = slot;
      else ranges.push([slot, slot]);
    }
    return ranges;
  }

  /** Takes the slots for this node under a new epoch, asking nobody, and has that saved and announced. */
  claim(slots: Iterable<number>): void {
    for (const slot of slots) this.assign(slot, this.myself);
    this.myself.configEpoch = ++this.currentEpoch;
    this.hooks.claimed.emit();
    this.commit();
  }

  /** Listeners hear of it at `commit`. */
  assign(slot: number, owner: ClusterNode | undefined): void {
    const former = this.slotOwners[slot];
    if (former === owner) return;
    if (!this.formerOwners.has(slot)) this.formerOwners.set(slot, former);
    if (former) former.slotCount--;
    if (owner) owner.slotCount++;
    this.slotOwners[slot] = owner;
  }

  commit(): void {
    const { hooks, myself, slotOwners, formerOwners } = this;
    const changed = [...formerOwners.keys()].filter((slot) => formerOwners.get(slot) !== slotOwners[slot]);
    const gained = changed.filter((slot) => slotOwners[slot] === myself);
    const lost = changed.filter((slot) => formerOwners.get(slot) === myself);
    formerOwners.clear();
    const wasUp = this.isUp;
    this.isUp = myself.slotCount === SLOT_COUNT;
    if (gained.length > 0) hooks.slotsGained.emit(gained);
    if (lost.length > 0) hooks.slotsLost.emit(lost, false);
    if (changed.length > 0) hooks.ownersChanged.emit(changed);
    if (this.isUp !== wasUp) hooks.stateChanged.emit();
  }
}
