import { Block } from './block';

const MIN_BLOCK_BYTES = 4 * 1024;
const MAX_POOLED_BYTES = 32 * 1024 * 1024;

/** Blocks that connections borrow while they have bytes in flight, so that an idle one holds none. */
export class BlockPool {
  private free: Block[] = [];
  private pooledBytes = 0;

  take(minBytes: number): Block {
    const { free } = this;
    for (let i = free.length - 1; i >= 0; i--) {
      const block = free[i];
      if (block.size < minBytes) continue;
      free[i] = free[free.length - 1];
      free.pop();
      this.pooledBytes -= block.size;
      return block;
    }
    return Block.allocate(Math.max(minBytes, MIN_BLOCK_BYTES));
  }

  give(block: Block): void {
    if (this.pooledBytes + block.size > MAX_POOLED_BYTES) return;
    this.pooledBytes += block.size;
    this.free.push(block);
  }

  /** Lets go of all blocks. Call it now and then, so that a burst's memory does not stay for good. */
  shed(): void {
    this.free = [];
    this.pooledBytes = 0;
  }
}
