import { ARENA_BYTES, handleAt, OFFSET_BITS } from './handle';
import { WORD_BYTES } from './index-segment';
import { type Handle, type Memory, NULL, offsetOf } from './memory';
import { ALIGNMENT_BITS } from './size-classes';

const LINE_BYTES = 64;
/** An address is read here too, which covers a line's worth of bytes wherever they start. */
const REACH_BYTES = LINE_BYTES - (1 << ALIGNMENT_BITS);
/** A longer run is read in this many more places, the same distance apart. */
const RUN_STEPS = 6;
/** The CPU fetches the line between two that are read, and sees by itself that a still longer run is being read. */
const MAX_RUN_BYTES = RUN_STEPS * 2 * LINE_BYTES;
/** With this many waiting, it runs by itself. */
const CAPACITY = 256;

/**
 * Pulls memory into the CPU's cache ahead of its use. JavaScript has no prefetch instruction, but reads in a
 * tight loop wait for memory side by side, where the same reads spread over commands would wait in turn.
 *
 * The CPU looks only a few turns of a loop ahead, and the first read in a page of memory is by far the slowest. So
 * one loop reads the start of everything, and another the rest of the runs: three times as fast as run by run.
 */
export class Prefetcher {
  /** Each in the form of a handle. */
  private readonly addresses = new Int32Array(CAPACITY);
  private count = 0;
  /** Pairs of an address and the words between the places to read after it. */
  private readonly runs = new Int32Array(2 * CAPACITY);
  private runsEnd = 0;

  constructor(private readonly memory: Memory) {}

  /** `offset` is in the handle's block. */
  add(handle: Handle, offset: number = offsetOf(handle)): void {
    if (handle === NULL) return;
    if (this.count === CAPACITY) this.run();
    this.addresses[this.count++] = addressOf(handle, offset);
  }

  addRun(handle: Handle, offset: number, bytes: number): void {
    this.add(handle, offset);
    if (handle === NULL || bytes <= LINE_BYTES) return;
    this.runs[this.runsEnd++] = addressOf(handle, offset);
    this.runs[this.runsEnd++] = (Math.min(bytes, MAX_RUN_BYTES) / (RUN_STEPS * WORD_BYTES)) | 0;
  }

  run(): void {
    this.memory.residue = this.readStarts() ^ this.readRuns();
    this.count = 0;
    this.runsEnd = 0;
  }

  private readStarts(): number {
    const { memory, addresses, count } = this;
    let residue = 0;
    for (let i = 0; i < count; i++) {
      const address = addresses[i];
      const words = memory.words(address);
      const at = offsetOf(address) >>> 2;
      residue ^= words[at] ^ words[at + (REACH_BYTES >>> 2)];
    }
    return residue;
  }

  private readRuns(): number {
    const { memory, runs, runsEnd } = this;
    let residue = 0;
    for (let i = 0; i < runsEnd; i += 2) {
      const words = memory.words(runs[i]);
      const at = offsetOf(runs[i]) >>> 2;
      const step = runs[i + 1];
      residue ^= words[at + step] ^ words[at + 2 * step] ^ words[at + 3 * step];
      residue ^= words[at + 4 * step] ^ words[at + 5 * step] ^ words[at + 6 * step];
    }
    return residue;
  }
}

function addressOf(handle: Handle, offset: number): Handle {
  return handleAt(handle >>> OFFSET_BITS, offset & (ARENA_BYTES - 1));
}
