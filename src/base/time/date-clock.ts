import { Alarms } from './alarms';
import { SystemClock, type Timer } from './clock';
import { clearInterval, setInterval } from './real-time';

const POLL_MS = 1;

/** A poll in the background does not keep the process alive. */
export type Polling = 'none' | 'background' | 'awaited';

/**
 * Follows whatever `Date.now()` is at the moment, fake or not. It polls in real time and sets no fake timer, so
 * that a test's "run all timers" neither sees the server nor jumps to a key's deadline.
 */
export class DateClock extends SystemClock {
  override readonly graceMs: number = 0;
  private readonly alarms = new Alarms();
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
    this.adjustPoll();
    return {
      cancel: () => {
        alarm.cancel();
        this.adjustPoll();
      },
    };
  }

  /** Runs the timers that are due. */
  catchUp(): void {
    const now = this.now();
    while (this.alarms.earliestMs <= now) this.alarms.ringEarliest();
    this.adjustPoll();
  }

  private adjustPoll(): void {
    const { polling } = this;
    if (polling === 'none') {
      clearInterval(this.poll);
      this.poll = undefined;
      return;
    }
    this.poll ??= setInterval(() => this.catchUp(), POLL_MS);
    if (polling === 'awaited') this.poll.ref();
    else this.poll.unref();
  }

  protected get polling(): Polling {
    return this.alarms.earliestMs === Infinity ? 'none' : 'awaited';
  }
}
