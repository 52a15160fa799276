import { Slice } from '../../base/bytes/slice';
import { Random } from '../../base/random';
import type { Clock } from '../../base/time/clock';
import { Party } from '../../features/clock/party';
import { SLOT_COUNT, slotOf } from '../../features/cluster/slots';
import type { ClusterNode } from '../../features/cluster/topology/node';
import type { Topology } from '../../features/cluster/topology/topology';
import { reachableHost } from '../../platform/network/peer';
import type { ServerClock } from '../api';
import { clockFor } from '../clocks';
import { assemble } from '../embedded-server';
import { configFrom, type ServerOptions } from '../options';
import type { ClusterOptions, MayflyCluster, MayflyNode, SlotMove, SlotOrKey } from './api';
import { Fabric } from './fabric';
import { layOut } from './layout';
import { type Directory, EmbeddedNode, Instance } from './node';
import { planFrom } from './options';
import { Settling } from './settling';
import { SlotTransfer } from './slot-transfer';

export class EmbeddedCluster implements MayflyCluster {
  nodes: readonly MayflyNode[] = [];
  readonly #options: ServerOptions;
  readonly #clock: Clock;
  readonly #random: Random;
  readonly #instances: readonly Instance[];
  readonly #fabric: Fabric;
  readonly #settling: Settling;
  readonly #party = new Party();
  #lastChange: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  private constructor(given: ClusterOptions) {
    const { shards, replicas, options } = planFrom(given);
    const { seed, log: _, ...settings } = options;
    const config = configFrom(settings);
    const ip = reachableHost(config.get('bind').at(0)?.replace(/^-/, '') ?? '');
    if (ip === '') throw new TypeError('bind: the nodes need an address to listen on');
    this.#options = options;
    this.#clock = clockFor(config);
    this.#random = new Random(seed);
    this.#instances = layOut(shards, replicas, ip, this.#random).map((seat) => new Instance(seat));
    this.#fabric = new Fabric(this.#instances, this.#clock, ip);
    this.#settling = new Settling(this.#fabric);
  }

  static async start(options: ClusterOptions): Promise<MayflyCluster> {
    const cluster = new EmbeddedCluster(options);
    try {
      for (const instance of cluster.#instances) await cluster.#launch(instance, 0);
      cluster.nodes = cluster.#instances.map((instance) => new EmbeddedNode(instance, cluster.#directory));
      cluster.#fabric.start();
      await cluster.#settling.settle();
      return cluster;
    } catch (error) {
      await cluster.close();
      throw error;
    }
  }

  get primaries(): MayflyNode[] {
    const topology = this.#view;
    const firstSlotOf = (node: ClusterNode): number => topology.rangesOf(node)[0][0];
    const ordered = topology.voters.sort((a, b) => firstSlotOf(a) - firstSlotOf(b));
    return ordered.flatMap((node) => this.#directory.nodeFor(node) ?? []);
  }

  get seeds(): { host: string; port: number; url: string }[] {
    return this.nodes.map(({ host, port, url }) => ({ host, port, url }));
  }

  get clock(): ServerClock {
    return this.nodes[0].server.clock;
  }

  slotOf(key: string | Uint8Array): number {
    return slotOf(Slice.of(Buffer.from(key)));
  }

  ownerOf(slotOrKey: SlotOrKey): MayflyNode {
    const slot = this.#slotFrom(slotOrKey);
    const owner = this.#directory.nodeFor(this.#view.owners[slot]);
    if (!owner) throw new Error(`No node has slot ${slot}`);
    return owner;
  }

  kill(node: MayflyNode): Promise<void> {
    return this.#change(async () => {
      const instance = this.#living(node);
      instance.life.core.engine.pause.begin('kill', 'write');
      await this.#settling.catchUp().finally(() => instance.stop());
    });
  }

  restart(node: MayflyNode): Promise<void> {
    return this.#change(async () => {
      const instance = this.#instanceFor(node);
      if (instance.isAlive) throw new Error(`The node on port ${node.port} is alive: kill it first`);
      await instance.stop();
      await this.#launch(instance, node.port);
    });
  }

  async failover(node: MayflyNode): Promise<MayflyNode> {
    const heir = await this.#change(async () => {
      this.#instanceFor(node);
      const replica = node.role === 'replica' ? node : node.replicas.find(({ isAlive }) => isAlive);
      if (!replica) throw new Error(`The primary on port ${node.port} has no replica that is alive`);
      await this.#living(replica).life.server.call('CLUSTER', 'FAILOVER');
      return replica;
    });
    if (this.#instanceFor(heir).myself.isPrimary) return heir;
    throw new Error(
      `The replica on port ${heir.port} was not elected: it must reach its primary and most others`,
    );
  }

  cut(node: MayflyNode, other?: MayflyNode): Promise<void> {
    return this.#change(async () => {
      await this.#settling.catchUp();
      this.#setCuts([node], other ? [other] : this.nodes, true);
    });
  }

  heal(node?: MayflyNode, other?: MayflyNode): Promise<void> {
    return this.#change(() => this.#setCuts(node ? [node] : this.nodes, other ? [other] : this.nodes, false));
  }

  async moveSlot(slot: SlotOrKey, to: MayflyNode): Promise<void> {
    await (await this.beginSlotMove(slot, to)).finish();
  }

  beginSlotMove(
    slotOrKey: SlotOrKey,
    to: MayflyNode,
    { keys }: { readonly keys?: readonly (string | Uint8Array)[] } = {},
  ): Promise<SlotMove> {
    return this.#change(async () => {
      const slot = this.#slotFrom(slotOrKey);
      const [source, target] = [this.#living(this.ownerOf(slot)), this.#living(to)];
      if (to.role !== 'primary') throw new Error(`The node on port ${to.port} is no primary`);
      if (source === target) throw new Error(`The node on port ${to.port} has slot ${slot} already`);
      if (this.#fabric.isCut(source, target)) throw new Error('The link between the two nodes is cut');
      if (keys?.some((key) => this.slotOf(key) !== slot))
        throw new Error(`keys: all must be in slot ${slot}`);
      const transfer = new SlotTransfer(slot, source, target, String(this.#options.requirepass ?? ''));
      await transfer.open();
      await (keys ? transfer.moveKeys(keys) : transfer.moveAllKeys());
      return { finish: () => this.#change(() => transfer.moveAllKeys().then(() => transfer.close())) };
    });
  }

  whenSettled(): Promise<void> {
    return this.#change(() => {});
  }

  close(): Promise<void> {
    this.#closing ??= this.#lastChange.then(async () => {
      this.#fabric.stop();
      this.#party.isOver = true;
      await Promise.all(this.#instances.map((instance) => instance.stop()));
    });
    return this.#closing;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** The best informed: a node that is up is among the majority, and one with a later epoch has heard more. */
  get #view(): Topology {
    const rankOf = ({ isAlive, life }: Instance): number =>
      Number(isAlive) + Number(isAlive && life.control.topology.isUp);
    const epochOf = ({ life }: Instance): bigint => life.control.topology.currentEpoch;
    const isBetter = (a: Instance, b: Instance): boolean =>
      (rankOf(a) - rankOf(b) || epochOf(a) - epochOf(b)) > 0;
    return this.#instances.reduce((best, it) => (isBetter(it, best) ? it : best)).life.control.topology;
  }

  readonly #directory: Directory = {
    viewOf: ({ myself }) => this.#view.nodes.get(myself.id) ?? myself,
    nodeFor: (viewed) => this.nodes.find(({ id }) => id === viewed?.id),
  };

  async #launch(instance: Instance, port: number): Promise<void> {
    const seed = this.#options.seed === undefined ? undefined : this.#random.int32();
    const assembly = assemble({ ...this.#options, port, seed }, () => this.#clock);
    const { timeTravel, network } = assembly.core;
    timeTravel.join(this.#party);
    network.dialled.add((socket, to) => this.#fabric.noteSocket(instance, socket, to));
    await instance.start(assembly, this.#fabric.mediumFor(instance));
  }

  /** Changes run one after another, and each ends once the cluster has settled. */
  #change<Result>(act: () => Result | Promise<Result>): Promise<Result> {
    if (this.#closing) return Promise.reject(new Error('The cluster is closed'));
    const change = this.#lastChange.then(async () => {
      const result = await act();
      await this.#settling.settle();
      return result;
    });
    this.#lastChange = change.catch(() => {});
    return change;
  }

  #setCuts(nodes: readonly MayflyNode[], others: readonly MayflyNode[], isCut: boolean): void {
    for (const node of nodes) {
      for (const other of others) {
        if (node !== other) this.#fabric.setCut(this.#instanceFor(node), this.#instanceFor(other), isCut);
      }
    }
  }

  #instanceFor(node: MayflyNode): Instance {
    const instance = this.#instances[this.nodes.indexOf(node)];
    if (!instance) throw new TypeError("Expected one of this cluster's nodes");
    return instance;
  }

  #living(node: MayflyNode): Instance {
    const instance = this.#instanceFor(node);
    if (!instance.isAlive) throw new Error(`The node on port ${node.port} has been killed`);
    return instance;
  }

  #slotFrom(slot: SlotOrKey): number {
    if (typeof slot !== 'number') return this.slotOf(slot);
    if (Number.isInteger(slot) && slot >= 0 && slot < SLOT_COUNT) return slot;
    throw new RangeError(`Expected a slot from 0 to ${SLOT_COUNT - 1}, or a key, not ${slot}`);
  }
}
