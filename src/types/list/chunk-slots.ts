import { type Block, copyBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Handle, offsetOf } from '../../memory/memory';
import { ChunkDirectory } from './chunk-directory';

/** A directory that also looks after its chunks' memory. It moves their bytes about, and knows nothing of elements. */
export class ChunkSlots extends ChunkDirectory {
  capacity(chunk: number): number {
    return this.memory.capacity(this.handle(chunk));
  }

  blockOf(chunk: number): Block {
    return this.memory.block(this.handle(chunk));
  }

  runOf(chunk: number): Slice {
    return new Slice(this.blockOf(chunk), this.start(chunk), this.usedBytes(chunk));
  }

  /** Like `insert`, and returns a slot of this size for the caller to `place`. */
  insertSlot(chunk: number, firstIndex: number, bytes: number): Handle {
    const handle = this.memory.allocate(bytes);
    try {
      this.insert(chunk, firstIndex);
    } catch (error) {
      this.memory.free(handle);
      throw error;
    }
    return handle;
  }

  trim(chunk: number): void {
    this.refit(chunk, this.end(chunk), 0, 0);
  }

  /** A splice that moves the chunk to a slot of the right size. */
  refit(chunk: number, at: number, removed: number, inserted: number): number {
    const { memory } = this;
    const block = this.blockOf(chunk);
    const headBytes = at - this.start(chunk);
    const tailBytes = this.end(chunk) - at - removed;
    const handle = memory.allocate(headBytes + inserted + tailBytes);
    const gap = offsetOf(handle) + headBytes;
    copyBytes(block, this.start(chunk), memory.block(handle), offsetOf(handle), headBytes);
    copyBytes(block, at + removed, memory.block(handle), gap + inserted, tailBytes);
    memory.free(this.handle(chunk));
    this.place(chunk, handle, offsetOf(handle), gap + inserted + tailBytes);
    return gap;
  }
}
