import type { Slice } from '../base/bytes/slice';
import type { Handle } from '../memory/memory';
import { OWNS_SLOTS } from './entries/entry-layout';
import type { KeyTable } from './key-table';

export class CompactionCounts {
  movedSlots = 0;
  keptSlots = 0;
  /** The slots of the entries themselves. */
  movedKeys = 0;
  keptKeys = 0;
}

/**
 * Takes everything in a table through `memory.relocate`, a bounded step at a time. Commands may run between
 * steps, so it keeps only cursors and copies of keys; what they write lands outside the draining pages anyway.
 */
export class CompactionPass {
  /** In the index; undefined at its end. */
  private cursor: number | undefined = 0;
  /** Keys from the last step of the index whose values' slots are still to move. */
  private readonly waiting: Slice[] = [];
  private valueCursor = 0;
  private blessedCursor: number | undefined = 0;
  private listingCursor: number | undefined = 0;
  private rosterSteps: Iterator<void> | undefined;

  constructor(
    readonly table: KeyTable,
    private readonly counts: CompactionCounts = new CompactionCounts(),
  ) {}

  /** Returns whether there is more to do. */
  step(): boolean {
    const { table, waiting } = this;
    if (waiting.length > 0) {
      if (this.moveValue(waiting[waiting.length - 1])) waiting.pop();
    } else if (this.cursor !== undefined) {
      this.cursor =
        table.index.visitSegment(this.cursor, this.relocate, (handle) => this.moveEntry(handle)) || undefined;
    } else if (table.blessed && this.blessedCursor !== undefined) {
      this.blessedCursor = table.blessed.visitSegment(this.blessedCursor, this.relocate) || undefined;
    } else if (table.listing && this.listingCursor !== undefined) {
      this.listingCursor = table.listing.visitSlots(this.listingCursor, this.relocate) || undefined;
    } else if (this.moveRosters()) {
      table.deadlines.compact();
      table.memberDeadlines.compact();
      return false;
    }
    return true;
  }

  private readonly relocate = (handle: Handle): Handle => {
    const moved = this.table.storage.memory.relocate(handle);
    if (moved === handle) this.counts.keptSlots++;
    else this.counts.movedSlots++;
    return moved;
  };

  /** Returns whether that is done. */
  private moveRosters(): boolean {
    this.rosterSteps ??= this.table.rosters?.visitSlots(this.relocate);
    return this.rosterSteps?.next().done ?? true;
  }

  private moveEntry(handle: Handle): void {
    const { table } = this;
    const entry = table.open(this.relocate(handle));
    if (entry.handle === handle) this.counts.keptKeys++;
    else {
      this.counts.movedKeys++;
      table.moved(entry, handle);
    }
    if (entry.flags & OWNS_SLOTS) this.waiting.push(entry.key.copy());
  }

  /** Returns whether all of the key's value has been seen. */
  private moveValue(key: Slice): boolean {
    const entry = this.table.find(key);
    const type = entry && entry.flags & OWNS_SLOTS ? this.table.types.of(entry) : undefined;
    this.valueCursor = (entry && type?.visitSlots?.(entry, this.valueCursor, this.relocate)) ?? 0;
    return this.valueCursor === 0;
  }
}
