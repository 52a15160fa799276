import { ARENA_BYTES, handleAt, OFFSET_BITS } from './handle';
import { type Handle, type Memory, NULL, offsetOf } from './memory';

/** What is wanted at an address usually runs this far, often into a second cache line. */
const REACH_BYTES = 48;
/** Addresses this far apart leave no cache line out between them. */
const STRIDE_BYTES = 2 * REACH_BYTES;
/** The most addresses that `addRun` takes; the CPU sees by itself that a longer run is being read. */
export const MAX_RUN_ADDRESSES = 4;
/** With this many waiting, it runs by itself. */
const CAPACITY = 256;

/**
 * Pulls memory into the CPU's cache ahead of its use. JavaScript has no prefetch instruction, but reads in a
 * tight loop wait for memory side by side, where the same reads spread over commands would wait in turn.
 */
export class Prefetcher {
  /** Each in the form of a handle. */
  private readonly addresses = new Int32Array(CAPACITY);
  private count = 0;

  constructor(private readonly memory: Memory) {}

  /** `offset` is in the handle's block. */
  add(handle: Handle, offset: number = offsetOf(handle)): void {
    if (handle === NULL) return;
    if (this.count === CAPACITY) this.run();
    this.addresses[this.count++] = handleAt(handle >>> OFFSET_BITS, offset & (ARENA_BYTES - 1));
  }

  addRun(handle: Handle, offset: number, bytes: number): void {
    const end = offset + Math.min(bytes, MAX_RUN_ADDRESSES * STRIDE_BYTES);
    for (let at = offset; at < end; at += STRIDE_BYTES) this.add(handle, at);
  }

  run(): void {
    const { memory, addresses, count } = this;
    let residue = 0;
    for (let i = 0; i < count; i++) {
      const words = memory.words(addresses[i]);
      const at = offsetOf(addresses[i]) >>> 2;
      residue ^= words[at] ^ words[at + (REACH_BYTES >>> 2)];
    }
    memory.residue = residue;
    this.count = 0;
  }
}
