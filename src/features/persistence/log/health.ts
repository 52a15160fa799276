import { Stage } from '../../../engine/dispatch/guards';
import { reasonOf, replyErrorOf } from '../../../engine/shared/failures';
import { refusingWrites } from '../disk';
import type { Host } from '../host';

/** Whether the log works. While it does not, writes wait for a rewrite or are refused. */
export class LogHealth {
  /** Set while only a rewrite can mend the log: after a failed sync, or when one that writes waited for has failed. */
  damage: unknown;
  /** Set once another server has taken the folder. */
  lockError: unknown;
  /** What was wrong at the last `review`. */
  private error: unknown;
  private isHolding = false;

  constructor(private readonly engine: Host) {}

  get isFailing(): boolean {
    return Boolean(this.error);
  }

  reset(): void {
    this.lockError = this.damage = undefined;
    this.holdWrites(false);
  }

  holdWrites(on: boolean): void {
    if (on === this.isHolding) return;
    this.isHolding = on;
    const pause = this.engine.pause;
    if (on) pause.begin('log', 'write');
    else pause.end('log');
  }

  /** Writes that waited for it are refused from the next `review` on. */
  rewriteFailed(error: unknown): void {
    if (this.isHolding) this.damage = error;
    this.holdWrites(false);
  }

  /** Call after any change. `fileError` is what is wrong with the open file. */
  review(fileError: unknown, isOn: boolean): void {
    const { dispatcher, log } = this.engine;
    const wasFailing = this.isFailing;
    this.error = this.lockError ?? fileError ?? this.damage;
    if (this.isFailing === wasFailing) return;
    dispatcher.guards.toggle(Stage.Durability, this.refuseWrites, this.isFailing);
    if (this.error)
      log.warn(`Refusing writes until the append-only log works again: ${reasonOf(this.error)}`);
    else if (isOn) log.warn('The append-only log works again');
  }

  private readonly refuseWrites = refusingWrites(() =>
    replyErrorOf(`MISCONF Errors writing to the AOF file: ${reasonOf(this.error)}`),
  );
}
