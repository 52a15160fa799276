import { Alarms } from './alarms';
import { SystemClock, type Timeline, type Timer } from './clock';

/** A clock that moves only when told to. Work is still paced in real time. */
export class ManualClock extends SystemClock implements Timeline {
  override readonly graceMs: number = 0;
  private readonly alarms = new Alarms();
  private overdueCheck: Timer | undefined;

  constructor(private timeMs: number) {
    super();
  }

  override now(): number {
    return this.timeMs;
  }

  override at(timeMs: number, callback: () => void): Timer {
    if (timeMs <= this.timeMs) this.ringOverdueSoon();
    return this.alarms.add(timeMs, callback);
  }

  /** Moves to the time, stopping at each timer on the way. */
  set(timeMs: number): void {
    while (this.stepToward(timeMs));
  }

  goBack(timeMs: number): void {
    this.timeMs = timeMs;
  }

  stepToward(timeMs: number): boolean {
    const { earliestMs } = this.alarms;
    if (earliestMs > timeMs) {
      this.timeMs = timeMs;
      return false;
    }
    this.timeMs = Math.max(this.timeMs, earliestMs);
    this.alarms.ringEarliest();
    return true;
  }

  /** A timer that is due already must not wait for the clock's next move. */
  private ringOverdueSoon(): void {
    this.overdueCheck ??= this.soon(() => {
      this.overdueCheck = undefined;
      if (this.stepToward(this.timeMs)) this.ringOverdueSoon();
    });
  }
}
