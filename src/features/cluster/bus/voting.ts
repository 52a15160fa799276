// A primary's side of an election. It votes once in an epoch, and that is on disk before the vote leaves. Since a
// winner needs most voters, an epoch has one winner at most.

import { type ClusterNode, NodeFlag } from '../topology/node';
import { Save } from '../topology/topology';
import type { Context } from './context';
import type { Link, Links } from './links';
import type { Messenger } from './messenger';
import { type Header, PacketFlag, PacketType } from './packet';

/** For so many node timeouts after a vote, the candidate's siblings get none, so that its win has time to be heard. */
const LOYALTY_TIMEOUTS = 2;

interface Vote {
  readonly candidate: ClusterNode;
  readonly at: number;
  /** That of the primary to be replaced, which has another if it has been elected since. */
  readonly configEpoch: bigint;
}

export class Voting {
  /** By the primary that was to be replaced. */
  private readonly lastVotes = new WeakMap<ClusterNode, Vote>();

  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly messenger: Messenger,
  ) {}

  hearRequest(link: Link, candidate: ClusterNode, request: Header): void {
    const { topology, medium, log } = this.context;
    if (!topology.myself.isVoter) return;
    const objection = this.objectionTo(candidate, request);
    if (objection) return log.warn(`Node ${candidate.label} gets no vote: ${objection}`);
    const primary = candidate.primary as ClusterNode;
    this.lastVotes.set(primary, { candidate, at: medium.now(), configEpoch: primary.configEpoch });
    topology.lastVoteEpoch = request.currentEpoch;
    topology.touch(Save.Now);
    const reply = this.links.isUp(candidate) ? this.links.outbound.get(candidate) : link;
    this.messenger.send(reply, { type: PacketType.Vote });
    log.info(`Voting for node ${candidate.label} in epoch ${request.currentEpoch}`);
  }

  private objectionTo(candidate: ClusterNode, request: Header): string | undefined {
    const { topology } = this.context;
    const { primary } = candidate;
    const { currentEpoch: epoch, configEpoch, slots, packetFlags } = request;
    if (epoch < topology.currentEpoch) return `its epoch ${epoch} is behind ${topology.currentEpoch}`;
    if (epoch <= topology.lastVoteEpoch) return `the vote of epoch ${epoch} has been given`;
    if (!primary) return 'it is not known as a replica';
    if (!(packetFlags & PacketFlag.Forced)) {
      if (!primary.has(NodeFlag.Failed)) return 'its primary has not failed';
      if (this.favoursSiblingOf(candidate, primary)) return 'another replica of its primary has just had one';
    }
    const isOutdated = slots
      .list()
      .some((slot) => (topology.claimantOf(slot)?.configEpoch ?? 0n) > configEpoch);
    return isOutdated ? 'there is a newer claim to its slots' : undefined;
  }

  private favoursSiblingOf(candidate: ClusterNode, primary: ClusterNode): boolean {
    const { medium, config } = this.context;
    const vote = this.lastVotes.get(primary);
    if (!vote || vote.candidate === candidate || vote.configEpoch !== primary.configEpoch) return false;
    return medium.now() - vote.at < LOYALTY_TIMEOUTS * config.get('cluster-node-timeout');
  }
}
