import { type Block, copyBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import { ChunkDirectory } from './chunk-directory';

const COMPACTION_STEP = 256;

/** A directory that also owns its chunks' memory. It moves their bytes about, and knows nothing of elements. */
export class ChunkSlots extends ChunkDirectory {
  slotBytes = 0;

  constructor(readonly memory: Memory) {
    super();
  }

  capacity(chunk: number): number {
    return this.memory.capacity(this.handle(chunk));
  }

  /** Like `remove`, and frees the chunks too. */
  discard(from: number, to: number): void {
    for (let chunk = from; chunk < to; chunk++) this.free(this.handle(chunk));
    this.remove(from, to);
  }

  blockOf(chunk: number): Block {
    return this.memory.block(this.handle(chunk));
  }

  runOf(chunk: number): Slice {
    return new Slice(this.blockOf(chunk), this.start(chunk), this.usedBytes(chunk));
  }

  usedBytes(chunk: number): number {
    return this.end(chunk) - this.start(chunk);
  }

  roomBefore(chunk: number): number {
    return this.start(chunk) - offsetOf(this.handle(chunk));
  }

  roomAfter(chunk: number): number {
    const handle = this.handle(chunk);
    return offsetOf(handle) + this.memory.capacity(handle) - this.end(chunk);
  }

  insertCopy(chunk: number, firstIndex: number, run: Slice): void {
    const handle = this.allocate(run.length);
    run.copyTo(this.memory.block(handle), offsetOf(handle));
    this.insert(chunk, firstIndex);
    this.place(chunk, handle, offsetOf(handle), offsetOf(handle) + run.length);
  }

  trim(chunk: number): void {
    this.refit(chunk, this.end(chunk), 0, 0);
  }

  /** A splice that moves the chunk to a slot of the right size. */
  refit(chunk: number, at: number, removed: number, inserted: number): number {
    const block = this.blockOf(chunk);
    const headBytes = at - this.start(chunk);
    const tailBytes = this.end(chunk) - at - removed;
    const handle = this.allocate(headBytes + inserted + tailBytes);
    const gap = offsetOf(handle) + headBytes;
    copyBytes(block, this.start(chunk), this.memory.block(handle), offsetOf(handle), headBytes);
    copyBytes(block, at + removed, this.memory.block(handle), gap + inserted, tailBytes);
    this.free(this.handle(chunk));
    this.place(chunk, handle, offsetOf(handle), gap + inserted + tailBytes);
    return gap;
  }

  /** See `LargeValue`. */
  compact(cursor: number): number {
    const to = Math.min(this.length, cursor + COMPACTION_STEP);
    for (let chunk = cursor; chunk < to; chunk++) {
      const old = this.handle(chunk);
      const moved = this.memory.relocate(old);
      const shift = offsetOf(moved) - offsetOf(old);
      this.place(chunk, moved, this.start(chunk) + shift, this.end(chunk) + shift);
    }
    return to < this.length ? to : 0;
  }

  dismantle(count: number): boolean {
    for (let freed = 0; freed < count && this.length > 0; freed++) this.free(this.handle(--this.length));
    return this.length === 0;
  }

  allocate(bytes: number): Handle {
    const handle = this.memory.allocate(bytes);
    this.slotBytes += this.memory.capacity(handle);
    return handle;
  }

  private free(handle: Handle): void {
    this.slotBytes -= this.memory.capacity(handle);
    this.memory.free(handle);
  }
}
