import type { Slice } from '../../base/bytes/slice';
import { NO_SLOT, Ring } from './ring';

/** So sparse that most keys with no slot are told by an empty bucket. */
const MIN_BUCKETS_PER_SLOT = 4;

/** A ring in which each key's newest slot can be found at once. */
export class IndexedRing {
  readonly ring: Ring = new Ring();
  /** The first slot of each bucket's chain, and the slot that follows each slot. */
  private heads = new Int16Array(1).fill(NO_SLOT);
  private links = new Int16Array(0);

  find(db: number, key: Slice, hash: number): number {
    let slot = this.heads[this.bucketOf(hash)];
    while (slot !== NO_SLOT && !this.ring.isOfKey(slot, db, key, hash)) slot = this.links[slot];
    return slot;
  }

  /** Gives the key the newest slot. */
  add(db: number, key: Slice, hash: number): number {
    const { ring } = this;
    const slot = ring.take();
    if (slot === this.links.length) this.grow();
    else this.unlink(slot);
    const superseded = this.find(db, key, hash);
    if (superseded !== NO_SLOT) this.unlink(superseded);
    ring.setKey(slot, db, key, hash);
    this.link(slot);
    return slot;
  }

  private bucketOf(hash: number): number {
    return hash & (this.heads.length - 1);
  }

  private link(slot: number): void {
    const bucket = this.bucketOf(this.ring.hashAt(slot));
    this.links[slot] = this.heads[bucket];
    this.heads[bucket] = slot;
  }

  /** It may be in no chain. */
  private unlink(slot: number): void {
    const { heads, links } = this;
    const bucket = this.bucketOf(this.ring.hashAt(slot));
    let before = heads[bucket];
    if (before === slot) {
      heads[bucket] = links[slot];
      return;
    }
    while (before !== NO_SLOT && links[before] !== slot) before = links[before];
    if (before !== NO_SLOT) links[before] = links[slot];
  }

  private grow(): void {
    const { heads, links } = this;
    const { capacity } = this.ring;
    this.heads = new Int16Array(2 ** Math.ceil(Math.log2(capacity * MIN_BUCKETS_PER_SLOT))).fill(NO_SLOT);
    this.links = new Int16Array(capacity);
    for (const head of heads) for (let slot = head; slot !== NO_SLOT; slot = links[slot]) this.link(slot);
  }
}
