import { INT64_MAX, type Int64, narrow } from '../../base/numbers/int64';

/** Milliseconds. A sample's are from 0 to 2^63 - 1, and exact. The end of an open range is Infinity. */
export type Time = Int64;

export interface Sample {
  readonly time: Time;
  readonly value: number;
}

export function plus(a: Time, b: Time): Time {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a + b) <= Number.MAX_SAFE_INTEGER)
    return a + b;
  return narrow(BigInt(a) + BigInt(b));
}

export function minus(a: Time, b: Time): Time {
  if (typeof a === 'number' && typeof b === 'number' && Math.abs(a - b) <= Number.MAX_SAFE_INTEGER)
    return a - b;
  return narrow(BigInt(a) - BigInt(b));
}

export function distance(a: Time, b: Time): number {
  return Math.abs(Number(minus(a, b)));
}

export function earlier(a: Time, b: Time): Time {
  return a < b ? a : b;
}

export function later(a: Time, b: Time): Time {
  return a > b ? a : b;
}

/** The nearest that a timestamp can be. */
export function capped(time: Time): Time {
  return Number.isSafeInteger(time) ? time : earlier(BigInt(time), INT64_MAX);
}

/** The value at a time on the line through two samples. */
export function interpolate(a: Sample, b: Sample, time: Time): number {
  if (a.time > b.time) return interpolate(b, a, time);
  return a.value + (Number(minus(time, a.time)) * (b.value - a.value)) / distance(a.time, b.time);
}

/** Time cut into buckets. A bucket is known by its first timestamp, which is 0 for one that would start before that. */
export class Grid {
  constructor(
    readonly duration: Time,
    readonly alignment: Time,
  ) {}

  bucketOf(time: Time): Time {
    return later(0, this.startOf(time));
  }

  /** Where the next bucket starts. */
  endOf(time: Time): Time {
    return plus(this.startOf(time), this.duration);
  }

  /** The last timestamp in the same bucket. */
  lastOf(time: Time): Time {
    return capped(minus(this.endOf(time), 1));
  }

  private startOf(time: Time): Time {
    const { duration } = this;
    const offset = minus(time, this.alignment);
    const rest =
      typeof offset === 'number' && typeof duration === 'number'
        ? offset % duration
        : narrow(BigInt(offset) % BigInt(duration));
    return minus(time, rest < 0 ? plus(rest, duration) : rest);
  }
}
