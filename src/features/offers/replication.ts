import type { Command } from '../../engine/command';
import type { Args } from '../../resp/args';
import type { Audience } from '../../store/rdb/versions';
import type { Address } from './network';

export interface ReplicationOffer {
  readonly isReplica: boolean;
  /** The addresses of the replicas that are not known to have every write. */
  laggingReplicas(): string[];
  /** Asks the replicas how far they are, where this server may. */
  requestReports(): void;
}

/** For what decides the server's role, in place of REPLICAOF. */
export interface RoleOffer extends ReplicationOffer {
  /** How many bytes the stream of writes has had. */
  readonly offset: number;
  /** Whether the link to the primary is up. */
  readonly isFollowing: boolean;
  /** Since the primary was last heard on such a link. Infinity if it never was. */
  readonly silenceMs: number;
  /** How long a primary that works may be silent. */
  readonly pingPeriodMs: number;
  /** Whether replicas connect by TLS. */
  readonly isSecure: boolean;
  /** With an empty host, it is a replica that connects to nothing yet. */
  follow(address: Address): void;
  promote(): void;
  /** Has a replica that has lost its link try again without waiting. */
  reconnectNow(): void;
  /** Keeps pings and requests for reports out of the stream, so that its offset stands still while writes are paused. */
  holdStream(isOn: boolean): void;
}

/** What a server that is not Mayfly can be sent. */
export interface Abilities {
  /** As in "Redis 8.6". */
  readonly name: string;
  readonly audience: Audience;
  /** If it cannot take this write, a phrase that says what could. */
  unmetNeedOf(command: Command, args: Args): string | undefined;
}

/** For what measures the stream of writes, or sends a part of it elsewhere. */
export interface StreamOffer extends Pick<RoleOffer, 'offset' | 'isSecure'> {
  readonly replicaCount: number;
  /** How long the other end of such a stream may be silent. */
  readonly timeoutMs: number;
  /** Those of a Redis. Its modules have their names in MODULE LIST. */
  abilitiesOf(version: string, modules: readonly string[]): Abilities;
}
