// Estimates from a compressed digest. Half of a centroid's numbers are taken to lie on each side of its mean, spread
// evenly toward its neighbour. One that is a single number is exact, and so are the least and the greatest.

/** The first index below `count` for which a rising condition holds, or `count`. */
function firstWhere(count: number, holds: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** What of a centroid's weight lies at its very mean, on each side, and so is not spread. */
const pointWeight = (weight: number): number => (weight === 1 ? 0.5 : 0);

export class Distribution {
  /** By index, the weight of the centroids before it. The last is the total. */
  private readonly before = [0];
  private readonly total: number;
  private readonly last: number;

  constructor(
    readonly means: readonly number[],
    readonly weights: readonly number[],
    private readonly min: number,
    private readonly max: number,
  ) {
    for (let i = 0; i < weights.length; i++) this.before.push(this.before[i] + weights[i]);
    this.total = this.before[weights.length];
    this.last = weights.length - 1;
  }

  /** NaN if it is empty, as for all below. */
  quantile(share: number): number {
    const { means, weights, min, max, total, last } = this;
    if (last <= 0) return means[0] ?? NaN;
    const rank = share * total;
    if (rank < 1) return min;
    if (rank < weights[0] / 2) return min + ((rank - 1) / (weights[0] / 2 - 1)) * (means[0] - min);
    if (rank >= total - 1) return max;
    if (total - rank <= weights[last] / 2)
      return max - ((total - rank - 1) / (weights[last] / 2 - 1)) * (max - means[last]);
    return this.valueBetween(
      firstWhere(last - 1, (i) => this.centre(i + 1) > rank),
      rank,
    );
  }

  /** The share of the numbers that are below a value, with half of those equal to it. */
  cdf(value: number): number {
    const { means, weights, min, max, total, last } = this;
    if (last < 0) return NaN;
    if (value < min) return 0;
    if (value > max) return 1;
    if (last === 0) return 0.5;
    if (value < means[0]) return rankInTail(value - min, means[0] - min, weights[0]) / total;
    if (value > means[last]) return 1 - rankInTail(max - value, max - means[last], weights[last]) / total;
    const from = firstWhere(last, (i) => means[i] >= value);
    if (means[from] !== value) return this.rankBetween(from - 1, value) / total;
    const to = firstWhere(last + 1, (i) => means[i] > value);
    return (this.before[from] + this.before[to]) / 2 / total;
  }

  trimmedMean(lowShare: number, highShare: number): number {
    const { means, weights, before, total, last } = this;
    if (last <= 0) return means[0] ?? NaN;
    const from = Math.floor(total * lowShare);
    const to = Math.ceil(total * highShare);
    let sum = 0;
    let count = 0;
    for (let i = 0; i <= last && before[i] < to; i++) {
      // As in Redis, a centroid that holds both ends is cut only by the one that takes more.
      const kept = Math.max(0, Math.min(weights[i], before[i + 1] - from, to - before[i]));
      sum += means[i] * kept;
      count += kept;
    }
    return sum / count;
  }

  private centre(index: number): number {
    return this.before[index] + this.weights[index] / 2;
  }

  /** For a rank between the centres of a centroid and the next. */
  private valueBetween(left: number, rank: number): number {
    const [low, high] = [this.means[left], this.means[left + 1]];
    const fromLow = rank - this.centre(left) - pointWeight(this.weights[left]);
    const toHigh = this.centre(left + 1) - rank - pointWeight(this.weights[left + 1]);
    if (fromLow < 0) return low;
    if (toHigh <= 0) return high;
    return Math.max(low, Math.min(high, (low * toHigh + high * fromLow) / (toHigh + fromLow)));
  }

  /** For a value between the means of a centroid and the next. */
  private rankBetween(left: number, value: number): number {
    const [low, high] = [this.means[left], this.means[left + 1]];
    const from = this.centre(left) + pointWeight(this.weights[left]);
    const spread = this.centre(left + 1) - pointWeight(this.weights[left + 1]) - from;
    return spread === 0 ? from : from + (spread * (value - low)) / (high - low);
  }
}

/** Counted from the extreme, for a value that far from it, toward an outermost centroid at `width`. */
function rankInTail(distance: number, width: number, weight: number): number {
  return distance === 0 ? 0.5 : 1 + (distance / width) * (weight / 2 - 1);
}
