// A count-min sketch and a top-k are grids: an item has one cell in each row, chosen by a hash with the row as its seed.

import type { Slice } from '../../../base/bytes/slice';
import { VISIT_EFFORT } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { murmur32 } from './murmur32';
import { type Access, Places } from './places';
import { SHEET_LINK_BYTES } from './sheet';
import { Sketch } from './sketch';

export const MAX_WIDTH: number = 2 ** 32 - 1;
/** Each item costs time for each row, and a few dozen rows serve any purpose. */
export const MAX_DEPTH = 65536;

const WIDTH_AT = 0;
const DEPTH_AT = 4;
/** The rest of the header is the subclass's. */
export const GRID_HEADER_BYTES = 8;

export interface Dimensions {
  readonly width: number;
  readonly depth: number;
}

export function areSound({ width, depth }: Dimensions): boolean {
  return width >= 1 && width <= MAX_WIDTH && depth >= 1 && depth <= MAX_DEPTH;
}

export abstract class Grid extends Sketch implements Dimensions {
  constructor(entry: Entry, headerBytes: number) {
    super(entry, headerBytes, SHEET_LINK_BYTES);
  }

  get width(): number {
    return this.entry.block.getUint32(this.entry.valueStart + WIDTH_AT, true);
  }

  get depth(): number {
    return this.entry.block.getUint32(this.entry.valueStart + DEPTH_AT, true);
  }

  protected setDimensions({ width, depth }: Dimensions): void {
    this.entry.block.setUint32(this.entry.valueStart + WIDTH_AT, width, true);
    this.entry.block.setUint32(this.entry.valueStart + DEPTH_AT, depth, true);
  }

  /** The item's cell in each row. */
  protected cellsOf(item: Slice, cellBytes: number, access: Access): Places {
    const { width, depth } = this;
    const { storage } = this.entry;
    const cells = new Places(storage, this.sheet(0), access, depth);
    for (let row = 0; row < depth; row++) {
      // The shifts let V8 divide integers, which is far quicker than `%` on doubles.
      const column = ((murmur32(item, row) >>> 0) % (width >>> 0)) >>> 0;
      cells.aim(row, (row * width + column) * cellBytes);
    }
    cells.fetch();
    storage.memory.spend(depth * VISIT_EFFORT);
    return cells;
  }
}
