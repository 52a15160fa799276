// Ties the topology to the rest of the server: replication follows the node's role, and shard channels its slots.

import { Slice } from '../../../base/bytes/slice';
import type { Address } from '../../offers/network';
import type { DataSide } from '../bus/context';
import { slotOf } from '../slots';
import type { Topology } from '../topology/topology';
import type { Host, Offers } from './host';

const PAUSE_REASON = 'cluster-failover';

/** The primary that replication has been told of. */
interface Source extends Address {
  readonly id: string;
  readonly shardId: string;
  /** When an earlier primary of the same shard was last heard, in elapsed milliseconds. */
  readonly earlierHeardAt: number;
}

export class ServerSide implements DataSide {
  isPaused = false;
  private source: Source | undefined = undefined;

  constructor(
    private readonly engine: Host,
    private readonly offers: Offers,
    private readonly topology: Topology,
  ) {}

  get offset(): number {
    return this.topology.myself.isReplica && this.silenceMs === Infinity ? 0 : this.offers.replication.offset;
  }

  get isFollowing(): boolean {
    return this.source?.id === this.topology.myPrimary.id && this.offers.replication.isFollowing;
  }

  get overdueMs(): number {
    return this.silenceMs - this.offers.replication.pingPeriodMs;
  }

  start(): void {
    const { hooks } = this.topology;
    hooks.primaryChanged.add(() => this.followRole());
    hooks.roleChanged.add(() => this.dropForeignChannels());
    hooks.ownersChanged.add(() => this.dropForeignChannels());
    this.followRole();
  }

  portFor(isSecure: boolean): number {
    return this.offers.network.portFor(isSecure);
  }

  pauseWrites(isOn: boolean): void {
    const { pause } = this.engine;
    this.isPaused = isOn;
    // If this node has stepped down, the writes that have waited must find it a replica.
    this.followRole();
    this.offers.replication.holdStream(isOn);
    if (isOn) pause.begin(PAUSE_REASON, 'write');
    else pause.end(PAUSE_REASON);
  }

  deliver(channel: Buffer, message: Buffer, isSharded: boolean): void {
    const { pubsub } = this.offers;
    if (isSharded) pubsub.publishToShard(Slice.of(channel), Slice.of(message));
    else if (pubsub.hasListeners) pubsub.publish(Slice.of(channel), Slice.of(message));
  }

  inTurn(work: () => void): void {
    const { engine } = this;
    if (engine.dispatcher.depth > 0 && !engine.suspension.client) work();
    else engine.turn(work);
  }

  /** Since this replica last heard from any primary of its shard. */
  private get silenceMs(): number {
    const { source } = this;
    const { myself } = this.topology;
    if (!source || (source.id !== myself.primary?.id && source.shardId !== myself.shardId)) return Infinity;
    return Math.min(this.offers.replication.silenceMs, this.engine.clock.elapsedMs() - source.earlierHeardAt);
  }

  private followRole(): void {
    const { source } = this;
    const { replication } = this.offers;
    const { primary } = this.topology.myself;
    if (!primary) {
      this.source = undefined;
      replication.promote();
      return;
    }
    const { id, shardId } = primary;
    const port = primary.portFor(replication.isSecure);
    const host = port > 0 ? primary.ip : '';
    if (source?.id === id && source.host === host && source.port === port) return;
    if (port === 0 && primary.portFor(!replication.isSecure) > 0)
      this.engine.log.warn(
        `The primary has no ${replication.isSecure ? 'TLS' : 'plain'} port, so tls-replication must change`,
      );
    this.source = { id, shardId, host, port, earlierHeardAt: this.engine.clock.elapsedMs() - this.silenceMs };
    replication.follow({ host, port });
  }

  private dropForeignChannels(): void {
    const { owners, myPrimary, importingFrom } = this.topology;
    const isForeign = (slot: number): boolean => owners[slot] !== myPrimary && !importingFrom.has(slot);
    this.offers.pubsub.closeShardChannels((channel) => isForeign(slotOf(channel)));
  }
}
