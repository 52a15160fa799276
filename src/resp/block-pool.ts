import { Block } from '../base/block';

const MIN_BLOCK_BYTES = 4 * 1024;
const MAX_POOLED_BYTES = 8 * 1024 * 1024;

/** Output blocks that writers borrow between a first write and a flush, so an idle client holds none. */
export class BlockPool {
  private readonly free: Block[] = [];
  private pooledBytes = 0;

  take(minBytes: number): Block {
    const block = this.free.pop();
    if (block) {
      this.pooledBytes -= block.size;
      if (block.size >= minBytes) return block;
    }
    return Block.allocate(Math.max(minBytes, MIN_BLOCK_BYTES));
  }

  give(block: Block): void {
    if (this.pooledBytes + block.size > MAX_POOLED_BYTES) return;
    this.pooledBytes += block.size;
    this.free.push(block);
  }
}
