// The improved raw estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog sketches".

import { RANK_BITS, REGISTER_BITS, REGISTERS } from './format';

const ALPHA = 0.5 / Math.LN2;

/** How many registers hold each value. */
export type Histogram = number[];

export function emptyHistogram(): Histogram {
  return new Array(1 << REGISTER_BITS).fill(0);
}

/** Corrects for the share of registers that are still 0. */
function sigma(share: number): number {
  if (share === 1) return Infinity;
  let sum = share;
  for (let power = share, weight = 1, previous = NaN; sum !== previous; weight *= 2) {
    previous = sum;
    power *= power;
    sum += power * weight;
  }
  return sum;
}

/** Corrects for the share of registers that are not yet at their highest value. */
function tau(share: number): number {
  if (share === 0 || share === 1) return 0;
  let sum = 1 - share;
  for (let root = share, weight = 0.5, previous = NaN; sum !== previous; weight /= 2) {
    previous = sum;
    root = Math.sqrt(root);
    sum -= (1 - root) ** 2 * weight;
  }
  return sum / 3;
}

export function estimate(histogram: Histogram): number {
  let sum = REGISTERS * tau(1 - histogram[RANK_BITS + 1] / REGISTERS);
  for (let rank = RANK_BITS; rank >= 1; rank--) sum = (sum + histogram[rank]) / 2;
  sum += REGISTERS * sigma(histogram[0] / REGISTERS);
  return Math.round((ALPHA * REGISTERS * REGISTERS) / sum);
}
