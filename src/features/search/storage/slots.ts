import { copyBytes } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../../memory/memory';

export const WORD_BYTES = 4;

/** Takes a slot, and gives the handle to keep in its place. */
export type SlotMap = (handle: Handle) => Handle;

/**
 * Hands over all the slots of something, a few at each step. That serves to
 * free it and to compact it. Writes may come between the steps.
 */
export type SlotWalk = Generator<void, void>;

/** Where a slot starts in `memory.words(handle)`. */
export function wordOf(handle: Handle): number {
  return offsetOf(handle) >>> 2;
}

/** The store's memory, with a count of what one part of an index holds of it. */
export class Account {
  bytes = 0;

  constructor(readonly memory: Memory) {}

  allocate(bytes: number): Handle {
    const handle = this.memory.allocate(bytes);
    this.bytes += this.memory.capacity(handle);
    return handle;
  }

  free(handle: Handle): void {
    this.bytes -= this.memory.capacity(handle);
    this.memory.free(handle);
  }

  /** A slot with a length and then the bytes. */
  store(bytes: Slice): Handle {
    const handle = this.allocate(WORD_BYTES + bytes.length);
    this.memory.words(handle)[wordOf(handle)] = bytes.length;
    copyBytes(
      bytes.block,
      bytes.start,
      this.memory.block(handle),
      offsetOf(handle) + WORD_BYTES,
      bytes.length,
    );
    return handle;
  }

  /** What `store` has put in the slot. */
  stored(handle: Handle): Slice {
    const length = this.memory.words(handle)[wordOf(handle)];
    return new Slice(this.memory.block(handle), offsetOf(handle) + WORD_BYTES, length);
  }
}
