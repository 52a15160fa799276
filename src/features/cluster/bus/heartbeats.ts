// Keeps a link to every node, and decides when to ping.

import { type ClusterNode, NodeFlag } from '../topology/node';
import { type Context, TICK_MS } from './context';
import type { Link, Links } from './links';
import type { Messenger } from './messenger';

/** Once a second, the stalest of a few nodes is pinged early. That is what spreads news in a quiet cluster. */
const TICKS_PER_EARLY_PING = 1000 / TICK_MS;
const EARLY_PING_CHOICES = 5;
/** The wait between attempts to connect is this share of the time that the node has not answered for. */
const REDIAL_SHARE = 0.25;
const MAX_REDIAL_MS = 1000;

export class Heartbeats {
  private readonly dialledAt = new WeakMap<ClusterNode, number>();
  private ticks = 0;

  constructor(
    private readonly context: Context,
    private readonly links: Links,
    private readonly messenger: Messenger,
  ) {}

  tick(): void {
    const { topology, config, medium } = this.context;
    const [now, patienceMs] = [medium.now(), config.get('cluster-node-timeout') / 2];
    const intervalMs = config.get('cluster-ping-interval') || patienceMs;
    for (const node of topology.nodes.values()) {
      if (node === topology.myself) continue;
      const link = this.links.outbound.get(node);
      if (!link) this.dial(node, now);
      else if (node.pingSentAt === 0 && now - node.pongAt > intervalMs) this.messenger.ping(link);
      else if (node.pingSentAt > 0 && now - link.pingedAt > patienceMs)
        this.retry(link, node, now - patienceMs);
    }
    if (++this.ticks % TICKS_PER_EARLY_PING === 0) this.pingEarly();
  }

  /** Only a ping makes Redis take a node's new address. */
  pingAll(): void {
    for (const link of this.links.outbound.values()) this.messenger.ping(link);
  }

  private dial(node: ClusterNode, now: number): void {
    // Also without an address, so that such a node is found to have failed.
    node.pingSentAt ||= now;
    const dialledAt = this.dialledAt.get(node) ?? 0;
    const waitMs = Math.min((now - node.pingSentAt) * REDIAL_SHARE, MAX_REDIAL_MS);
    if (node.has(NodeFlag.NoAddress) || (now - dialledAt < waitMs && node.heardAt <= dialledAt)) return;
    this.dialledAt.set(node, now);
    this.messenger.ping(this.links.dial(node));
  }

  /** The connection may be at fault. But if the node is heard from, the ping may only be queued behind messages. */
  private retry(link: Link, node: ClusterNode, silentSince: number): void {
    const isGivenTime = link.createdAt > silentSince - MAX_REDIAL_MS;
    if (isGivenTime || (link.heardAt > 0 && node.heardAt > silentSince)) this.messenger.ping(link);
    else this.links.close(link);
  }

  private pingEarly(): void {
    const idle = [...this.links.outbound].filter(([node]) => node.pingSentAt === 0);
    if (idle.length === 0) return;
    const choices = Array.from(
      { length: EARLY_PING_CHOICES },
      () => idle[this.context.random.below(idle.length)],
    );
    const [, link] = choices.reduce((stalest, it) => (it[0].pongAt < stalest[0].pongAt ? it : stalest));
    this.messenger.ping(link);
  }
}
