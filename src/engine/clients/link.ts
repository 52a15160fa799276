/** The way to a client's peer. The platform provides it. */
export interface Link {
  /** "host:port" of the peer, and of this end. */
  readonly address: string;
  readonly localAddress: string;
  /** Whether the peer is on this machine. */
  readonly isLocal: boolean;
  /** Whether it is TLS. */
  readonly isSecure?: boolean;
  /** Bytes received but not yet run. */
  readonly inputBytes: number;
  /** Bytes sent that the peer has not taken yet, besides those still in `reply`. */
  readonly outputBytes: number;
  /** Sends what is in the client's `reply`. */
  flush(): void;
  /** Sends bytes without copying them, ahead of `reply`. Calls back once they are taken, or the link has ended. */
  send(chunks: readonly Buffer[], onSent: () => void): void;
  /** Goes on with the input that is waiting. */
  resume(): void;
  /** Drops the connection now. */
  destroy(): void;
}
