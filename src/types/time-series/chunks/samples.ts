import { later, minus, plus, type Sample, type Time } from '../time';
import { type ChunkList, indexFor } from './chunks';
import { SampleCursor, type Scan } from './cursor';

/** The oldest timestamp that a series keeps. Older samples stay in their chunk, unseen, until all of it is old. */
export function horizonOf(lastTime: Time, retention: Time): Time {
  return retention === 0 ? 0 : later(0, minus(lastTime, retention));
}

/** What can be read of some chunks under a retention. Good until they are written. */
export class Samples {
  /** Undefined if there are none. */
  readonly last: Sample | undefined;
  readonly horizon: Time;

  constructor(
    private readonly list: ChunkList,
    retention: Time,
  ) {
    const { count, lastTime, lastValue } = list.chunkAt(list.length - 1);
    this.last = count > 0 ? { time: lastTime, value: lastValue } : undefined;
    this.horizon = horizonOf(lastTime, retention);
  }

  scan(scan: Scan): SampleCursor {
    return new SampleCursor(this.list, scan, this.horizon);
  }

  valueAt(time: Time): number | undefined {
    if (time === this.last?.time) return this.last.value;
    const cursor = this.scan({ from: time, to: time });
    return cursor.next() ? cursor.value : undefined;
  }

  /** The nearest sample on one side of a time that is not NaN. */
  numberBeside(time: Time, isBefore: boolean, accepts?: Scan['accepts']): Sample | undefined {
    if (time === (isBefore ? 0 : Infinity)) return undefined;
    const [from, to] = isBefore ? [0, minus(time, 1)] : [plus(time, 1), Infinity];
    return this.scan({ from, to, descends: isBefore, accepts }).nextNumber();
  }

  /** How many there are from a time on. Counting may stop once it has reached `enough`. */
  countFrom(time: Time, enough: number = Infinity): number {
    const { list } = this;
    const from = later(time, this.horizon);
    if (!this.last || this.last.time < from) return 0;
    const first = indexFor(list, from);
    let count = 0;
    for (let i = first; i < list.length; i++) {
      count += list.chunkAt(i).count;
      if (i === first)
        for (const reader = list.chunkAt(i).read(); reader.next() && reader.time < from; ) count--;
      if (count >= enough) break;
    }
    return count;
  }
}
