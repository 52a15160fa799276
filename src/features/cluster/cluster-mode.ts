import type { Slice } from '../../base/bytes/slice';
import { ReplyError } from '../../base/errors';
import { Hook } from '../../base/hook';
import { once } from '../../base/once';
import { RoutingError } from '../../engine/dispatch/guards';
import type { ClusterOffer } from '../offers/cluster';
import type { Host } from './host';
import type { Member } from './member';
import { SLOT_COUNT, slotOf, slotOfPattern } from './slots';

const memberCode = once((): typeof import('./member') => require('./member'));

/** All of the cluster that a server has without `cluster-enabled`. */
export class ClusterMode implements ClusterOffer {
  readonly isEnabled: boolean;
  readonly isSecure: boolean;
  readonly slotCount: number = SLOT_COUNT;
  readonly slotOf: (key: Slice) => number = slotOf;
  /** There in cluster mode. */
  readonly member: Member | undefined;
  readonly scriptBegan = new Hook<[keys: readonly Slice[] | undefined]>();

  constructor(private readonly engine: Host) {
    this.isEnabled = engine.config.get('cluster-enabled');
    this.isSecure = engine.config.get('tls-cluster');
    this.member = this.isEnabled ? new (memberCode().Member)(engine) : undefined;
  }

  get isReplica(): boolean {
    return this.member?.topology.myself.isReplica ?? false;
  }

  get layoutVersion(): number {
    return this.member?.topology.version ?? 0;
  }

  isSettled(slot: number): boolean {
    const topology = this.member?.topology;
    return !topology || (topology.owners[slot] === topology.myself && !topology.migratingTo.has(slot));
  }

  serves(slot: number): boolean {
    const topology = this.member?.topology;
    return !topology || topology.owners[slot] === topology.myPrimary;
  }

  forbid(commandName: string): void {
    if (this.isEnabled) throw new ReplyError(`ERR ${commandName} is not allowed in cluster mode`);
  }

  forbidPartial(commandName: string): void {
    const topology = this.member?.topology;
    // A log is read before the cluster is up, and a replica may see the slots otherwise than its primary did.
    if (!topology || this.engine.keyspace.replaying) return;
    if (!topology.isUp) throw new RoutingError('CLUSTERDOWN The cluster is down');
    if (topology.myPrimary.slotCount < SLOT_COUNT || topology.migratingTo.size > 0)
      throw new ReplyError(`ERR ${commandName} needs every key, and this node has only its own shard's`);
  }

  keepsTogether(key: Slice, pattern: Slice): boolean {
    return !this.isEnabled || slotOfPattern(pattern) === slotOf(key);
  }

  beginScript(keys: readonly Slice[] | undefined): void {
    this.scriptBegan.emit(keys);
  }
}
