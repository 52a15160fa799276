// A table's keys by slot. It holds only their hashes, by which the table's own index finds them: so a key takes about
// six bytes here, and neither a lookup nor an entry that moves costs anything.
//
// Reaching a slot's bag misses the CPU's cache, which would add half to the cost of a new key. So changes wait in a
// journal for each group of slots, until it has several for each bag or one of the slots is read.

import { OUT_OF_MEMORY } from '../../../base/errors';
import { slotAt } from '../../../base/hash-slot';
import { type Handle, NULL } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import type { Roster } from '../../../store/entries/value-type';
import type { KeyTable } from '../../../store/key-table';
import { SLOT_COUNT } from '../slots';
import { HASH_RANGE, type HashBags } from './hash-bags';

const SLOTS_PER_DISMANTLING = 256;
const GROUP_BITS = 8;
const GROUP_SLOTS = 1 << GROUP_BITS;
/** A change is two words: its slot, with this bit if a key has left it, and the key's hash. */
const REMOVAL = SLOT_COUNT;
const CHANGE_WORDS = 2;
const MIN_JOURNAL_WORDS = 8 * CHANGE_WORDS;
const FULL_JOURNAL_WORDS = 8 * GROUP_SLOTS * CHANGE_WORDS;

/** Some of a slot's entries, for reading, and the cursor to go on from: HASH_RANGE at the end. */
export interface KeyBatch {
  readonly entries: Entry[];
  readonly next: number;
}

export class SlotListing implements Roster {
  /** By slot. They include keys that are due, and are never behind. */
  readonly counts: Int32Array = new Int32Array(SLOT_COUNT);
  private readonly roots = new Int32Array(SLOT_COUNT);
  /** By group. */
  private readonly journals = new Array<Int32Array>(SLOT_COUNT / GROUP_SLOTS).fill(new Int32Array(0));
  private readonly journalEnds = new Int32Array(SLOT_COUNT / GROUP_SLOTS);
  private dismantledUpTo = 0;

  constructor(
    private readonly table: KeyTable,
    private readonly bags: HashBags,
  ) {}

  add(entry: Entry): void {
    const slot = slotOfEntry(entry);
    if (this.isBehind(slot) && !this.catchUp(slot)) throw OUT_OF_MEMORY;
    this.counts[slot]++;
    this.note(slot, slot, entry);
  }

  remove(entry: Entry): void {
    const slot = slotOfEntry(entry);
    if (this.isBehind(slot)) this.catchUp(slot);
    this.counts[slot]--;
    this.note(slot, slot | REMOVAL, entry);
  }

  /**
   * At most a few thousand entries, which are all that have unsigned hashes from the cursor up to the next. If there
   * are more than `limit`, it gives only that many, and the cursor stays.
   */
  batch(slot: number, cursor: number, limit: number = Infinity): KeyBatch {
    if (this.counts[slot] === 0) return { entries: [], next: HASH_RANGE };
    if (!this.catchUp(slot)) throw OUT_OF_MEMORY;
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

  /** Empties the journal of the slot's group. Returns false if memory ran out, and keeps the changes from there on. */
  catchUp(slot: number): boolean {
    const group = slot >> GROUP_BITS;
    const journal = this.journals[group];
    let kept = 0;
    for (let at = 0, end = this.journalEnds[group]; at < end; at += CHANGE_WORDS) {
      const changed = journal[at] & ~REMOVAL;
      if (this.counts[changed] === 0) this.empty(changed);
      else if (kept > 0 || !this.apply(changed, journal[at] !== changed, journal[at + 1])) {
        journal.copyWithin(kept, at, at + CHANGE_WORDS);
        kept += CHANGE_WORDS;
      }
    }
    this.journalEnds[group] = kept;
    return kept === 0;
  }

  visitSlots(position: number, map: (slot: Handle) => Handle): number {
    const slot = Math.floor(position / HASH_RANGE);
    let next = HASH_RANGE;
    // Or the bags of slots that have become empty would stay, and be moved.
    if (slot % GROUP_SLOTS === 0) this.catchUp(slot);
    if (this.roots[slot] !== NULL)
      ({ root: this.roots[slot], next } = this.bags.relocate(this.roots[slot], position % HASH_RANGE, map));
    return (slot * HASH_RANGE + next) % (SLOT_COUNT * HASH_RANGE);
  }

  dismantle(): boolean {
    for (let freed = 0; freed < SLOTS_PER_DISMANTLING && this.dismantledUpTo < SLOT_COUNT; )
      if (this.empty(this.dismantledUpTo++)) freed++;
    return this.dismantledUpTo === SLOT_COUNT;
  }

  private isBehind(slot: number): boolean {
    return this.journalEnds[slot >> GROUP_BITS] >= FULL_JOURNAL_WORDS;
  }

  private note(slot: number, change: number, { storage, key }: Entry): void {
    const group = slot >> GROUP_BITS;
    const end = this.journalEnds[group];
    if (end === this.journals[group].length) this.enlarge(group);
    const journal = this.journals[group];
    journal[end] = change;
    journal[end + 1] = storage.hasher.of(key);
    this.journalEnds[group] = end + CHANGE_WORDS;
  }

  private enlarge(group: number): void {
    const journal = this.journals[group];
    this.journals[group] = new Int32Array(Math.max(MIN_JOURNAL_WORDS, 2 * journal.length));
    this.journals[group].set(journal);
  }

  private apply(slot: number, isRemoval: boolean, hash: number): boolean {
    const { roots, bags } = this;
    const root = isRemoval ? bags.remove(roots[slot], hash) : bags.add(roots[slot], hash);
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
