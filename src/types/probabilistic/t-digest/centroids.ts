import type { Block } from '../../../base/bytes/block';
import { type Handle, type Memory, offsetOf } from '../../../memory/memory';

/** A mean and a weight, both doubles. The weight is how many numbers the centroid stands for. */
export const CENTROID_BYTES = 16;
const WEIGHT_AT = 8;

/** The mean of two centroids, of which the first is the lower. */
function combine(mean: number, weight: number, otherMean: number, otherWeight: number): number {
  const total = weight + otherWeight;
  const combined = mean + ((otherMean - mean) * otherWeight) / total;
  // Near the ends of a double's range that can overflow.
  return Number.isFinite(combined)
    ? combined
    : Math.min(otherMean, mean * (weight / total) + otherMean * (otherWeight / total));
}

/** A view of a digest's slot. */
export class Centroids {
  private readonly block: Block;
  private readonly start: number;

  constructor(memory: Memory, handle: Handle) {
    this.block = memory.block(handle);
    this.start = offsetOf(handle);
  }

  mean(index: number): number {
    return this.block.getFloat64(this.start + index * CENTROID_BYTES, true);
  }

  weight(index: number): number {
    return this.block.getFloat64(this.start + index * CENTROID_BYTES + WEIGHT_AT, true);
  }

  set(index: number, mean: number, weight: number): void {
    this.block.setFloat64(this.start + index * CENTROID_BYTES, mean, true);
    this.block.setFloat64(this.start + index * CENTROID_BYTES + WEIGHT_AT, weight, true);
  }

  /** Sorts the first `count` by mean, of which the first `sorted` are in order. Equal ones keep their order. */
  sort(sorted: number, count: number): void {
    const { means, weights } = this.sortedCopy(sorted, count);
    let old = sorted - 1;
    for (let fresh = means.length - 1; fresh >= 0; fresh--) {
      for (; old >= 0 && this.mean(old) > means[fresh]; old--)
        this.set(old + fresh + 1, this.mean(old), this.weight(old));
      this.set(old + fresh + 1, means[fresh], weights?.[fresh] ?? 1);
    }
  }

  /**
   * Joins neighbours among the first `count`, which are sorted and weigh `total`, and returns how many are left. A
   * centroid's weight is bounded in proportion to q·(1 - q) at both its ends, so the tails stay fine.
   */
  compress(count: number, total: number, compression: number): number {
    const scale = compression / (2 * Math.PI * total * Math.log(total));
    let last = 0;
    let before = 0;
    for (let i = 1; i < count; i++) {
      const joint = this.weight(last) + this.weight(i);
      const from = before / total;
      const to = (before + joint) / total;
      if (joint * scale <= Math.min(from * (1 - from), to * (1 - to))) {
        this.set(last, combine(this.mean(last), this.weight(last), this.mean(i), this.weight(i)), joint);
      } else {
        before += this.weight(last);
        this.set(++last, this.mean(i), this.weight(i));
      }
    }
    return last + 1;
  }

  /** With no weights if all are 1, as they are unless digests are being merged. Then a native sort will do. */
  private sortedCopy(from: number, to: number): { means: ArrayLike<number>; weights?: number[] } {
    const means = new Float64Array(to - from);
    let areSingle = true;
    for (let i = from; i < to; i++) {
      means[i - from] = this.mean(i);
      areSingle &&= this.weight(i) === 1;
    }
    if (areSingle) return { means: means.sort() };
    const order = Array.from(means, (_, i) => i).sort((a, b) => means[a] - means[b]);
    return { means: order.map((i) => means[i]), weights: order.map((i) => this.weight(from + i)) };
  }
}
