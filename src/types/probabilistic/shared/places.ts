import type { Block } from '../../../base/bytes/block';
import type { Memory } from '../../../memory/memory';
import type { Storage } from '../../../store/entries/storage';
import { blockOf, type Sheet, startIn } from './sheet';

/** A place has its page, where it is in that page's block, and a mask if it is a bit. */
const PLACE_BYTES = 12;
const START_AT = 4;
const MASK_AT = 8;

export enum Access {
  Read,
  /** The places' pages are made writable as they are found, so that nothing fails once one is written. */
  Write,
}

/**
 * The few scattered places that one item has in a sheet. All are found before any is read, so that the reads wait for
 * memory side by side. The list lies in the server's scratch space, so only the newest is good.
 */
export class Places {
  private readonly memory: Memory;
  private readonly list: Block;

  constructor(
    storage: Storage,
    private readonly sheet: Sheet,
    private readonly access: Access,
    readonly count: number,
  ) {
    this.memory = storage.memory;
    this.list = storage.scratch(count * PLACE_BYTES);
  }

  aim(index: number, offset: number, mask = 0): void {
    const page = this.access === Access.Write ? this.sheet.own(offset) : this.sheet.pageAt(offset);
    this.list.setInt32(index * PLACE_BYTES, page, true);
    this.list.setInt32(index * PLACE_BYTES + START_AT, startIn(page, offset), true);
    this.list.setInt32(index * PLACE_BYTES + MASK_AT, mask, true);
  }

  block(index: number): Block {
    return blockOf(this.memory, this.list.getInt32(index * PLACE_BYTES, true));
  }

  /** In its block. */
  start(index: number): number {
    return this.list.getInt32(index * PLACE_BYTES + START_AT, true);
  }

  /** Gets all into the CPU's cache; see `Prefetcher`. */
  fetch(): void {
    let residue = 0;
    for (let i = 0; i < this.count; i++) residue ^= this.block(i).getUint8(this.start(i));
    this.memory.residue = residue;
  }

  mask(index: number): number {
    return this.list.getInt32(index * PLACE_BYTES + MASK_AT, true);
  }
}
