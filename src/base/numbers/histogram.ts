/** Each doubling is split into 2^4 buckets, so a bucket is within about 6% of its values. */
const PRECISION_BITS = 4;
const MAX_VALUE = 2 ** 31 - 1;

function bucketOf(value: number): number {
  const shift = Math.max(0, 31 - Math.clz32(value) - PRECISION_BITS);
  return (shift << PRECISION_BITS) + (value >>> shift);
}

function highestIn(bucket: number): number {
  const shift = Math.max(0, (bucket >>> PRECISION_BITS) - 1);
  return (bucket - (shift << PRECISION_BITS) + 1) * 2 ** shift - 1;
}

/** The distribution of durations, in constant space. Its resolution is 1, so choose a small unit. */
export class Histogram {
  count = 0;
  sum = 0;
  max = 0;
  private readonly buckets = new Float64Array(bucketOf(MAX_VALUE) + 1);

  record(value: number): void {
    this.count++;
    this.sum += value;
    if (value > this.max) this.max = value;
    this.buckets[bucketOf(Math.min(Math.ceil(value), MAX_VALUE))]++;
  }

  /** Takes in each of the other's values `weight` times. */
  add(other: Histogram, weight = 1): void {
    this.count += other.count * weight;
    this.sum += other.sum * weight;
    this.max = Math.max(this.max, other.max);
    for (const [bucket, count] of other.buckets.entries()) this.buckets[bucket] += count * weight;
  }

  /** A value that `percent` of the values do not exceed; 0 if there are none. */
  percentile(percent: number): number {
    let seen = 0;
    for (const [bucket, count] of this.buckets.entries()) {
      seen += count;
      if (seen > 0 && seen >= (this.count * percent) / 100) return Math.min(highestIn(bucket), this.max);
    }
    return this.max;
  }

  /** How many values are below a power of two. */
  countBelow(bound: number): number {
    const end = bound > MAX_VALUE ? this.buckets.length : bucketOf(bound);
    return this.buckets.subarray(0, end).reduce((sum, count) => sum + count, 0);
  }
}
