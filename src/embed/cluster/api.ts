// The types of `startCluster`. Like those of `startServer`, they refer to no internals.

import type { MayflyServer, ServerClock } from '../api';
import type { ServerOptions } from '../options';

/** The settings that each node needs its own of, or that the cluster sets itself. */
export type OwnSetting =
  | 'listen'
  | 'port'
  | 'tls-port'
  | 'unixsocket'
  | 'dir'
  | 'cluster-enabled'
  | 'cluster-single-node'
  | 'cluster-port'
  | 'cluster-announce-port'
  | 'cluster-announce-bus-port'
  | 'tls-cluster';

/** Every other option is as for `startServer`, and holds for all nodes. */
export interface ClusterOptions extends Omit<ServerOptions, OwnSetting> {
  /** How many primaries share the slots. Failing over by itself takes 3 or more. Default: 3. */
  readonly shards?: number;
  /** For each shard. Default: 0. */
  readonly replicas?: number;
}

/** A slot's number, or a key that is in the slot. */
export type SlotOrKey = number | string | Uint8Array;

/** One node of a cluster. Its role and slots are as the cluster sees them now. */
export interface MayflyNode {
  /** As `CLUSTER MYID` replies. */
  readonly id: string;
  readonly host: string;
  readonly port: number;
  readonly url: string;
  /** For `call`, `faults`, `command` events and the rest. A restart makes a new one. */
  readonly server: MayflyServer;
  readonly isAlive: boolean;
  readonly role: 'primary' | 'replica';
  /** Of a replica. */
  readonly primary: MayflyNode | undefined;
  readonly replicas: MayflyNode[];
  /** Of a primary. */
  readonly slots: [first: number, last: number][];
}

/** A slot that is on its way to another shard. */
export interface SlotMove {
  /** Moves the keys that are left, and gives the slot to its new owner. Clients then get `MOVED`. */
  finish(): Promise<void>;
}

/**
 * A Redis Cluster in this process. Each method that changes it resolves once the nodes agree on what follows and the
 * replicas have caught up. The timeouts on the way take no real time, and do not move {@link clock}.
 */
export interface MayflyCluster extends AsyncDisposable {
  /** The first primaries and then their replicas, in an order that never changes. Killed ones stay. */
  readonly nodes: readonly MayflyNode[];
  /** The nodes that have slots, by their first slot. */
  readonly primaries: MayflyNode[];
  /**
   * Where a client can start.
   *
   * @example new Cluster(cluster.seeds); // ioredis
   * @example createCluster({ rootNodes: cluster.seeds }); // node-redis
   */
  readonly seeds: { host: string; port: number; url: string }[];
  /** The time of all nodes. However far it moves, no node fails. */
  readonly clock: ServerClock;
  /** As `CLUSTER KEYSLOT` replies. */
  slotOf(key: string | Uint8Array): number;
  /** The primary that has a slot. */
  ownerOf(slot: SlotOrKey): MayflyNode;
  /**
   * Ends a node abruptly, once its replicas have its writes. If it is a primary, a replica is elected; with none, or
   * without most primaries, the cluster goes down.
   */
  kill(node: MayflyNode): Promise<void>;
  /** Starts a killed node again, with its ID and port and with no data. If it was replaced, it becomes a replica. */
  restart(node: MayflyNode): Promise<void>;
  /**
   * Has a replica and its primary change places, as `CLUSTER FAILOVER` does. Given a primary, it takes the first of its
   * replicas that is alive. Resolves to the new primary.
   */
  failover(node: MayflyNode): Promise<MayflyNode>;
  /** Cuts the bus and replication between two nodes, or between one and all others. Clients still reach both. */
  cut(node: MayflyNode, other?: MayflyNode): Promise<void>;
  /** Undoes {@link cut}: for two nodes, for one, or for all. */
  heal(node?: MayflyNode, other?: MayflyNode): Promise<void>;
  /** Moves a slot with its keys to another primary. */
  moveSlot(slot: SlotOrKey, to: MayflyNode): Promise<void>;
  /**
   * Moves a slot's keys, but stops before the slot changes hands: clients get `ASK` for all that are not left. With
   * `keys`, only those are moved, and a command on keys of both sides gets `TRYAGAIN`.
   *
   * @example
   * const move = await cluster.beginSlotMove('cart:42', cluster.primaries[1]);
   * await redis.get('cart:42'); // Follows an ASK.
   * await move.finish();
   */
  beginSlotMove(
    slot: SlotOrKey,
    to: MayflyNode,
    options?: { readonly keys?: readonly (string | Uint8Array)[] },
  ): Promise<SlotMove>;
  /** Resolves once the nodes agree, after CLUSTER commands of your own, and the replicas have every write. */
  whenSettled(): Promise<void>;
  /** Ends all nodes. Nothing of the cluster keeps the process alive after it. */
  close(): Promise<void>;
}
