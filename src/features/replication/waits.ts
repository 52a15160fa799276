import type { Client } from '../../engine/client';
import type { Engine } from '../../engine/engine';
import { DurabilityWaits, type ReplicaLogs } from './durability-waits';
import { GET_ACK } from './protocol';
import type { Replication } from './replication';

/**
 * The clients in WAIT, and the replicas' part in WAITAOF. Both wait for all writes so far, whoever made them:
 * that is never less than Redis promises, and spares every command the upkeep of an offset for its client.
 */
export class ReplicaWaits implements ReplicaLogs {
  private readonly checks = new Set<() => void>();
  /** The end of the last request for reports. */
  private askedOffset = -1;

  constructor(
    private readonly engine: Engine,
    private readonly replication: Replication,
  ) {
    replication.replicas.changed.add(() => {
      for (const check of this.checks) check();
      engine.service(DurabilityWaits).review();
    });
  }

  get isReplica(): boolean {
    return this.replication.isReplica;
  }

  /** Replies now, or parks the client until enough replicas have the writes or the time is `until`. */
  wait(client: Client, wanted: number, until: number): void {
    const { blocking } = this.engine;
    const count = this.counter('ackedOffset');
    const answer = (): void => client.reply.integer(count());
    if (count() >= wanted || !client.mayBlock) return answer();
    const check = (): void => {
      if (count() >= wanted) blocking.answer(wait);
    };
    const wait = blocking.park(client, { until, onTimeout: answer, onEnd: () => this.checks.delete(check) });
    this.checks.add(check);
    this.requestReports();
  }

  follow(): () => number {
    return this.counter('syncedOffset');
  }

  requestReports(): void {
    const { history, replicas, failover } = this.replication;
    // A failover needs the stream to stand still.
    if (history.offset === this.askedOffset || replicas.all.length === 0 || failover.isUnderWay) return;
    replicas.signal(GET_ACK);
    this.askedOffset = history.offset;
  }

  private counter(progress: 'ackedOffset' | 'syncedOffset'): () => number {
    const { replicas } = this.replication;
    const { writtenOffset } = replicas;
    return () => replicas.count((replica) => replica.reports && replica[progress] >= writtenOffset);
  }
}
