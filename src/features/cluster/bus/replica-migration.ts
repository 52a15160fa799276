// A primary that has lost its replicas gets a spare one from the primary that has most. All replicas work out the same
// choice, that with the least ID, so they need not talk. If two do move at once, no harm is done.

import { type ClusterNode, NodeFlag } from '../topology/node';
import type { Context } from './context';
import type { Ownership } from './ownership';

/** After a failover, the new primary's own replicas need time to say whom they follow. */
const ORPHANED_MS = 5000;

function workingReplicasOf({ replicas }: ClusterNode): ClusterNode[] {
  return replicas.filter((replica) => !replica.has(NodeFlag.Failed));
}

export class ReplicaMigration {
  /** With the time since which each has been one. */
  private orphans = new Map<ClusterNode, number>();

  constructor(
    private readonly context: Context,
    private readonly ownership: Ownership,
  ) {}

  tick(): void {
    const now = this.context.medium.now();
    const primaries = this.isSpare
      ? this.context.topology.voters.filter((it) => !it.has(NodeFlag.Failed))
      : [];
    const orphans = primaries.filter(
      (it) => it.has(NodeFlag.MigrateTo) && workingReplicasOf(it).length === 0,
    );
    if (orphans.length === 0) return this.orphans.clear();
    this.orphans = new Map(orphans.map((node) => [node, this.orphans.get(node) ?? now]));
    const [orphan] = [...this.orphans].find(([, since]) => now - since > ORPHANED_MS) ?? [];
    if (orphan && this.isChosenAmong(primaries)) this.ownership.follow(orphan, 'it has no working replica');
  }

  private get isSpare(): boolean {
    const { topology, config } = this.context;
    const { primary } = topology.myself;
    if (!primary || !topology.isUp || !config.get('cluster-allow-replica-migration')) return false;
    const sound = primary.replicas.filter((it) => !it.has(NodeFlag.Unreachable));
    return sound.length > Math.max(config.get('cluster-migration-barrier'), 1);
  }

  private isChosenAmong(primaries: readonly ClusterNode[]): boolean {
    const { myself } = this.context.topology;
    const groups = primaries.map(workingReplicasOf);
    const most = Math.max(...groups.map(({ length }) => length));
    const spares = groups.filter(({ length }) => length === most).flat();
    return spares.includes(myself) && spares.every(({ id }) => id >= myself.id);
  }
}
