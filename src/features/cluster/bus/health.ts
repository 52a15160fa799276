// Whether the cluster is up, as far as this node can tell.
//
// A primary that has been away may have been replaced. So after a start, or a spell among the minority, it takes no
// writes until it has heard from most voters and they have had time to tell it.

import { SLOT_COUNT } from '../slots';
import { NodeFlag } from '../topology/node';
import { type Context, majorityOf } from './context';

/** Cut short once every node has been heard from. */
const START_DELAY_MS = 2000;
/** The delay after a partition is the node timeout, within these bounds. */
const LEAST_REJOIN_MS = 500;
const MOST_REJOIN_MS = 5000;

export class Health {
  private startedAt = 0;
  private writableAt = 0;

  constructor(private readonly context: Context) {}

  /** For when the bus opens, which may be long after nodes.conf was read. */
  start(): void {
    if (this.context.topology.nodes.size > 1) this.startedAt = this.context.medium.now();
  }

  review(): void {
    const { topology, config, medium, log } = this.context;
    const { voters, myself } = topology;
    const [now, majority] = [medium.now(), majorityOf(voters.length)];
    const reachable = voters.filter((it) => !it.has(NodeFlag.Unreachable));
    const heard = reachable.filter((it) => it === myself || it.heardAt > 0);
    const servedSlots = voters.reduce((sum, it) => sum + (it.has(NodeFlag.Failed) ? 0 : it.slotCount), 0);

    if (voters.length > 1 && heard.length < majority) {
      const delayMs = reachable.length < majority ? this.rejoinMs : LEAST_REJOIN_MS;
      this.writableAt = Math.max(this.writableAt, now + delayMs);
    }
    const isUp =
      heard.length >= majority &&
      (servedSlots === SLOT_COUNT || !config.get('cluster-require-full-coverage')) &&
      (topology.isUp || myself.isReplica || this.mayTakeWrites(now));
    if (isUp === topology.isUp) return;
    topology.isUp = isUp;
    log[isUp ? 'info' : 'warn'](`Cluster state changed: ${isUp ? 'ok' : 'fail'}`);
  }

  private mayTakeWrites(now: number): boolean {
    const { nodes, myself } = this.context.topology;
    if (now < this.writableAt) return false;
    if (this.startedAt === 0 || now - this.startedAt >= START_DELAY_MS) return true;
    return [...nodes.values()].every((node) => node === myself || node.heardAt > 0);
  }

  private get rejoinMs(): number {
    const timeoutMs = this.context.config.get('cluster-node-timeout');
    return Math.min(Math.max(timeoutMs, LEAST_REJOIN_MS), MOST_REJOIN_MS);
  }
}
