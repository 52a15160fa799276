import type { Sample, Time } from '../time';
import type { Chunk, ChunkReader, SampleReader } from './chunk';
import { type ChunkList, indexFor } from './chunks';

const MIN_RUN = 64;

/** Which samples to read, and in which order. The bounds are inclusive. */
export interface Scan {
  readonly from: Time;
  readonly to: Time;
  readonly descends?: boolean;
  readonly accepts?: (time: Time, value: number) => boolean;
  /** A sample to read as if it came after the series' own. */
  readonly extra?: Sample;
}

/** Chunks can only be read forward. So this marks a place now and then, and reads the runs between them, last first. */
class BackwardReader implements SampleReader {
  time: Time = 0;
  value = 0;
  private readonly runLength: number;
  private readonly marks: ChunkReader[] = [];
  private readonly times: Time[] = [];
  private readonly values: number[] = [];
  private left = 0;

  /** It starts at the time or a little after it. */
  constructor(chunk: Chunk, from: Time) {
    this.runLength = MIN_RUN + 4 * Math.ceil(Math.sqrt(chunk.count));
    const reader = chunk.read();
    for (let left = chunk.count; left > 0 && reader.time <= from; left -= this.runLength) {
      this.marks.push(reader.clone());
      if (left > this.runLength) for (let i = 0; i < this.runLength; i++) reader.next();
    }
  }

  next(): boolean {
    if (this.left === 0 && !this.readRun()) return false;
    this.left--;
    this.time = this.times[this.left];
    this.value = this.values[this.left];
    return true;
  }

  private readRun(): boolean {
    const reader = this.marks.pop();
    for (; this.left < this.runLength && reader?.next(); this.left++) {
      this.times[this.left] = reader.time;
      this.values[this.left] = reader.value;
    }
    return this.left > 0;
  }
}

class LoneReader implements SampleReader {
  readonly time: Time;
  readonly value: number;
  private isRead: boolean;

  constructor(sample?: Sample) {
    this.time = sample?.time ?? 0;
    this.value = sample?.value ?? 0;
    this.isRead = !sample;
  }

  next(): boolean {
    const { isRead } = this;
    this.isRead = true;
    return !isRead;
  }
}

/** Good until the series is written. */
export class SampleCursor implements SampleReader {
  time: Time = 0;
  value = 0;
  private readonly from: Time;
  private readonly to: Time;
  private readonly descends: boolean;
  private readonly accepts: Scan['accepts'];
  private extra: Sample | undefined;
  private reader: SampleReader;
  /** Of the chunk that comes next. */
  private index: number;

  /** Samples before `horizon` are left out too. */
  constructor(
    private readonly list: ChunkList,
    { from, to, descends = false, accepts, extra }: Scan,
    horizon: Time,
  ) {
    this.from = from > horizon ? from : horizon;
    this.to = to;
    this.descends = descends;
    this.accepts = accepts;
    this.extra = descends ? undefined : extra;
    this.reader = new LoneReader(descends ? extra : undefined);
    this.index = indexFor(list, descends ? to : this.from);
  }

  next(): boolean {
    for (;;) {
      const { reader } = this;
      if (!reader.next()) {
        if (this.openNext()) continue;
        return false;
      }
      const { time } = reader;
      if (time < this.from || time > this.to) {
        if (time < this.from === this.descends) return false;
        continue;
      }
      const { value } = reader;
      if (this.accepts === undefined || this.accepts(time, value)) {
        this.time = time;
        this.value = value;
        return true;
      }
    }
  }

  /** Skips NaN. */
  nextNumber(): Sample | undefined {
    while (this.next()) if (!Number.isNaN(this.value)) return { time: this.time, value: this.value };
    return undefined;
  }

  private openNext(): boolean {
    const { list, index, extra } = this;
    if (index >= 0 && index < list.length) {
      const chunk = list.chunkAt(index);
      this.index += this.descends ? -1 : 1;
      if (chunk.lastTime < this.from) return !this.descends;
      this.reader = this.descends ? new BackwardReader(chunk, this.to) : chunk.read();
      return true;
    }
    this.reader = new LoneReader(extra);
    this.extra = undefined;
    return extra !== undefined;
  }
}
