// The heaviest keys of an endless run, in bounded memory: Misra and Gries's summary, with weights, in each of many
// buckets that keys are hashed to.
//
// A key that finds its bucket full pays with its weight to lower all the credits there, and takes the place of one
// that is left with none. So a key with over an eighth of its bucket's weight is sure to be there, and its figure is
// short by no more than that. The hash is secret, so a bucket has about its even share of the other keys.

import type { Slice } from '../../../base/bytes/slice';

const BUCKET_BITS = 9;
const WAYS = 8;
const PLACES = WAYS << BUCKET_BITS;
/** A longer key is shown by its start. */
const MAX_KEY_BYTES = 4096;

function nameOf(key: Slice): string {
  return key.length <= MAX_KEY_BYTES ? key.toString() : `${key.part(0, MAX_KEY_BYTES)}...`;
}

export class Heaviest {
  total = 0;
  private readonly hashes = new Int32Array(PLACES);
  private readonly credits = new Float64Array(PLACES);
  /** Since the key took its place. */
  private readonly weights = new Float64Array(PLACES);
  private readonly names = new Array<string>(PLACES).fill('');

  add(key: Slice, hash: number, weight: number): void {
    const { hashes, credits, weights } = this;
    const first = (hash >>> (32 - BUCKET_BITS)) * WAYS;
    this.total += weight;
    let poorest = first;
    for (let place = first; place < first + WAYS; place++) {
      if (hashes[place] === hash && weights[place] > 0) {
        credits[place] += weight;
        weights[place] += weight;
        return;
      }
      if (credits[place] < credits[poorest]) poorest = place;
    }
    const price = Math.min(weight, credits[poorest]);
    for (let place = first; place < first + WAYS; place++) credits[place] -= price;
    if (price === weight) return;
    hashes[poorest] = hash;
    credits[poorest] = weight - price;
    weights[poorest] = weight;
    this.names[poorest] = nameOf(key);
  }

  /** Names and weights in turn, the heaviest first. */
  top(count: number): (string | number)[] {
    const { weights, names } = this;
    const places = [...weights.keys()]
      .filter((place) => weights[place] > 0)
      .sort((a, b) => weights[b] - weights[a]);
    return places.slice(0, count).flatMap((place) => [names[place], Math.ceil(weights[place])]);
  }
}
