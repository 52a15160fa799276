export interface ReplicationOffer {
  readonly isReplica: boolean;
  /** The addresses of the replicas that are not known to have every write. */
  laggingReplicas(): string[];
  /** Asks the replicas how far they are, where this server may. */
  requestReports(): void;
}
