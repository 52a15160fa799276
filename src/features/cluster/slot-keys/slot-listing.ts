import { OUT_OF_MEMORY } from '../../../base/errors';
import { slotAt } from '../../../base/hash-slot';
import { type Handle, NULL } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import type { Roster } from '../../../store/entries/value-type';
import type { KeyTable } from '../../../store/key-table';
import { SLOT_COUNT } from '../slots';
import { HASH_RANGE, type HashBags } from './hash-bags';

const SLOTS_PER_DISMANTLING = 256;
const CHANGES_PER_BATCH = 128;
/** A change is a slot, with this bit if a key has left it. */
const REMOVAL = SLOT_COUNT;
const SLOT_MASK = SLOT_COUNT - 1;

/** Some of a slot's entries, for reading, and the cursor to go on from: HASH_RANGE at the end. */
export interface KeyBatch {
  readonly entries: Entry[];
  readonly next: number;
}

/**
 * A table's keys by slot. It holds only their hashes, by which the table's own index finds them: so a key takes about
 * six bytes here, and neither a lookup nor an entry that moves costs anything. Changes reach the slots' bags in
 * batches, so that their cache misses overlap.
 */
export class SlotListing implements Roster {
  /** By slot. They include keys that are due. */
  readonly counts: Int32Array = new Int32Array(SLOT_COUNT);
  private readonly roots = new Int32Array(SLOT_COUNT);
  /** Those that the bags have yet to get, and their keys' hashes. */
  private readonly changes: number[] = [];
  private readonly hashes: number[] = [];
  private changeCount = 0;
  private dismantledUpTo = 0;

  constructor(
    private readonly table: KeyTable,
    private readonly bags: HashBags,
  ) {}

  add(entry: Entry): void {
    if (this.changeCount >= CHANGES_PER_BATCH && !this.catchUp()) throw OUT_OF_MEMORY;
    const slot = slotOfEntry(entry);
    this.counts[slot]++;
    this.note(slot, entry);
  }

  remove(entry: Entry): void {
    if (this.changeCount % CHANGES_PER_BATCH === 0) this.catchUp();
    const slot = slotOfEntry(entry);
    this.counts[slot]--;
    this.note(slot | REMOVAL, entry);
  }

  /**
   * At most a few thousand entries, which are all that have unsigned hashes from the cursor up to the next. If there
   * are more than `limit`, it gives only that many, and the cursor stays.
   */
  batch(slot: number, cursor: number, limit: number = Infinity): KeyBatch {
    if (this.counts[slot] === 0) return { entries: [], next: HASH_RANGE };
    if (!this.catchUp()) throw OUT_OF_MEMORY;
    const { table } = this;
    const { hashes, next } = this.bags.read(this.roots[slot], cursor);
    const entries: Entry[] = [];
    // Several keys may have one hash, in this slot or in others.
    const seen = new Set<number>();
    for (const hash of hashes) {
      if (hash >>> 0 < cursor || seen.has(hash)) continue;
      seen.add(hash);
      for (let handle = table.index.find(hash); handle !== NULL; handle = table.index.find(hash, handle)) {
        const entry = table.open(handle);
        if (slotOfEntry(entry) !== slot) continue;
        if (entries.length === limit) return { entries, next: cursor };
        entries.push(entry);
      }
    }
    return { entries, next };
  }

  visitSlots(position: number, map: (slot: Handle) => Handle): number {
    const slot = Math.floor(position / HASH_RANGE);
    let next = HASH_RANGE;
    if (this.roots[slot] !== NULL)
      ({ root: this.roots[slot], next } = this.bags.relocate(this.roots[slot], position % HASH_RANGE, map));
    return (slot * HASH_RANGE + next) % (SLOT_COUNT * HASH_RANGE);
  }

  dismantle(): boolean {
    for (let freed = 0; freed < SLOTS_PER_DISMANTLING && this.dismantledUpTo < SLOT_COUNT; )
      if (this.empty(this.dismantledUpTo++)) freed++;
    return this.dismantledUpTo === SLOT_COUNT;
  }

  private note(change: number, { storage, key }: Entry): void {
    this.changes[this.changeCount] = change;
    this.hashes[this.changeCount++] = storage.hasher.of(key);
  }

  /** Returns false if memory ran out. The changes from there on are then kept. */
  catchUp(): boolean {
    const { changes, hashes, changeCount, roots, counts } = this;
    const { prefetcher } = this.table.storage;
    for (let i = 0; i < changeCount; i++) prefetcher.add(roots[changes[i] & SLOT_MASK]);
    prefetcher.run();
    let kept = 0;
    for (let i = 0; i < changeCount; i++) {
      const slot = changes[i] & SLOT_MASK;
      if (counts[slot] === 0) this.empty(slot);
      else if (kept > 0 || !this.apply(changes[i], hashes[i])) {
        changes[kept] = changes[i];
        hashes[kept++] = hashes[i];
      }
    }
    this.changeCount = kept;
    return kept === 0;
  }

  private apply(change: number, hash: number): boolean {
    const { roots, bags } = this;
    const slot = change & SLOT_MASK;
    const root = change & REMOVAL ? bags.remove(roots[slot], hash) : bags.add(roots[slot], hash);
    if (root !== NULL) roots[slot] = root;
    return root !== NULL;
  }

  /** Returns whether it had a bag. */
  private empty(slot: number): boolean {
    if (this.roots[slot] === NULL) return false;
    this.bags.free(this.roots[slot]);
    this.roots[slot] = NULL;
    return true;
  }
}

/** From the entry's own bytes: its `key` may be a slice of where it has moved from. */
function slotOfEntry({ block, valueStart, key }: Entry): number {
  return slotAt(block, valueStart - key.length, valueStart);
}

/** In cluster mode, every table has one. */
export function listingOf(table: KeyTable): SlotListing {
  return table.listing as SlotListing;
}
