import type { Socket } from 'node:net';
import type { Medium, NodesStore } from '../../features/cluster/bus/context';
import type { Control } from '../../features/cluster/control/control';
import type { ClusterNode } from '../../features/cluster/topology/node';
import type { Server } from '../../server';
import type { MayflyServer } from '../api';
import { type Assembly, start } from '../embedded-server';
import type { MayflyNode } from './api';
import type { Seat } from './layout';

/** One life of a node. */
export interface Life {
  readonly core: Server;
  readonly control: Control;
  readonly server: MayflyServer;
}

/** The cluster's side of a node: what lasts through its restarts. */
export class Instance {
  life: Life = undefined as never;
  isAlive = false;
  /** Its connections to other nodes' client ports, with the port of each. */
  readonly sockets = new Map<Socket, number>();
  readonly busPort: number;
  private readonly store: NodesStore;

  constructor({ busPort, nodesFile }: Seat) {
    let text = nodesFile;
    const write = (written: string): void => {
      text = written;
    };
    this.busPort = busPort;
    this.store = { path: 'nodes.conf', read: () => text, write, close() {} };
  }

  get myself(): ClusterNode {
    return this.life.control.topology.myself;
  }

  async start(assembly: Assembly, medium: Medium): Promise<void> {
    const { core } = assembly;
    const control = core.clusterControl as Control;
    control.rehouse(medium, this.store);
    this.life = { core, control, server: await start(assembly) };
    this.isAlive = true;
    // Also by SHUTDOWN, or by the server's own `close`.
    core.engine.hooks.shutdown.add(() => {
      this.isAlive = false;
    });
  }

  async stop(): Promise<void> {
    const core = this.life?.core;
    core?.persistence.end({ save: false });
    await core?.close();
  }
}

/** What a node's public side needs of its cluster. */
export interface Directory {
  /** The node as the cluster sees it. */
  viewOf(instance: Instance): ClusterNode;
  nodeFor(viewed: ClusterNode | undefined): MayflyNode | undefined;
}

export class EmbeddedNode implements MayflyNode {
  readonly host: string;
  readonly port: number;
  readonly url: string;
  readonly #instance: Instance;
  readonly #directory: Directory;

  constructor(instance: Instance, directory: Directory) {
    const { host, port, url } = instance.life.server;
    this.#instance = instance;
    this.#directory = directory;
    this.host = host;
    this.port = port;
    this.url = url;
  }

  get id(): string {
    return this.#instance.myself.id;
  }

  get server(): MayflyServer {
    return this.#instance.life.server;
  }

  get isAlive(): boolean {
    return this.#instance.isAlive;
  }

  get role(): 'primary' | 'replica' {
    return this.#view.isReplica ? 'replica' : 'primary';
  }

  get primary(): MayflyNode | undefined {
    return this.#directory.nodeFor(this.#view.primary);
  }

  get replicas(): MayflyNode[] {
    return this.#view.replicas.flatMap((replica) => this.#directory.nodeFor(replica) ?? []);
  }

  get slots(): [first: number, last: number][] {
    return this.#view.slots.ranges();
  }

  get #view(): ClusterNode {
    return this.#directory.viewOf(this.#instance);
  }
}
