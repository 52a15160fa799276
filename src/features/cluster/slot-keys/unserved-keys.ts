// The keys of slots that this shard does not serve: those that are still arriving, and those left behind.
//
// No command is routed to them, and walks of the database leave them out. They do not expire here either: the node that
// serves the slot may yet prolong them, and it alone announces their end. One that comes due has its deadlines
// shelved, so that the expiry cycle gets past it, until it is written or its slot is served.

import { Slice } from '../../../base/bytes/slice';
import type { Uses } from '../../../engine/module';
import type { HiddenKeys } from '../../../store/context';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { ExpiryHold } from '../../../store/expiry/expiry';
import type { KeyTable } from '../../../store/key-table';
import { SLOT_COUNT, slotOf } from '../slots';
import type { Topology } from '../topology/topology';
import { listingOf } from './slot-listing';

/** Their names are on the JavaScript heap. With this many, all expiry waits until some have gone. */
const MAX_SHELVED_KEYS = 1_000_000;

export class UnservedKeys implements HiddenKeys<Database> {
  /** By slot, as byte strings. */
  private readonly shelved = new Map<number, Set<string>>();
  private shelvedCount = 0;

  constructor(
    private readonly engine: Uses<'keyspace'>,
    private readonly topology: Topology,
  ) {
    engine.keyspace.expiry.hidden = this;
    engine.keyspace.hooks.replaced.add(() => this.release(() => true));
    const releaseServed = (): void => this.release((slot) => this.isServed(slot));
    topology.hooks.ownersChanged.add(releaseServed);
    topology.hooks.roleChanged.add(releaseServed);
    topology.hooks.settingSlot.add((named) => this.release((slot) => slot === named));
  }

  /** One that is being imported key by key counts, since clients are sent here for those keys. */
  isServed(slot: number): boolean {
    const { topology } = this;
    return topology.myPrimary.slots.has(slot) || topology.importingFrom.has(slot);
  }

  has(key: Slice): boolean {
    return !this.isServed(slotOf(key));
  }

  countIn(table: KeyTable): number {
    if (table.size === 0 || this.topology.myPrimary.slotCount === SLOT_COUNT) return 0;
    const { counts } = listingOf(table);
    let count = 0;
    for (let slot = 0; slot < SLOT_COUNT; slot++)
      if (counts[slot] > 0 && !this.isServed(slot)) count += counts[slot];
    return count;
  }

  shelve({ table }: Database, entry: Entry): void {
    const slot = slotOf(entry.key);
    const names = this.shelved.get(slot) ?? new Set();
    const { size } = names;
    this.shelved.set(slot, names.add(entry.key.toString()));
    table.shelve(entry);
    this.recount(names.size - size);
  }

  /** Lets the keys of these slots come due again. */
  release(isChosen: (slot: number) => boolean): void {
    for (const [slot, names] of this.shelved) {
      if (!isChosen(slot)) continue;
      const { table } = this.engine.keyspace.database(0);
      for (const name of names) table.unshelve(Slice.of(name));
      this.shelved.delete(slot);
      this.recount(-names.size);
    }
  }

  private readonly opening = ({ table }: Database, key: Slice): void => {
    if (!this.shelved.get(slotOf(key))?.delete(key.toString())) return;
    table.unshelve(key);
    this.recount(-1);
  };

  private recount(change: number): void {
    const { hooks, expiry } = this.engine.keyspace;
    this.shelvedCount += change;
    hooks.opening.toggle(this.opening, this.shelvedCount > 0);
    expiry.hold(ExpiryHold.ShelfFull, this.shelvedCount >= MAX_SHELVED_KEYS);
  }
}
