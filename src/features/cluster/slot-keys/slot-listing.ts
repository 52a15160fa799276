import { slotAt } from '../../../base/hash-slot';
import { type Handle, NULL } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import type { Roster } from '../../../store/entries/value-type';
import type { KeyTable } from '../../../store/key-table';
import { SLOT_COUNT } from '../slots';
import { HASH_RANGE, type HashBags } from './hash-bags';

const SLOTS_PER_DISMANTLING = 256;

/** Some of a slot's entries, for reading, and the cursor to go on from: HASH_RANGE at the end. */
export interface KeyBatch {
  readonly entries: Entry[];
  readonly next: number;
}

/**
 * A table's keys by slot. It holds only their hashes, by which the table's own index finds them: so a key takes about
 * six bytes here, and neither a lookup nor an entry that moves costs anything.
 */
export class SlotListing implements Roster {
  /** By slot. They include keys that are due. */
  readonly counts: Int32Array = new Int32Array(SLOT_COUNT);
  private readonly roots = new Int32Array(SLOT_COUNT);
  private dismantledUpTo = 0;

  constructor(
    private readonly table: KeyTable,
    private readonly bags: HashBags,
  ) {}

  add(entry: Entry): void {
    const slot = slotOfEntry(entry);
    this.roots[slot] = this.bags.add(this.roots[slot], hashOf(entry));
    this.counts[slot]++;
  }

  remove(entry: Entry): void {
    const slot = slotOfEntry(entry);
    if (--this.counts[slot] > 0) this.roots[slot] = this.bags.remove(this.roots[slot], hashOf(entry));
    else this.empty(slot);
  }

  /**
   * At most a few thousand entries, which are all that have unsigned hashes from the cursor up to the next. If there
   * are more than `limit`, it gives only that many, and the cursor stays.
   */
  batch(slot: number, cursor: number, limit: number = Infinity): KeyBatch {
    if (this.counts[slot] === 0) return { entries: [], next: HASH_RANGE };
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

function hashOf({ storage, key }: Entry): number {
  return storage.hasher.of(key);
}

/** In cluster mode, every table has one. */
export function listingOf(table: KeyTable): SlotListing {
  return table.listing as SlotListing;
}
