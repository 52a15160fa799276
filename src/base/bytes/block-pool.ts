import { Hook } from '../hook';
import { Block } from './block';
import { BlockSlabs } from './block-slabs';

const MIB = 1024 * 1024;
const MIN_BLOCK_BYTES = 4 * 1024;
const MAX_POOLED_BYTES = 32 * MIB;
/** A server that needs no more than this between two calls of `shed` has no slab. */
const MAX_LOOSE_BYTES = 4 * MIB;
/** A larger block is only for those who need a fair share of it, since a borrower may keep it for long. */
const MAX_ALL_PURPOSE_BYTES = MIB;
const MIN_NEEDED_SHARE = 1 / 16;

export function isOversized(block: Block, neededBytes: number): boolean {
  return block.size > MAX_ALL_PURPOSE_BYTES && neededBytes < block.size * MIN_NEEDED_SHARE;
}

/** Blocks that connections borrow while they have bytes in flight, so that an idle one holds none. */
export class BlockPool {
  /** A burst is over, and its memory only waits for the garbage collector. */
  readonly burstEnded: Hook = new Hook();
  private readonly slabs = new BlockSlabs();
  private free: Block[] = [];
  private pooledBytes = 0;
  private looseBytes = 0;

  take(minBytes: number): Block {
    const { free } = this;
    for (let i = free.length - 1; i >= 0; i--) {
      const block = free[i];
      if (block.size < minBytes || isOversized(block, minBytes)) continue;
      free[i] = free[free.length - 1];
      free.pop();
      this.pooledBytes -= block.size;
      return block;
    }
    return this.allocate(Math.max(minBytes, MIN_BLOCK_BYTES));
  }

  give(block: Block): void {
    if (this.pooledBytes + block.size > MAX_POOLED_BYTES) return this.slabs.give(block);
    this.pooledBytes += block.size;
    this.free.push(block);
  }

  /** Lets go of all blocks. Call it now and then, so that a burst's memory does not stay for good. */
  shed(): void {
    for (const block of this.free) this.slabs.give(block);
    this.free = [];
    this.pooledBytes = 0;
    this.looseBytes = 0;
    if (this.slabs.age() > MAX_LOOSE_BYTES) this.burstEnded.emit();
  }

  private allocate(bytes: number): Block {
    const block = this.looseBytes + bytes > MAX_LOOSE_BYTES ? this.slabs.take(bytes) : undefined;
    if (block) return block;
    this.looseBytes += bytes;
    return Block.allocate(bytes);
  }
}
