// Failure detection. A node that does not answer for a node timeout is suspected. Once most voters have said so too,
// within two node timeouts, it has failed, and all are told. That agreement is weak, and only sets off an election.

import { type ClusterNode, NodeFlag } from '../topology/node';
import { type Context, majorityOf } from './context';
import type { Messenger } from './messenger';
import { type Gossip, PacketType } from './packet';

/** In node timeouts: how long a report counts, and how long a failed primary's replicas have to replace it. */
const REPORT_TIMEOUTS = 2;
const REPLACEMENT_TIMEOUTS = 2;
/** How far another machine's clock may be ahead for its times to be believed. */
const CLOCK_TOLERANCE_MS = 500;

export class Failures {
  /** By the node that they are about: the primaries that have reported it, and when. */
  private readonly reports = new Map<ClusterNode, Map<ClusterNode, number>>();
  /** The failures that nodes.conf tells of count from the start. */
  private readonly failedAt = new WeakMap<ClusterNode, number>();
  private readonly startedAt: number;

  constructor(
    private readonly context: Context,
    private readonly messenger: Messenger,
  ) {
    this.startedAt = context.medium.now();
  }

  countReports(node: ClusterNode): number {
    return this.reports.get(node)?.size ?? 0;
  }

  tick(): void {
    const { topology, config, medium } = this.context;
    const [now, timeoutMs] = [medium.now(), config.get('cluster-node-timeout')];
    this.dropReportsBefore(now - REPORT_TIMEOUTS * timeoutMs);
    let isVoterSuspected = false;
    for (const node of topology.nodes.values()) {
      // Any packet is a sign of life, since an answer may be queued behind many messages.
      const isSilent = node.pingSentAt > 0 && now - Math.max(node.pingSentAt, node.heardAt) > timeoutMs;
      if (!isSilent || node.has(NodeFlag.Unreachable | NodeFlag.Handshake)) continue;
      node.mark(NodeFlag.Suspected, true);
      topology.touch();
      this.judge(node);
      isVoterSuspected ||= node.isVoter && node.has(NodeFlag.Suspected);
    }
    // Slots are waiting, so the report does not wait for the next round of pings.
    if (isVoterSuspected && topology.myself.isVoter) this.messenger.announce(topology.voters);
  }

  /** The node has answered a ping. */
  hearPong(node: ClusterNode): void {
    const { topology, config, medium, log } = this.context;
    node.pongAt = medium.now();
    node.pingSentAt = 0;
    if (!node.has(NodeFlag.Unreachable)) return;
    if (node.has(NodeFlag.Failed)) {
      const failedForMs = node.pongAt - (this.failedAt.get(node) ?? this.startedAt);
      if (node.isVoter && failedForMs <= REPLACEMENT_TIMEOUTS * config.get('cluster-node-timeout')) return;
      log.info(`Node ${node.label} is reachable again`);
    }
    node.mark(NodeFlag.Unreachable, false);
    topology.touch();
  }

  hearGossip(sender: ClusterNode, node: ClusterNode, { flags, pongAt }: Gossip): void {
    if (flags & NodeFlag.Unreachable) {
      if (sender.isPrimary) this.report(sender, node);
      return;
    }
    this.reports.get(node)?.delete(sender);
    // An answer to another node saves this one a ping.
    const isBelieved =
      node.pingSentAt === 0 && this.countReports(node) === 0 && !node.has(NodeFlag.Unreachable);
    if (isBelieved && pongAt > node.pongAt && pongAt <= this.context.medium.now() + CLOCK_TOLERANCE_MS)
      node.pongAt = pongAt;
  }

  hearFail(sender: ClusterNode, id: string): void {
    const node = this.context.topology.nodes.get(id);
    if (node && !node.has(NodeFlag.Failed | NodeFlag.Myself)) this.fail(node, `node ${sender.label} says so`);
  }

  private report(sender: ClusterNode, node: ClusterNode): void {
    const { medium, log } = this.context;
    const reports = this.reports.get(node) ?? new Map<ClusterNode, number>();
    // In Redis's words, which people search their logs for.
    if (!reports.has(sender)) log.debug(`Node ${sender.label} reported node ${node.label} as not reachable.`);
    this.reports.set(node, reports.set(sender, medium.now()));
    if (node.has(NodeFlag.Suspected)) this.judge(node);
  }

  private judge(suspect: ClusterNode): void {
    const { topology } = this.context;
    const { voters, myself, nodes } = topology;
    const reports = this.reports.get(suspect);
    const agreeing = voters.filter((voter) => voter === myself || reports?.has(voter));
    if (agreeing.length < majorityOf(voters.length)) return;
    this.fail(suspect, 'most primaries cannot reach it');
    this.messenger.broadcast(nodes.values(), { type: PacketType.Fail, id: suspect.id });
  }

  private fail(node: ClusterNode, reason: string): void {
    const { topology, medium, log } = this.context;
    log.info(`Node ${node.label} has failed: ${reason}`);
    node.flags = (node.flags & ~NodeFlag.Suspected) | NodeFlag.Failed;
    this.failedAt.set(node, medium.now());
    topology.touch();
  }

  /** And those by or about nodes that have been forgotten. */
  private dropReportsBefore(time: number): void {
    const isGone = (node: ClusterNode): boolean => this.context.topology.nodes.get(node.id) !== node;
    for (const [node, reports] of this.reports) {
      for (const [sender, at] of reports) if (at < time || isGone(sender)) reports.delete(sender);
      if (reports.size === 0 || isGone(node)) this.reports.delete(node);
    }
  }
}
