// One table of a cuckoo filter (Fan and others, 2014). An item is a byte in one of two buckets, and either bucket
// follows from the other and the byte, so an item can be moved without knowing what it was.

import type { Slice } from '../../../base/bytes/slice';
import { murmur64 } from '../../../base/murmur64';
import type { Sheet } from '../shared/sheet';

export const EMPTY = 0;
export const NOWHERE = -1;
const FINGERPRINTS = 255;
const SCRAMBLER = 0x5bd1e995;

/** An item as the filter knows it. */
export interface Token {
  /** From 1 to 255. */
  readonly fingerprint: number;
  /** Its low bits are the item's first bucket, in a layer of any size. */
  readonly home: number;
}

export function tokenOf(item: Slice): Token {
  const { high, low } = murmur64(item, 0, 0);
  // 2^32 leaves 1 when divided by 255, so the halves can be added.
  return {
    fingerprint: ((((high >>> 0) % FINGERPRINTS) + ((low >>> 0) % FINGERPRINTS)) % FINGERPRINTS) + 1,
    home: low,
  };
}

function otherBucket(bucket: number, fingerprint: number): number {
  return bucket ^ Math.imul(fingerprint, SCRAMBLER);
}

export class Layer {
  private readonly mask: number;

  constructor(
    readonly sheet: Sheet,
    private readonly bucketSize: number,
  ) {
    this.mask = (sheet.length / bucketSize - 1) | 0;
  }

  /** The offset of the first such byte in the token's buckets, or NOWHERE. */
  find({ fingerprint, home }: Token, byte: number): number {
    const offset = this.findIn(home, byte);
    return offset === NOWHERE ? this.findIn(otherBucket(home, fingerprint), byte) : offset;
  }

  /** As in Redis, where both buckets are the same its items count twice. */
  count({ fingerprint, home }: Token): number {
    return this.countIn(home, fingerprint) + this.countIn(otherBucket(home, fingerprint), fingerprint);
  }

  /** Returns whether there was room. */
  place(token: Token): boolean {
    return this.fill(this.find(token, EMPTY), token.fingerprint);
  }

  /** Of the item at an offset. It is good for layers that are no larger than this one. */
  tokenAt(offset: number): Token {
    return { fingerprint: this.sheet.byteAt(offset), home: Math.floor(offset / this.bucketSize) | 0 };
  }

  /**
   * For a token whose buckets are full: it takes another's place, which moves to its other bucket, and so on.
   * If that finds no room, or memory runs out, all moves are taken back.
   */
  displace({ fingerprint, home }: Token, maxMoves: number): boolean {
    let carried = fingerprint;
    const trail: number[] = [];
    let isPlaced = false;
    try {
      for (let bucket = home; !isPlaced && trail.length < maxMoves; ) {
        const offset = this.startOf(bucket) + (trail.length % this.bucketSize);
        carried = this.sheet.exchange(offset, carried);
        trail.push(offset);
        bucket = otherBucket(bucket, carried);
        isPlaced = this.fill(this.findIn(bucket, EMPTY), carried);
      }
    } finally {
      if (!isPlaced) for (const offset of trail.reverse()) carried = this.sheet.exchange(offset, carried);
    }
    return isPlaced;
  }

  private fill(offset: number, fingerprint: number): boolean {
    if (offset !== NOWHERE) this.sheet.exchange(offset, fingerprint);
    return offset !== NOWHERE;
  }

  private startOf(bucket: number): number {
    return ((bucket & this.mask) >>> 0) * this.bucketSize;
  }

  private findIn(bucket: number, byte: number): number {
    const start = this.startOf(bucket);
    for (let i = 0; i < this.bucketSize; i++) if (this.sheet.byteAt(start + i) === byte) return start + i;
    return NOWHERE;
  }

  private countIn(bucket: number, byte: number): number {
    const start = this.startOf(bucket);
    let count = 0;
    for (let i = 0; i < this.bucketSize; i++) if (this.sheet.byteAt(start + i) === byte) count++;
    return count;
  }
}
