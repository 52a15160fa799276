import type { Timer } from './clock';

interface Alarm {
  readonly timeMs: number;
  readonly callback: () => void;
}

/** The timers of a clock that does not move with real time: by time, and then in the order they were set. */
export class Alarms {
  /** The earliest is last. */
  private readonly sorted: Alarm[] = [];

  /** Infinity if there is none. */
  get earliestMs(): number {
    return this.sorted.at(-1)?.timeMs ?? Infinity;
  }

  add(timeMs: number, callback: () => void): Timer {
    const { sorted } = this;
    const alarm = { timeMs, callback };
    sorted.splice(this.countLaterThan(timeMs), 0, alarm);
    return {
      cancel: () => {
        const at = sorted.indexOf(alarm, this.countLaterThan(timeMs));
        if (at >= 0) sorted.splice(at, 1);
      },
    };
  }

  ringEarliest(): void {
    this.sorted.pop()?.callback();
  }

  private countLaterThan(timeMs: number): number {
    let [low, high] = [0, this.sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.sorted[middle].timeMs > timeMs) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
