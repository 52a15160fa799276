import { isIP } from 'node:net';
import { StartupError } from '../../../base/errors';
import { SettingError } from '../../../engine/settings/setting';
import { ExpiryHold } from '../../../store/expiry/expiry';
import { Bus } from '../bus/bus';
import type { Medium, NodesStore } from '../bus/context';
import type { Member } from '../member';
import { NOT_AN_IP } from '../settings';
import { SLOT_COUNT } from '../slots';
import { Save, type Topology } from '../topology/topology';
import type { Host, Offers } from './host';
import { ServerSide } from './server-side';
import { NO_MEDIUM, SocketMedium } from './sockets';

const DESCRIBING_SETTING = /^(port|cluster-announce-.*|cluster-replica-no-failover)$/;

/** Runs the bus for a server: from nodes.conf before the data is loaded, to the links once it is. */
export class Control {
  readonly topology: Topology;
  readonly config: Member['config'];
  readonly side: ServerSide;
  bus: Bus;

  constructor(
    readonly engine: Host,
    readonly offers: Offers,
    readonly member: Member,
  ) {
    const { topology, config, isSingleNode } = member;
    const hasFile = !isSingleNode && config.get('dir') !== '';
    this.topology = topology;
    this.config = config;
    this.side = new ServerSide(engine, offers, topology);
    this.bus = this.createBus(
      isSingleNode ? NO_MEDIUM : new SocketMedium(engine, config, offers.network),
      hasFile ? offers.persistence.ownFile(config.locate(config.get('cluster-config-file'))) : undefined,
    );
    topology.hooks.claimed.add(() => this.bus.settle());
    offers.persistence.starting.add(() => this.load());
  }

  /** Has the node use another medium and store than sockets and a file. Only before the server starts. */
  rehouse(medium: Medium, store: NodesStore): void {
    this.bus = this.createBus(medium, store);
  }

  async start(): Promise<void> {
    const { engine, config, topology, bus, side } = this;
    if (!this.member.isSingleNode) {
      this.watchAnnouncedIp();
      engine.turn(() => this.reconcileWithKeys());
      this.offers.pubsub.published.add((channel, message, isSharded) =>
        bus.publish(channel.view(), message.view(), isSharded),
      );
    }
    engine.turn(() => side.start());
    await bus.open();
    config.committed.add((name) => {
      if (DESCRIBING_SETTING.test(name)) bus.describeMyself();
      else if (name !== 'cluster-require-full-coverage') return;
      side.inTurn(() => this.apply());
    });
    engine.log.info(`This is cluster node ${topology.myself.id}`);
  }

  /** Ends a command that has changed the topology. */
  apply(): void {
    this.topology.touch(Save.Never);
    this.bus.settle();
    this.topology.commit();
  }

  countKeys(slot: number): number {
    return this.offers.routing?.countKeys(slot) ?? 0;
  }

  private createBus(medium: Medium, store: NodesStore | undefined): Bus {
    const { topology, config, engine, side } = this;
    return new Bus({ topology, config, random: engine.random, log: engine.log, medium, store, data: side });
  }

  private load(): void {
    const { engine, topology } = this;
    if (!this.member.isSingleNode) this.bus.keeper.load();
    else topology.place(0, SLOT_COUNT - 1, topology.myself);
    // A replica keeps what came due while it was down.
    engine.keyspace.expiry.hold(ExpiryHold.Replica, topology.myself.isReplica);
    topology.commit();
  }

  /** As in Redis, a primary takes the slots that it has keys of and nobody has, and deletes the keys of others'. */
  private reconcileWithKeys(): void {
    const { topology, engine } = this;
    const { myself, owners, importingFrom } = topology;
    if (myself.isReplica || engine.keyspace.database(0).table.size === 0) return;
    const slotsBefore = myself.slotCount;
    for (let slot = 0; slot < SLOT_COUNT; slot++) {
      if (!owners[slot] && !importingFrom.has(slot) && this.countKeys(slot) > 0)
        topology.assign(slot, myself);
    }
    const taken = myself.slotCount - slotsBefore;
    if (taken > 0) engine.log.info(`Taking ${taken} slots that no node has, since their keys are here`);
    topology.commit();
    this.offers.routing?.trimStrays();
  }

  private watchAnnouncedIp(): void {
    try {
      this.config.watch('cluster-announce-ip', (ip) => {
        if (ip !== '' && !isIP(ip)) throw new SettingError(NOT_AN_IP);
      });
    } catch {
      throw new StartupError(`cluster-announce-ip: ${NOT_AN_IP}; a name goes in cluster-announce-hostname`);
    }
  }
}
