// The slots of a large document. They refer to each other by number, and one table gives each number's slot. So
// the store finds all slots without a walk of the document, and a part moves without its parent's knowledge.
//
// A part is never changed once it is filled: its number is given another slot. That lets a failed command put the
// old ones back, and a snapshot share them. The table does not shrink until the root is replaced.

import type { Block } from '../../../base/bytes/block';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import { type SlotVisitor, visitHandleAt } from '../../../store/entries/slots';
import type { Storage } from '../../../store/entries/storage';

export type PartId = number;
export const NO_PART: PartId = 0;

// The header takes the place of the first rows.
const ROW_COUNT_AT = 0;
const FIRST_FREE_AT = 4;
const BYTES_AT = 8;
const FIRST_PART = 2;

// A row is a handle and a length; or NULL and the next free number.
const ROW_BYTES = 8;
const LENGTH_AT = 4;

const FIRST_ROWS = 8;
const ROWS_PER_STEP = 256;

/** What to go back to. */
interface Journal {
  readonly rowCount: number;
  readonly firstFree: PartId;
  readonly bytes: number;
  readonly rows: Map<PartId, { readonly handle: Handle; readonly length: number }>;
}

export class Parts {
  readonly memory: Memory;
  /** It changes when the table grows. */
  declare table: Handle;
  declare private block: Block;
  declare private base: number;
  private journal: Journal | undefined = undefined;
  /** Slots that no journal needs, but that the edit in progress may still read. */
  private spent: Handle[] | undefined = undefined;

  constructor(
    readonly storage: Storage,
    table: Handle,
  ) {
    this.memory = storage.memory;
    this.follow(table);
  }

  static create(storage: Storage): Parts {
    const parts = new Parts(storage, storage.memory.allocate(FIRST_ROWS * ROW_BYTES));
    parts.setHeader(FIRST_PART, NO_PART, 0);
    return parts;
  }

  /** For when the table has moved. */
  follow(table: Handle): void {
    this.table = table;
    this.block = this.memory.block(table);
    this.base = offsetOf(table);
  }

  /** The sum of the parts' lengths. */
  get bytes(): number {
    return this.block.getFloat64(this.base + BYTES_AT, true);
  }

  blockOf(id: PartId): Block {
    return this.memory.block(this.handleOf(id));
  }

  startOf(id: PartId): number {
    return offsetOf(this.handleOf(id));
  }

  lengthOf(id: PartId): number {
    return this.block.getInt32(this.rowOf(id) + LENGTH_AT, true);
  }

  /** Gives a part, or a new one for NO_PART, arbitrary bytes to fill. Its old bytes stay readable until `sweep`. */
  allocate(reused: PartId, length: number): PartId {
    const id = reused === NO_PART ? this.takeNumber() : reused;
    this.assign(id, this.memory.allocate(length), length);
    return id;
  }

  free(id: PartId): void {
    this.assign(id, NULL, this.firstFree);
    this.setHeader(this.rowCount, id, this.bytes);
  }

  sweep(): void {
    if (this.spent) for (const handle of this.spent) this.memory.free(handle);
    this.spent = undefined;
  }

  /** From here on, changes last only if they are committed. */
  begin(): void {
    this.journal = { rowCount: this.rowCount, firstFree: this.firstFree, bytes: this.bytes, rows: new Map() };
  }

  commit(): void {
    this.sweep();
    if (this.journal) for (const { handle } of this.journal.rows.values()) this.memory.freeIfAny(handle);
    this.journal = undefined;
  }

  rollBack(): void {
    const { journal } = this;
    if (!journal) return;
    this.sweep();
    for (const [id, { handle, length }] of journal.rows) {
      this.memory.freeIfAny(this.handleOf(id));
      this.setRow(id, handle, length);
    }
    this.setHeader(journal.rowCount, journal.firstFree, journal.bytes);
    this.journal = undefined;
  }

  /** Frees all parts and the table: at once if they are few, and otherwise in slices. */
  discard(): void {
    this.sweep();
    let id = this.rowCount;
    this.storage.reclaimer.discard({
      dismantle: (count) => {
        for (let left = count; left > 0 && id > FIRST_PART; left--)
          this.memory.freeIfAny(this.handleOf(--id));
        if (id === FIRST_PART) this.memory.free(this.table);
        return id === FIRST_PART;
      },
    });
  }

  /** A step of `SlotOwner.visitSlots`, for all but the table. */
  visitSlots(cursor: number, visit: SlotVisitor): number {
    const first = Math.max(cursor, FIRST_PART);
    const end = Math.min(this.rowCount, first + ROWS_PER_STEP);
    for (let id = first; id < end; id++) visitHandleAt(this.block, this.rowOf(id), visit);
    return end < this.rowCount ? end : 0;
  }

  private get rowCount(): number {
    return this.block.getInt32(this.base + ROW_COUNT_AT, true);
  }

  private get firstFree(): PartId {
    return this.block.getInt32(this.base + FIRST_FREE_AT, true);
  }

  private rowOf(id: PartId): number {
    return this.base + id * ROW_BYTES;
  }

  private handleOf(id: PartId): Handle {
    return this.block.getInt32(this.rowOf(id), true);
  }

  private takeNumber(): PartId {
    const { rowCount, firstFree, memory } = this;
    if (firstFree !== NO_PART) {
      this.setHeader(rowCount, this.lengthOf(firstFree), this.bytes);
      return firstFree;
    }
    const used = rowCount * ROW_BYTES;
    if (used + ROW_BYTES > memory.capacity(this.table))
      this.follow(memory.reallocate(this.table, used + (used >>> 1), used));
    this.setRow(rowCount, NULL, NO_PART);
    this.setHeader(rowCount + 1, NO_PART, this.bytes);
    return rowCount;
  }

  private assign(id: PartId, handle: Handle, length: number): void {
    const old = { handle: this.handleOf(id), length: this.lengthOf(id) };
    if (this.journal && !this.journal.rows.has(id)) {
      this.journal.rows.set(id, old);
    } else if (old.handle !== NULL) {
      this.spent ??= [];
      this.spent.push(old.handle);
    }
    const growth = (handle === NULL ? 0 : length) - (old.handle === NULL ? 0 : old.length);
    this.setRow(id, handle, length);
    this.setHeader(this.rowCount, this.firstFree, this.bytes + growth);
  }

  private setRow(id: PartId, handle: Handle, length: number): void {
    this.block.setInt32(this.rowOf(id), handle, true);
    this.block.setInt32(this.rowOf(id) + LENGTH_AT, length, true);
  }

  private setHeader(rowCount: number, firstFree: PartId, bytes: number): void {
    this.block.setInt32(this.base + ROW_COUNT_AT, rowCount, true);
    this.block.setInt32(this.base + FIRST_FREE_AT, firstFree, true);
    this.block.setFloat64(this.base + BYTES_AT, bytes, true);
  }
}
