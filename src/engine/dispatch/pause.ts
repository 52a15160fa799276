import { Hook } from '../../base/hook';
import type { Clock, Timer } from '../../base/time/clock';
import { ExpiryHold } from '../../store/expiry/expiry';
import type { ExpiryCycle } from '../../store/expiry/expiry-cycle';
import type { Keyspace } from '../../store/keyspace';
import { Flag } from '../command';
import type { Dispatcher } from './dispatcher';
import { type Guard, Stage } from './guards';

export type PauseScope = 'write' | 'all';
interface ActivePause {
  readonly scope: PauseScope;
  readonly until: number;
  readonly timer: Timer | undefined;
}

const CHANGES_STREAM = Flag.Write | Flag.MayReplicate;

interface Host {
  readonly clock: Clock;
  readonly keyspace: Keyspace;
  readonly dispatcher: Dispatcher;
  readonly expiryCycle: ExpiryCycle;
  turn(work: () => void): void;
  resumePostponed(): void;
}

/**
 * Keeps the data and the stream of writes still: commands wait, and what is due is hidden but not removed. Each
 * reason's pause begins and ends by itself.
 */
export class Pause {
  /** A pause has begun or ended. */
  readonly changed: Hook = new Hook();
  private readonly pauses = new Map<string, ActivePause>();
  private pausesAll = false;

  constructor(private readonly engine: Host) {}

  get isActive(): boolean {
    return this.pauses.size > 0;
  }

  get reasons(): string[] {
    return [...this.pauses.keys()];
  }

  /** Pauses until the clock time. A pause that the reason already has gets neither shorter nor narrower. */
  begin(reason: string, scope: PauseScope, until: number = Infinity): void {
    const { engine } = this;
    const earlier = this.pauses.get(reason);
    earlier?.timer?.cancel();
    const end = Math.max(until, earlier?.until ?? until);
    const expire = (): void => engine.turn(() => this.end(reason));
    this.pauses.set(reason, {
      scope: earlier?.scope === 'all' ? 'all' : scope,
      until: end,
      timer: end === Infinity ? undefined : engine.clock.at(end + engine.clock.graceMs, expire),
    });
    this.apply();
  }

  end(reason: string): void {
    this.pauses.get(reason)?.timer?.cancel();
    if (!this.pauses.delete(reason)) return;
    this.apply();
    this.engine.resumePostponed();
    this.engine.expiryCycle.aim();
  }

  stop(): void {
    for (const { timer } of this.pauses.values()) timer?.cancel();
  }

  private apply(): void {
    const isPaused = this.isActive;
    this.pausesAll = [...this.pauses.values()].some(({ scope }) => scope === 'all');
    this.engine.dispatcher.guards.toggle(Stage.Pause, this.guard, isPaused);
    this.engine.keyspace.expiry.hold(ExpiryHold.Paused, isPaused);
    this.changed.emit();
  }

  private readonly guard: Guard = (client, command, args) => {
    // Replicas go on acknowledging, which is what a failover waits for.
    if (!client.link || client.kind === 'replica') return;
    if (this.pausesAll || command.flagsFor(client, args) & CHANGES_STREAM) return 'postpone';
  };
}
