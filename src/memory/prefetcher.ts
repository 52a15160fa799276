import { type Handle, type Memory, NULL, offsetOf } from './memory';

/** What is wanted at an address usually runs this far, often into a second cache line. */
const REACH_BYTES = 48;
/** Addresses this far apart leave no cache line out between them. */
const STRIDE_BYTES = 2 * REACH_BYTES;
/** The most addresses that `addRun` takes; the CPU sees by itself that a longer run is being read. */
export const MAX_RUN_ADDRESSES = 4;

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

  addRun(handle: Handle, offset: number, bytes: number): void {
    const end = offset + Math.min(bytes, MAX_RUN_ADDRESSES * STRIDE_BYTES);
    for (let at = offset; at < end; at += STRIDE_BYTES) this.add(handle, at);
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
