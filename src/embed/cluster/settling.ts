// Runs an embedded cluster until nothing more is going to happen in it.
//
// The bus's time races, but never past a replica that is still catching up: that takes real time, and a real cluster
// would have had plenty.

import { sleep } from '../../base/time/real-time';
import { TICK_MS } from '../../features/cluster/bus/context';
import { type ClusterNode, NodeFlag } from '../../features/cluster/topology/node';
import type { Fabric } from './fabric';
import type { Instance } from './node';

/** The longest that the protocol waits with nothing to show: so many node timeouts, and the delays around them. */
const WAIT_TIMEOUTS = 2;
const ELECTION_WAIT_TIMEOUTS = 4;
const DELAYS_MS = 10_000;
/** A cluster that still changes after so many such waits is taken never to rest. */
const MAX_WAITS = 20;
const CATCH_UP_LIMIT_MS = 30_000;
/** After these, a replica is waited for without spinning. */
const EAGER_POLLS = 200;
const TROUBLES = NodeFlag.Unreachable | NodeFlag.Handshake | NodeFlag.NoAddress;

/** All that a client could learn of the cluster from one node. */
function beliefsOf({ life: { control } }: Instance): string {
  const { topology, side } = control;
  const describe = (node: ClusterNode): string => {
    const isServing = node.isReplica && (node === topology.myself ? side.offset : node.replicationOffset) > 0;
    const role = node.primary?.id ?? `${node.configEpoch} ${topology.rangesOf(node)}`;
    return `${node.id} ${node.ip}:${node.tcpPort} ${node.hostname} ${node.flags & TROUBLES} ${role} ${isServing}`;
  };
  return `${topology.isUp} ${[...topology.nodes.values()].map(describe).sort()}`;
}

export class Settling {
  constructor(private readonly fabric: Fabric) {}

  async settle(): Promise<void> {
    const { fabric } = this;
    let { restMs } = this;
    let [caughtUpAt, beliefs, changedAtMs] = ['', '', 0];
    fabric.advance(0);
    for (let passedMs = 0; passedMs - changedAtMs < restMs; passedMs += TICK_MS) {
      if (passedMs > MAX_WAITS * restMs) throw new Error('The cluster does not come to rest');
      if (caughtUpAt !== this.versions) {
        caughtUpAt = this.versions;
        await this.catchUp();
        // Not every change counts: a replica that cannot win goes on standing for ever.
        const before = beliefs;
        beliefs = this.alive.map(beliefsOf).join();
        if (beliefs !== before) changedAtMs = passedMs;
        restMs = this.restMs;
      }
      if (caughtUpAt === this.versions && this.isWhole) return;
      fabric.advance(TICK_MS);
    }
  }

  /** Resolves once each replica that can reach its primary has all that the primary had at the call. */
  async catchUp(): Promise<void> {
    const pairs = this.alive.flatMap((replica) => {
      const primary = this.sourceOf(replica);
      return primary ? [[replica, primary]] : [];
    });
    await Promise.all(pairs.map(([replica, primary]) => this.catchUpWith(replica, primary)));
  }

  private get alive(): Instance[] {
    return this.fabric.instances.filter(({ isAlive }) => isAlive);
  }

  private get restMs(): number {
    const waits = this.alive.map(({ life: { control } }) => {
      const timeouts = control.bus.election.isCampaigning ? ELECTION_WAIT_TIMEOUTS : WAIT_TIMEOUTS;
      return timeouts * control.config.get('cluster-node-timeout');
    });
    return Math.max(0, ...waits) + DELAYS_MS;
  }

  private get versions(): string {
    return this.alive.map(({ life }) => life.control.topology.version).join();
  }

  /** With no fault, there is nothing to wait for once all are up and agree. */
  private get isWhole(): boolean {
    const { instances, hasCuts } = this.fabric;
    const isCalm = ({ isAlive, life: { control } }: Instance): boolean =>
      isAlive && control.topology.isUp && !control.side.isPaused && !control.bus.manualFailover.isAttempting;
    if (hasCuts || !instances.every(isCalm)) return false;
    const first = beliefsOf(instances[0]);
    return instances.every((instance) => beliefsOf(instance) === first);
  }

  /** The primary that a replica follows, if it can. */
  private sourceOf(replica: Instance): Instance | undefined {
    const { primary } = replica.myself;
    const source = this.alive.find(({ myself }) => myself.id === primary?.id && myself.isPrimary);
    const isKnown = source && replica.isAlive && primary?.tcpPort === source.life.server.port;
    const isOpen = source && source.life.core.network.listeners.addresses.length > 0;
    return isKnown && isOpen && !this.fabric.isCut(replica, source) ? source : undefined;
  }

  private async catchUpWith(replica: Instance, primary: Instance): Promise<void> {
    const { core, control } = replica.life;
    const stream = primary.life.control.offers.replication;
    const givesUpAt = core.engine.clock.elapsedMs() + CATCH_UP_LIMIT_MS;
    // Clients are not told of a replica whose offset is 0.
    const wanted = Math.max(stream.offset, 1);
    control.offers.replication.reconnectNow();
    for (let polls = 0; this.sourceOf(replica) === primary; polls++) {
      if (control.side.isFollowing && control.side.offset >= wanted) return;
      if (control.side.isFollowing && stream.offset === 0) stream.requestReports();
      if (core.engine.clock.elapsedMs() > givesUpAt)
        throw new Error(`The replica on port ${replica.life.server.port} does not catch up with its primary`);
      await (polls < EAGER_POLLS ? core.network.nextPoll() : sleep(1));
    }
  }
}
