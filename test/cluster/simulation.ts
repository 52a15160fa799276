// The bus of many nodes, with no server and no socket. A seed replays a run exactly.

import { SILENT_LOG } from '../../src/base/log';
import { Random } from '../../src/base/random';
import { layOut } from '../../src/embed/cluster/layout';
import { Bus } from '../../src/features/cluster/bus/bus';
import { TICK_MS } from '../../src/features/cluster/bus/context';
import { VirtualNetwork } from '../../src/features/cluster/bus/virtual-network';
import { settings } from '../../src/features/cluster/settings';
import { ClusterNode, NodeFlag, newId } from '../../src/features/cluster/topology/node';
import { Topology } from '../../src/features/cluster/topology/topology';

const IP = '127.0.0.1';
const DEFAULTS = Object.fromEntries(Object.entries(settings).map(([name, it]) => [name, it.default]));

class SimulatedNode {
  /** Undefined while the node is down. */
  bus = undefined;
  /** Nodes reach those on their own side. */
  side = 0;
  isDiskFull = false;
  /** What the protocol sees of a server. A test may change it. */
  data = {
    offset: 1,
    isFollowing: true,
    overdueMs: 0,
    isPaused: false,
    portFor: (isSecure) => (isSecure ? 0 : this.port),
    pauseWrites: (isOn) => Object.assign(this.data, { isPaused: isOn }),
    deliver() {},
    inTurn: (work) => work(),
  };

  constructor(
    readonly simulation,
    readonly port,
    public file,
  ) {}

  get topology() {
    return this.bus.context.topology;
  }

  get myself() {
    return this.topology.myself;
  }

  async start() {
    const { random, network, values, wins } = this.simulation;
    const myself = new ClusterNode(newId(random), newId(random), NodeFlag.Myself | NodeFlag.Primary);
    const topology = new Topology(myself, newId(random));
    const write = (text) => {
      if (this.isDiskFull) throw new Error('the disk is full');
      this.file = text;
    };
    this.data.isPaused = false;
    this.bus = new Bus({
      topology,
      random,
      config: { get: (name) => values[name] },
      log: SILENT_LOG,
      medium: network.mediumAt(this.port, random.below(TICK_MS)),
      store: { path: 'nodes.conf', read: () => this.file, write, close() {} },
      data: this.data,
    });
    this.bus.keeper.load();
    topology.commit();
    topology.hooks.roleChanged.add(() => myself.isPrimary && wins.push(myself.configEpoch));
    await this.bus.open();
  }

  /** As by a power cut: all that it has is its file. */
  kill() {
    this.bus.close();
    this.bus = undefined;
  }

  /** Does what a command would. */
  command(change) {
    change(this.bus, this.topology);
    this.bus.settle();
    this.topology.commit();
  }
}

export class Simulation {
  nodes = [];
  /** The share of packets that are lost, and the longest that the others take. */
  loss = 0;
  maxDelayMs = 1;
  packets = 0;
  bytes = 0;
  /** The epoch of each promotion. */
  wins = [];

  constructor(seed, values = {}) {
    this.random = new Random(seed);
    this.values = { ...DEFAULTS, ...values };
    this.network = new VirtualNetwork(Date.UTC(2030, 0), IP, { delayOf: this.#delayOf });
  }

  static async of(seed, shards, replicas, values = {}) {
    const simulation = new Simulation(seed, values);
    for (const { nodesFile } of layOut(shards, replicas, IP, simulation.random))
      await simulation.add(nodesFile);
    simulation.runUntil(() => simulation.isAgreed);
    return simulation;
  }

  get alive() {
    return this.nodes.filter(({ bus }) => bus);
  }

  /** Whether all live nodes are up, and see each live node as that sees itself. */
  get isAgreed() {
    const { alive } = this;
    const isSeenBy = ({ topology }, { myself }) => {
      const seen = topology.nodes.get(myself.id);
      return (
        seen?.slotCount === myself.slotCount &&
        seen.primary?.id === myself.primary?.id &&
        !seen.has(NodeFlag.Suspected | NodeFlag.Failed) &&
        (myself.isReplica || (seen.configEpoch === myself.configEpoch && seen.slots.equals(myself.slots)))
      );
    };
    return (
      alive.every(({ topology }) => topology.isUp && topology.myPrimary.isPrimary) &&
      alive.every((viewer) => alive.every((node) => isSeenBy(viewer, node)))
    );
  }

  async add(file = '') {
    const node = new SimulatedNode(this, this.nodes.length + 1, file);
    this.nodes.push(node);
    await node.start();
    return node;
  }

  pick(nodes) {
    return nodes[this.random.below(nodes.length)];
  }

  run(durationMs) {
    this.network.advance(durationMs);
  }

  /** Returns how long it took. */
  runUntil(check, limitMs = 30 * this.values['cluster-node-timeout'] + 30_000, stepMs = TICK_MS) {
    for (let passedMs = 0; passedMs <= limitMs; passedMs += stepMs) {
      if (check()) return passedMs;
      this.run(stepMs);
    }
    throw new Error(
      `Not within ${limitMs} ms: ${check}\n${this.alive.map(({ file }) => file).join('\n')}`.slice(0, 20_000),
    );
  }

  #delayOf = (from, to, bytes) => {
    this.packets += Number(bytes > 0);
    this.bytes += bytes;
    const isLost =
      this.nodes[from - 1].side !== this.nodes[to - 1]?.side || this.random.fraction() < this.loss;
    return isLost ? undefined : 1 + this.random.below(this.maxDelayMs);
  };
}
