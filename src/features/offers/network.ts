import type { Socket } from 'node:net';
import type { Client } from '../../engine/client';

export interface Address {
  readonly host: string;
  readonly port: number;
}

export interface Peer {
  readonly address: string;
  readonly localAddress: string;
  readonly isLocal: boolean;
  readonly isSecure?: boolean;
}

/** Sockets, in both directions. */
export interface NetworkOffer {
  /** The settings that move the listening sockets, and what Redis says when it cannot. */
  readonly rebindingFailures: ReadonlyMap<string, string>;
  /** Whether `rebind` is under way. */
  readonly isRebinding: boolean;
  /** The unsent bytes at which a replica is dropped. */
  readonly replicaLimitBytes: number;
  /** The port that plain or TLS connections come to. */
  portFor(isSecure: boolean): number;
  /** Follows a change to those settings. If that fails, calls `undo`, follows that, and rejects. */
  rebind(undo: () => void): Promise<void>;
  /** Drops the client if it has more unsent than its class may, and tells whether it did. */
  enforceOutput(client: Client, bufferedBytes: number): boolean;
  connect(address: Address): Socket;
  /** As a server of the same deployment: from `bind-source-addr`, and with its certificate if `isSecure`. */
  connectAsPeer(address: Address, isSecure: boolean): Socket;
  /**
   * Opens a port for such servers on the addresses of `bind`, which it follows from then on. With TLS, each must show a
   * certificate. Resolves to the port, which is a free one for 0, or rejects with a `StartupError`.
   */
  listenForPeers(port: number, isSecure: boolean, accept: (socket: Socket) => void): Promise<number>;
  peerOf(socket: Socket): Peer;
  /** Resolves once the event loop has looked for bytes that were written on loopback before the call. */
  nextPoll(): Promise<void>;
}
