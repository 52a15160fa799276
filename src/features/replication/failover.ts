// FAILOVER: pause writes, wait until a replica has them all, become its replica, and tell it to take over.
// The pause lasts until it has answered, so at no moment do both take writes.

import type { Timer } from '../../base/time/clock';
import type { Address } from '../offers/network';
import type { History } from './history';
import type { Host } from './host';
import type { Replica } from './replica';
import type { Replicas } from './replicas';
import type { ReplicaWaits } from './waits';

export interface FailoverPlan {
  /** Without one, the first replica to catch up. */
  readonly target: Address | undefined;
  /** The clock time at which to give up or, with `isForced`, to go ahead whatever the target lacks. */
  readonly until: number;
  readonly isForced: boolean;
}

export function isAt(replica: Replica, { host, port }: Address): boolean {
  return replica.host.toLowerCase() === host.toLowerCase() && replica.port === port;
}

interface Roles {
  readonly history: History;
  readonly replicas: Replicas;
  readonly waits: ReplicaWaits;
  follow(address: Address, onHandOver: (isAccepted: boolean) => void): void;
  promote(): void;
}

export class Failover {
  /** Redis's names, as INFO shows them. */
  state: 'no-failover' | 'waiting-for-sync' | 'failover-in-progress' = 'no-failover';
  private target: Address | undefined = undefined;
  private timer: Timer | undefined = undefined;

  constructor(
    private readonly engine: Host,
    private readonly replication: Roles,
  ) {}

  get isUnderWay(): boolean {
    return this.state !== 'no-failover';
  }

  begin({ target, until, isForced }: FailoverPlan): void {
    const { engine, replication } = this;
    replication.waits.requestReports();
    this.state = 'waiting-for-sync';
    this.target = target;
    engine.pause.begin('failover', 'write');
    replication.replicas.changed.toggle(this.review, true);
    this.review();
    if (until === Infinity) return;
    this.timer = engine.clock.at(until, () =>
      engine.turn(() => {
        if (this.state !== 'waiting-for-sync') return;
        if (!isForced || !target) return this.abort('no replica caught up in time');
        engine.log.warn(`FAILOVER to ${target.host}:${target.port} time out exceeded, failing over.`);
        this.handOver(target);
      }),
    );
  }

  abort(reason: string): void {
    this.engine.log.warn(`The failover is called off: ${reason}`);
    this.replication.promote();
    this.end();
  }

  stop(): void {
    this.timer?.cancel();
    this.replication.replicas.changed.toggle(this.review, false);
  }

  /** After the running command, whose transaction may still have writes to add. */
  private readonly review = (): void => queueMicrotask(() => this.engine.turn(() => this.handOverIfReady()));

  private handOverIfReady(): void {
    const { history, replicas } = this.replication;
    const { target } = this;
    if (this.state !== 'waiting-for-sync') return;
    const heir = replicas.all.find(
      (it) =>
        it.isFollowing && it.ackedOffset === history.offset && (target ? isAt(it, target) : it.port > 0),
    );
    if (heir) this.handOver({ host: heir.host, port: heir.port });
  }

  private handOver(address: Address): void {
    this.stop();
    this.state = 'failover-in-progress';
    this.replication.follow(address, (isAccepted) =>
      isAccepted ? this.end() : this.abort('Failover target rejected psync request'),
    );
  }

  private end(): void {
    this.stop();
    this.state = 'no-failover';
    this.engine.pause.end('failover');
  }
}
