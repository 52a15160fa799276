// All that the protocol takes from outside. It reads no clock, socket or file of its own, so a simulation can run it.

import type { Log } from '../../../base/log';
import type { Random } from '../../../base/random';
import type { Config } from '../../../engine/settings/config';
import type { ValuesOf } from '../../../engine/settings/setting';
import type { settings } from '../settings';
import type { Topology } from '../topology/topology';

export const TICK_MS = 100;

/** One end of a connection. It never calls its receiver from inside one of its own methods. */
export interface Wire {
  readonly localIp: string;
  readonly remoteIp: string;
  readonly unsentBytes: number;
  /** Also before the connection is made. The bytes must not change afterwards. */
  send(packet: Buffer): void;
  close(): void;
}

export interface Receiver {
  received(chunk: Buffer): void;
  /** Also if the connection could not be made. */
  closed(): void;
}

/** A node, as its medium sees it. */
export interface Station {
  accept(wire: Wire): Receiver;
  /** Every `TICK_MS`. */
  tick(): void;
}

/** What the nodes talk through, with the time that passes there. That is never the data's clock, which tests move. */
export interface Medium {
  /** Unix time in whole milliseconds, which never goes back. */
  now(): number;
  /** Resolves to the port that other nodes connect to. */
  open(station: Station): Promise<number>;
  connect(ip: string, port: number, receiver: Receiver): Wire;
  close(): void;
}

/** Where nodes.conf is kept. */
export interface NodesStore {
  /** For messages. */
  readonly path: string;
  /** Empty if nothing has been written. */
  read(): string;
  /** Returns once a power cut would not lose it, or throws. */
  write(text: string): void;
  close(): void;
}

/** The server that the node is. */
export interface DataSide {
  /** In the stream of writes. A replica that has none of its shard's data is at 0. */
  readonly offset: number;
  /** Whether a replica's link to its primary is up. */
  readonly isFollowing: boolean;
  /** How much longer than usual a replica's primary has been silent. Infinity if it has none of its shard's data. */
  readonly overdueMs: number;
  /** Whether `pauseWrites` has taken effect. */
  readonly isPaused: boolean;
  /** The port for plain or TLS clients. */
  portFor(isSecure: boolean): number;
  pauseWrites(isOn: boolean): void;
  /** Hands another node's message to the subscribers here. */
  deliver(channel: Buffer, message: Buffer, isSharded: boolean): void;
  /** Runs what may touch data: now, or once a busy script has ended. The bus answers meanwhile. */
  inTurn(work: () => void): void;
}

export interface Context {
  readonly topology: Topology;
  readonly config: Pick<Config<ValuesOf<typeof settings>>, 'get'>;
  readonly random: Random;
  readonly log: Log;
  readonly medium: Medium;
  /** A node without one is a new node at each start. */
  readonly store: NodesStore | undefined;
  readonly data: DataSide;
}

export function majorityOf(count: number): number {
  return (count >> 1) + 1;
}
