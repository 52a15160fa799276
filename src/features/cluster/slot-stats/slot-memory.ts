import type { Slice } from '../../../base/bytes/slice';
import type { Database } from '../../../store/database';
import type { Entry } from '../../../store/entries/entry';
import { HASH_RANGE } from '../slot-keys/hash-bags';
import { listingOf } from '../slot-keys/slot-listing';
import { SLOT_COUNT, slotOf } from '../slots';
import type { Host } from './host';

enum Freshness {
  Stale,
  BeingMeasured,
  Current,
}

/** The memory of each slot's keys. It is measured when asked for, and again only if the slot has changed since. */
export class SlotMemory {
  /** By slot, as last measured. */
  readonly bytes: Float64Array = new Float64Array(SLOT_COUNT);
  private readonly freshness = new Uint8Array(SLOT_COUNT);

  constructor(private readonly keyspace: Host['keyspace']) {}

  /** Yields after each few keys, and commands may run then. */
  *measure(slots: readonly number[]): Generator<void, void, void> {
    this.listen(true);
    for (const slot of slots) {
      if (this.freshness[slot] === Freshness.Current) continue;
      this.freshness[slot] = Freshness.BeingMeasured;
      let bytes = 0;
      for (let cursor = 0; cursor < HASH_RANGE; ) {
        const { table } = this.keyspace.database(0);
        const { entries, next } = listingOf(table).batch(slot, cursor);
        for (const entry of entries) bytes += table.bytesOf(entry);
        cursor = next;
        if (entries.length > 0) yield;
      }
      this.bytes[slot] = bytes;
      if (this.freshness[slot] === Freshness.BeingMeasured) this.freshness[slot] = Freshness.Current;
    }
  }

  forget(): void {
    this.listen(false);
    this.forgetAll();
  }

  private listen(isOn: boolean): void {
    const { hooks } = this.keyspace;
    hooks.beforeWrite.toggle(this.forgetEntry, isOn);
    hooks.event.toggle(this.forgetKey, isOn);
    hooks.replaced.toggle(this.forgetAll, isOn);
  }

  private readonly forgetEntry = ({ key }: Entry): void => {
    this.freshness[slotOf(key)] = Freshness.Stale;
  };

  private readonly forgetKey = (_db: Database, key: Slice): void => {
    this.freshness[slotOf(key)] = Freshness.Stale;
  };

  private readonly forgetAll = (): void => void this.freshness.fill(Freshness.Stale);
}
