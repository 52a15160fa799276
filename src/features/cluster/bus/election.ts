// A replica's side of an election: it waits its turn, asks for votes in a new epoch, and with most of them replaces
// its primary. The replica with the most data goes first.

import { type ClusterNode, NodeFlag } from '../topology/node';
import { Save } from '../topology/topology';
import { type Context, majorityOf } from './context';
import type { Messenger } from './messenger';
import { type Header, PacketFlag, PacketType } from './packet';

/** For the news of the failure to reach the voters. As much again is left to chance, to part equal replicas. */
const DELAY_MS = 500;
const RANK_DELAY_MS = 1000;
/** Votes count for two node timeouts, and at least this long. A new attempt comes after twice that. */
const LEAST_BALLOT_MS = 2000;
/**
 * Replicas of different primaries that stand in one epoch split the vote. Redis then waits for four node timeouts.
 * Here a candidate that sees a rival tries again after this long, a few times.
 */
const SPLIT_VOTE_MS = 500;
const MAX_QUICK_RETRIES = 4;

interface Ballot {
  readonly epoch: bigint;
  readonly openedAt: number;
  readonly votes: Set<ClusterNode>;
  hasRival: boolean;
}

/** The attempts to replace one primary. */
interface Campaign {
  readonly primary: ClusterNode;
  /** Of the next ballot, before the delay for this node's rank. */
  opensAt: number | undefined;
  ballot: Ballot | undefined;
  quickRetries: number;
  isReportedStale: boolean;
}

export class Election {
  private campaign: Campaign | undefined = undefined;

  constructor(
    private readonly context: Context,
    private readonly messenger: Messenger,
  ) {}

  get isCampaigning(): boolean {
    return this.campaign !== undefined;
  }

  /** Stands for election if the primary has failed. */
  tick(): void {
    const { topology, config, medium } = this.context;
    const { primary } = topology.myself;
    if (!primary?.isVoter || !primary.has(NodeFlag.Failed) || config.get('cluster-replica-no-failover')) {
      this.abandon();
      return;
    }
    const campaign = this.campaignAgainst(primary);
    if (this.isTooStale(campaign)) return;
    if (campaign.opensAt === undefined) this.plan(campaign);
    else if (medium.now() >= campaign.opensAt + this.rank * RANK_DELAY_MS)
      this.open(campaign, PacketFlag.None);
  }

  /** For a manual failover: asks at once, and whether or not the primary has failed. */
  force(): void {
    const { primary } = this.context.topology.myself;
    if (!primary?.isVoter) return;
    const campaign = this.campaignAgainst(primary);
    if (!campaign.ballot || this.takeQuickRetry(campaign, campaign.ballot))
      this.open(campaign, PacketFlag.Forced);
  }

  abandon(): void {
    this.campaign = undefined;
  }

  hearRequest({ currentEpoch }: Header): void {
    const ballot = this.campaign?.ballot;
    if (ballot?.epoch === currentEpoch) ballot.hasRival = true;
  }

  hearVote(voter: ClusterNode, { currentEpoch }: Header): void {
    const { topology, medium, log } = this.context;
    const { ballot, primary } = this.campaign ?? {};
    if (ballot?.epoch !== currentEpoch || primary !== topology.myself.primary) return;
    if (medium.now() - ballot.openedAt > this.ballotMs) return;
    ballot.votes.add(voter);
    const { voters, myself } = topology;
    if (voters.filter((it) => ballot.votes.has(it)).length < majorityOf(voters.length)) return;
    log.info(`This node has won the election of epoch ${ballot.epoch}`);
    myself.configEpoch = ballot.epoch;
    this.replacePrimary();
  }

  /** This node must have got a new epoch. */
  replacePrimary(): void {
    const { topology } = this.context;
    const { myself, myPrimary } = topology;
    topology.makePrimary(myself);
    topology.assignAll(myPrimary, myself);
    this.abandon();
  }

  private get ballotMs(): number {
    return Math.max(2 * this.context.config.get('cluster-node-timeout'), LEAST_BALLOT_MS);
  }

  /** How many siblings that could be elected have more data. */
  private get rank(): number {
    const { topology, data } = this.context;
    const isAhead = (node: ClusterNode): boolean =>
      !node.has(NodeFlag.Myself | NodeFlag.NoFailover | NodeFlag.Failed) &&
      node.replicationOffset > data.offset;
    return topology.myPrimary.replicas.filter(isAhead).length;
  }

  private campaignAgainst(primary: ClusterNode): Campaign {
    if (this.campaign?.primary !== primary)
      this.campaign = {
        primary,
        opensAt: undefined,
        ballot: undefined,
        quickRetries: 0,
        isReportedStale: false,
      };
    return this.campaign;
  }

  private isTooStale(campaign: Campaign): boolean {
    const { config, data, log } = this.context;
    const factor = config.get('cluster-replica-validity-factor');
    // One node timeout passes before any failure is known.
    if (factor === 0 || data.overdueMs <= (factor + 1) * config.get('cluster-node-timeout')) return false;
    if (!campaign.isReportedStale)
      log.warn(
        "This replica's data is too old for it to replace its primary: see cluster-replica-validity-factor",
      );
    campaign.isReportedStale = true;
    return true;
  }

  private plan(campaign: Campaign): void {
    const { medium, random } = this.context;
    const { ballot, primary } = campaign;
    const isOver = !ballot || medium.now() - ballot.openedAt > 2 * this.ballotMs;
    if (isOver) campaign.quickRetries = 0;
    else if (!this.takeQuickRetry(campaign, ballot)) return;
    campaign.opensAt = medium.now() + DELAY_MS + random.below(DELAY_MS * 2 ** campaign.quickRetries);
    // So that each knows its rank.
    this.messenger.announce(primary.replicas);
  }

  private takeQuickRetry(campaign: Campaign, ballot: Ballot): boolean {
    const { topology, medium } = this.context;
    const isContested = ballot.hasRival || topology.currentEpoch > ballot.epoch;
    const isDue = medium.now() - ballot.openedAt >= SPLIT_VOTE_MS;
    if (!isContested || !isDue || campaign.quickRetries === MAX_QUICK_RETRIES) return false;
    campaign.quickRetries++;
    return true;
  }

  private open(campaign: Campaign, flags: PacketFlag): void {
    const { topology, medium, log } = this.context;
    const epoch = ++topology.currentEpoch;
    topology.touch(Save.Now);
    campaign.opensAt = undefined;
    campaign.ballot = { epoch, openedAt: medium.now(), votes: new Set(), hasRival: false };
    log.info(`Asking for votes in epoch ${epoch}`);
    this.messenger.broadcast(topology.nodes.values(), { type: PacketType.VoteRequest }, flags);
  }
}
