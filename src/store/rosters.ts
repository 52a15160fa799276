import type { Entry } from './entries/entry';
import type { SlotVisitor } from './entries/slots';
import type { Storage } from './entries/storage';
import type { Roster, ValueType, ValueTypes } from './entries/value-type';

/** The rosters of one table. Each is made when the first key of its type arrives. */
export class Rosters {
  private readonly byType = new Map<ValueType, Roster>();

  constructor(
    private readonly storage: Storage,
    private readonly types: ValueTypes,
  ) {}

  of(type: ValueType): Roster | undefined {
    return this.byType.get(type);
  }

  add(entry: Entry): void {
    const type = this.types.of(entry);
    if (!type.createRoster) return;
    const roster = this.byType.get(type) ?? type.createRoster(this.storage);
    this.byType.set(type, roster);
    roster.add(entry);
  }

  remove(entry: Entry): void {
    const type = this.types.of(entry);
    if (type.createRoster && entry.indexed) this.byType.get(type)?.remove(entry);
  }

  /** Passes their slots through the visitor, a few at each step. */
  *visitSlots(visit: SlotVisitor): Generator<void, void, void> {
    for (const roster of this.byType.values()) {
      for (let cursor = roster.visitSlots(0, visit); cursor !== 0; cursor = roster.visitSlots(cursor, visit))
        yield;
    }
  }

  /** Frees a piece, and returns whether there was any left. */
  dismantleSome(): boolean {
    for (const [type, roster] of this.byType) {
      if (roster.dismantle()) this.byType.delete(type);
      return true;
    }
    return false;
  }
}
