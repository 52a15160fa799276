import { ReplyError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import type { LogProgress } from '../offers/persistence';
import type { Host } from './host';
import type { ReplicaWaits } from './waits';

const LOG_IS_OFF = new ReplyError(
  'ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.',
);
/** The clients in WAITAOF. */
export class DurabilityWaits {
  private readonly checks = new Set<() => void>();
  private timer: Timer | undefined;

  constructor(
    private readonly engine: Host,
    private readonly log: LogProgress,
    private readonly replicas: ReplicaWaits,
  ) {
    log.advanced.add(this.review);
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
    const position = log.positionFor(client);
    const countReplicas = replicas.counter(client, 'syncedOffset');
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
