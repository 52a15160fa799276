import { ReplyError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import type { Engine } from '../../engine/engine';
import type { AppendLog } from '../persistence/log/append-log';
import { Persistence } from '../persistence/persistence';

/** What WAITAOF needs of replication, which also calls `DurabilityWaits.review` when a replica reports. */
export interface ReplicaLogs {
  readonly isReplica: boolean;
  /** Returns a count of the replicas that have synced all that the client has written up to now. */
  follow(client: Client): () => number;
  /** A client is going to wait for replicas, so their reports should come soon. */
  requestReports(): void;
}

const LOG_IS_OFF = new ReplyError(
  'ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.',
);
const NO_REPLICAS: ReplicaLogs = { isReplica: false, follow: () => () => 0, requestReports() {} };

/** The clients in WAITAOF. */
export class DurabilityWaits {
  replicas: ReplicaLogs = NO_REPLICAS;
  private readonly log: AppendLog;
  private readonly checks = new Set<() => void>();
  private timer: Timer | undefined;

  constructor(private readonly engine: Engine) {
    this.log = engine.service(Persistence).log;
    this.log.advanced.add(this.review);
  }

  /** Answers the clients whose counts have been reached, in a turn of its own. */
  readonly review = (): void => {
    if (this.checks.size === 0) return;
    this.timer ??= this.engine.clock.soon(() => {
      this.timer = undefined;
      for (const check of this.checks) check();
    });
  };

  /** Replies now, or parks the client until the counts are reached or the time is `until`. */
  wait(client: Client, wantsLocal: boolean, wantedReplicas: number, until: number): void {
    const { log, replicas } = this;
    const { blocking, dispatcher } = this.engine;
    if (wantsLocal && !log.isOn) throw LOG_IS_OFF;
    const { position } = log;
    const countReplicas = replicas.follow(client);
    const isMet = (): boolean =>
      (!wantsLocal || log.isDurable(position)) && countReplicas() >= wantedReplicas;
    const answer = (): void => {
      client.reply.array(2);
      client.reply.flag(log.isDurable(position));
      client.reply.integer(countReplicas());
    };
    if (isMet() || !client.mayBlock) return answer();

    const check = (): void => {
      if (wantsLocal && !log.isOn) blocking.answer(wait, () => dispatcher.replyWithError(client, LOG_IS_OFF));
      else if (isMet()) blocking.answer(wait);
      else if (wantsLocal && !log.isDurable(position)) log.hurry();
    };
    const wait = blocking.park(client, { until, onTimeout: answer, onEnd: () => this.checks.delete(check) });
    this.checks.add(check);
    if (wantedReplicas > 0) replicas.requestReports();
    this.review();
  }
}
