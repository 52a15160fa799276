import type { Engine } from '../../engine/engine';
import { Stage } from '../../engine/guards';
import { refusingWrites, replyErrorOf } from '../disk';
import { reasonOf } from '../files';

/** Whether the log works. While it does not, writes are refused. */
export class LogHealth {
  /** Set from a failed sync until a rewrite has replaced the file. */
  lostSync: unknown;
  /** Set once another server has taken the folder. */
  lockError: unknown;
  /** What was wrong at the last `review`. */
  private error: unknown;

  constructor(private readonly engine: Engine) {}

  get isFailing(): boolean {
    return Boolean(this.error);
  }

  reset(): void {
    this.lockError = this.lostSync = undefined;
  }

  /** Call after any change. `fileError` is what is wrong with the open file. */
  review(fileError: unknown, isOn: boolean): void {
    const { dispatcher, log } = this.engine;
    const wasFailing = this.isFailing;
    this.error = this.lockError ?? fileError ?? this.lostSync;
    if (this.isFailing === wasFailing) return;
    dispatcher.guards.toggle(Stage.Disk, this.refuseWrites, this.isFailing);
    if (this.error)
      log.warn(`Refusing writes until the append-only log works again: ${reasonOf(this.error)}`);
    else if (isOn) log.warn('The append-only log works again');
  }

  private readonly refuseWrites = refusingWrites(() =>
    replyErrorOf(`MISCONF Errors writing to the AOF file: ${reasonOf(this.error)}`),
  );
}
