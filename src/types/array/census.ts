// Redis cuts an array into slices, and lists those in blocks. ARINFO shows how many there would be, and they are
// counted as leaves come and go, so that it need not go through the array.

import type { Block } from '../../base/bytes/block';
import type { Int64 } from '../../base/numbers/int64';
import type { SlotTable } from '../../store/rows/slot-table';
import { groupOf, LEAF_PLACES } from './indexes';

export const BLOCK_SLICES = 2048;

const SLICES_AT = 0;
const BLOCKS_AT = 4;
const SLICE_BITS_AT = 8;
export const CENSUS_BYTES = 9;

/** Whether a leaf is the only one in its group of this many, given its neighbours' keys. */
function isAlone(key: Int64, below: Int64 | undefined, above: Int64 | undefined, leaves: number): boolean {
  const group = groupOf(key, leaves);
  return (
    (below === undefined || groupOf(below, leaves) !== group) &&
    (above === undefined || groupOf(above, leaves) !== group)
  );
}

export class Census {
  constructor(
    private readonly block: Block,
    private readonly at: number,
  ) {}

  get sliceSize(): number {
    return 1 << this.block.getUint8(this.at + SLICE_BITS_AT);
  }

  /** Only while the array is empty. */
  set sliceSize(size: number) {
    this.block.setUint8(this.at + SLICE_BITS_AT, 31 - Math.clz32(size));
  }

  get slices(): number {
    return this.block.getInt32(this.at + SLICES_AT, true);
  }

  get blocks(): number {
    return this.block.getInt32(this.at + BLOCKS_AT, true);
  }

  /** For the leaf that the table stands at, which has just come or is about to go. */
  countLeaf(table: SlotTable, change: 1 | -1): void {
    const { key } = table;
    const below = table.peek(true);
    const above = table.peek(false);
    const sliceLeaves = this.sliceSize / LEAF_PLACES;
    if (!isAlone(key, below, above, sliceLeaves)) return;
    this.block.setInt32(this.at + SLICES_AT, this.slices + change, true);
    if (isAlone(key, below, above, sliceLeaves * BLOCK_SLICES))
      this.block.setInt32(this.at + BLOCKS_AT, this.blocks + change, true);
  }
}
