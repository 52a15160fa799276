import { type Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { type Handle, type Memory, NULL, offsetOf } from '../../memory/memory';

/**
 * A view of a part of a value that has a slot to itself, and may share that with a fork. A change may move it, so
 * whoever refers to it reads `handle` again afterwards.
 */
export abstract class SlotView {
  handle: Handle = NULL;
  protected block: Block = EMPTY_BLOCK;
  protected start = 0;

  constructor(protected readonly memory: Memory) {}

  abstract get usedBytes(): number;

  open(handle: Handle): this {
    this.handle = handle;
    this.block = this.memory.block(handle);
    this.start = offsetOf(handle);
    return this;
  }

  /** Comes before any change, with the bytes that will be in use. It is the only part that can fail. */
  protected makeWritable(bytes: number): void {
    const { memory, handle } = this;
    if (bytes <= memory.capacity(handle) && !memory.isShared(handle)) return;
    const { usedBytes } = this;
    this.open(memory.reallocate(handle, Math.max(bytes, usedBytes), usedBytes));
  }

  /** Gives back room that is no longer needed. */
  protected trim(): void {
    const { usedBytes } = this;
    this.open(this.memory.splice(this.handle, usedBytes, usedBytes, 0, 0));
  }
}
