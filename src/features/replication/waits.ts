import type { Client } from '../../engine/client';
import type { History } from './history';
import type { Host } from './host';
import { GET_ACK } from './protocol';
import type { Replicas } from './replicas';

interface Stream {
  readonly history: History;
  readonly replicas: Replicas;
  readonly isStreamStill: boolean;
}

/** The clients in WAIT, and the replicas' part in WAITAOF. */
export class ReplicaWaits {
  private readonly checks = new Set<() => void>();
  /** The end of the last request for reports. */
  private askedOffset = -1;

  constructor(
    private readonly engine: Host,
    private readonly replication: Stream,
  ) {
    replication.replicas.changed.add(() => {
      for (const check of this.checks) check();
    });
  }

  /** Replies now, or parks the client until enough replicas have the writes or the time is `until`. */
  wait(client: Client, wanted: number, until: number): void {
    const { blocking } = this.engine;
    const count = this.counter(client, 'ackedOffset');
    const answer = (): void => client.reply.integer(count());
    if (count() >= wanted || !client.mayBlock) return answer();
    const check = (): void => {
      if (count() >= wanted) blocking.answer(wait);
    };
    const wait = blocking.park(client, { until, onTimeout: answer, onEnd: () => this.checks.delete(check) });
    this.checks.add(check);
    this.requestReports();
  }

  requestReports(): void {
    const { history, replicas, isStreamStill } = this.replication;
    if (history.offset === this.askedOffset || replicas.all.length === 0 || isStreamStill) return;
    replicas.signal(GET_ACK);
    this.askedOffset = history.offset;
  }

  /** Returns a count of the replicas that have got this far with all that the client has written up to now. */
  counter(client: Client, progress: 'ackedOffset' | 'syncedOffset'): () => number {
    const { replicas } = this.replication;
    const offset = replicas.offsetFor(client);
    return () => replicas.count((replica) => replica.reports && replica[progress] >= offset);
  }
}
