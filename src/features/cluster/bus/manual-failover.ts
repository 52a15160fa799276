// CLUSTER FAILOVER. The replica asks its primary to pause writes, the primary's packets then say at which offset it
// stands, and once the replica has got that far it asks for votes. So no acknowledged write is lost.

import type { ClusterNode } from '../topology/node';
import type { Context } from './context';
import type { Election } from './election';
import type { Links } from './links';
import type { Messenger } from './messenger';
import { type Header, PacketFlag, PacketType } from './packet';

/** The pause outlasts the replica's attempt, so that writes do not start again while it can still win. */
const PAUSE_TIMEOUTS = 2;

/** On the replica. */
interface Attempt {
  readonly primary: ClusterNode;
  readonly endsAt: number;
  /** Where the primary has paused, once it has said. */
  offset: number | undefined;
  isReady: boolean;
}

/** On the primary. */
interface HandOver {
  readonly heir: ClusterNode;
  readonly endsAt: number;
}

export class ManualFailover {
  private attempt: Attempt | undefined = undefined;
  private handOver: HandOver | undefined = undefined;

  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly messenger: Messenger,
    private readonly election: Election,
  ) {}

  get isAttempting(): boolean {
    return this.attempt !== undefined;
  }

  /** `force` does without the primary, and `takeover` without votes too. This node must be a replica. */
  begin(manner: 'agreed' | 'force' | 'takeover'): void {
    const { topology, log } = this.context;
    const primary = topology.myPrimary;
    log.info(`A manual failover begins (${manner})`);
    this.election.abandon();
    if (manner === 'takeover') {
      topology.takeNewEpoch();
      this.election.replacePrimary();
      return;
    }
    this.attempt = { primary, endsAt: this.deadline(1), offset: undefined, isReady: manner === 'force' };
    if (manner === 'agreed') this.messenger.broadcast([primary], { type: PacketType.FailoverStart });
  }

  hearStart(sender: ClusterNode): void {
    const { topology, data, log } = this.context;
    if (sender.primary !== topology.myself || !topology.myself.isPrimary) return;
    log.info(`Pausing writes for node ${sender.label} to take over`);
    this.handOver = { heir: sender, endsAt: this.deadline(PAUSE_TIMEOUTS) };
    data.inTurn(() => data.pauseWrites(true));
    this.tick();
  }

  hearHeader(sender: ClusterNode, { packetFlags, offset }: Header): void {
    if (this.attempt?.primary === sender && packetFlags & PacketFlag.Paused) this.attempt.offset = offset;
  }

  /** Tells the heir of the pause again and again, since it goes on only when it hears. */
  tick(): void {
    const link = this.handOver && this.links.outbound.get(this.handOver.heir);
    if (link) this.messenger.ping(link);
  }

  /** After anything that may have moved it on. */
  review(): void {
    if (this.attempt) this.reviewAttempt(this.attempt);
    if (this.handOver) this.reviewHandOver(this.handOver);
  }

  private deadline(timeouts: number): number {
    const { medium, config } = this.context;
    return medium.now() + timeouts * config.get('cluster-manual-failover-timeout');
  }

  private reviewAttempt(attempt: Attempt): void {
    const { topology, medium, data, log } = this.context;
    const isLate = medium.now() > attempt.endsAt;
    if (isLate) log.warn('The manual failover has timed out');
    if (isLate || topology.myself.primary !== attempt.primary) {
      this.attempt = undefined;
      this.election.abandon();
      return;
    }
    attempt.isReady ||= data.isFollowing && data.offset >= (attempt.offset ?? Infinity);
    if (attempt.isReady) this.election.force();
  }

  private reviewHandOver({ heir, endsAt }: HandOver): void {
    const { topology, medium, data, log } = this.context;
    const isLate = medium.now() > endsAt;
    if (isLate) log.warn('The manual failover has timed out');
    else if (topology.myself.isPrimary && topology.nodes.has(heir.id)) return;
    this.handOver = undefined;
    // The writes that have waited run later, and are redirected if this node has stepped down.
    data.inTurn(() => data.pauseWrites(false));
  }
}
