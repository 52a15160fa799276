import { type SlotVisitor, visitHandleAt } from '../entries/slots';
import type { Rows } from './rows';

const PARTS_PER_STEP = 256;

/** Takes a part's index and its own cursor, and returns the next of those, or 0 when the part is done. */
export type PartVisitor = (index: number, cursor: number) => number;

/** One step of `SlotOwner.visitSlots`, for a value whose parts have parts. One cursor stands for a place at every level. */
export class SlotWalk {
  private partsLeft = PARTS_PER_STEP;

  constructor(
    readonly visit: SlotVisitor,
    /** For the slots that refer to no others and that the value can share with a fork. */
    readonly visitShareable: SlotVisitor = visit,
  ) {}

  /**
   * Goes through `count` parts from a cursor, and returns the next cursor, or 0 at the end. A part gets the cursor 0
   * just once, which is when it visits its own slot.
   */
  parts(count: number, cursor: number, visitPart: PartVisitor): number {
    let inner = Math.floor(cursor / count);
    for (let index = cursor % count; index < count; ) {
      inner = visitPart(index, inner);
      if (inner !== 0) return inner * count + index;
      this.partsLeft--;
      if (++index < count && this.partsLeft <= 0) return index;
    }
    return 0;
  }

  /** The rows' own slot, and the shareable one whose handle is at `field` in each row. */
  handlesIn(rows: Rows, field: number, cursor: number): number {
    if (cursor === 0) rows.visitSlot(this.visit);
    const end = Math.min(rows.length, cursor + PARTS_PER_STEP);
    for (let index = cursor; index < end; index++)
      visitHandleAt(rows.block, rows.at(index) + field, this.visitShareable);
    this.partsLeft -= Math.max(0, end - cursor);
    return end < rows.length ? end : 0;
  }
}
