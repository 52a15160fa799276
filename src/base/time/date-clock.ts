import { Alarms } from './alarms';
import { SystemClock, type Timer } from './clock';
import { clearInterval, setInterval } from './real-time';

const POLL_MS = 1;

/**
 * Follows whatever `Date.now()` is at the moment, fake or not. It polls in real time and sets no fake timer, so
 * that a test's "run all timers" neither sees the server nor jumps to a key's deadline.
 */
export class DateClock extends SystemClock {
  override readonly graceMs: number = 0;
  protected readonly alarms = new Alarms();
  private poll: NodeJS.Timeout | undefined;

  /** `scope` is the app's global object. */
  constructor(readonly scope: { readonly Date: DateConstructor } = globalThis) {
    super();
  }

  override now(): number {
    return Math.floor(this.scope.Date.now());
  }

  /** Infinity if there is no timer. */
  get nextTimerMs(): number {
    return this.alarms.earliestMs;
  }

  /** Whether the date has passed a timer since the last poll. */
  get isBehind(): boolean {
    return this.alarms.earliestMs <= this.now();
  }

  override at(timeMs: number, callback: () => void): Timer {
    const alarm = this.alarms.add(timeMs, callback);
    this.poll ??= setInterval(() => this.catchUp(), POLL_MS);
    return {
      cancel: () => {
        alarm.cancel();
        this.restIfIdle();
      },
    };
  }

  /** Runs the timers that are due. */
  catchUp(): void {
    const now = this.now();
    while (this.alarms.earliestMs <= now) this.alarms.ringEarliest();
    this.restIfIdle();
  }

  private restIfIdle(): void {
    if (this.alarms.earliestMs !== Infinity) return;
    clearInterval(this.poll);
    this.poll = undefined;
  }
}
