// The heaviest keys of an endless run, in bounded memory: Misra and Gries's summary, with weights.
//
// When the table is full, every key's credit drops by the median, and those left with none go. So a key with more
// than one part in `CAPACITY / 2` of all weight is sure to be there, and its figure is short by no more than that.

import type { Slice } from '../../../base/bytes/slice';

const CAPACITY = 2048;
/** A longer key is known by its start. */
const MAX_KEY_BYTES = 4096;

interface Tally {
  credit: number;
  /** Since it last came into the table. */
  weight: number;
}

export function nameOf(key: Slice): string {
  return key.length <= MAX_KEY_BYTES ? key.toString() : `${key.part(0, MAX_KEY_BYTES)}...`;
}

export class Heaviest {
  total = 0;
  private readonly tallies = new Map<string, Tally>();

  add(name: string, weight: number): void {
    this.total += weight;
    const tally = this.tallies.get(name);
    if (tally) {
      tally.credit += weight;
      tally.weight += weight;
    } else if (this.tallies.set(name, { credit: weight, weight }).size === CAPACITY) this.thinOut();
  }

  /** Names and weights in turn, the heaviest first. */
  top(count: number): (string | number)[] {
    const ranked = [...this.tallies].sort(([, a], [, b]) => b.weight - a.weight);
    return ranked.slice(0, count).flatMap(([name, { weight }]) => [name, Math.ceil(weight)]);
  }

  private thinOut(): void {
    const median = Float64Array.from(this.tallies.values(), ({ credit }) => credit).sort()[CAPACITY / 2];
    for (const [name, tally] of this.tallies) {
      tally.credit -= median;
      if (tally.credit <= 0) this.tallies.delete(name);
    }
  }
}
