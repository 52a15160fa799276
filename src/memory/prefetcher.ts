import { type Handle, type Memory, NULL, offsetOf } from './memory';

/** What is wanted at an address usually runs this far, often into a second cache line. */
const REACH_BYTES = 48;

/**
 * Pulls memory into the CPU's cache ahead of its use. JavaScript has no prefetch instruction, but reads in a
 * tight loop wait for memory side by side, where the same reads spread over commands would wait in turn.
 */
export class Prefetcher {
  private readonly handles: Int32Array;
  private readonly offsets: Int32Array;
  private count = 0;

  constructor(
    private readonly memory: Memory,
    capacity: number,
  ) {
    this.handles = new Int32Array(capacity);
    this.offsets = new Int32Array(capacity);
  }

  /** `offset` is in the handle's block. */
  add(handle: Handle, offset: number = offsetOf(handle)): void {
    if (handle === NULL) return;
    this.handles[this.count] = handle;
    this.offsets[this.count++] = offset;
  }

  run(): void {
    const { memory, handles, offsets, count } = this;
    let residue = 0;
    for (let i = 0; i < count; i++) {
      const block = memory.block(handles[i]);
      const offset = offsets[i];
      residue ^= block.getUint8(offset);
      if (offset + REACH_BYTES < block.size) residue ^= block.getUint8(offset + REACH_BYTES);
    }
    memory.residue = residue;
    this.count = 0;
  }
}
