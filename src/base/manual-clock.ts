import { SystemClock, type Timer } from './clock';

interface Alarm {
  readonly timeMs: number;
  readonly callback: () => void;
}

/** A clock that moves only when told to. Work is still paced in real time. */
export class ManualClock extends SystemClock {
  override readonly graceMs: number = 0;
  private readonly alarms = new Set<Alarm>();

  constructor(private timeMs: number) {
    super();
  }

  override now(): number {
    return this.timeMs;
  }

  override at(timeMs: number, callback: () => void): Timer {
    const alarm = { timeMs, callback };
    this.alarms.add(alarm);
    return { cancel: () => this.alarms.delete(alarm) };
  }

  /** Moves to the time, stopping at each timer on the way. */
  set(timeMs: number): void {
    for (let next = this.earliest(); next && next.timeMs <= timeMs; next = this.earliest()) {
      this.alarms.delete(next);
      this.timeMs = Math.max(this.timeMs, next.timeMs);
      next.callback();
    }
    this.timeMs = timeMs;
  }

  private earliest(): Alarm | undefined {
    let earliest: Alarm | undefined;
    for (const alarm of this.alarms) if (!earliest || alarm.timeMs < earliest.timeMs) earliest = alarm;
    return earliest;
  }
}
