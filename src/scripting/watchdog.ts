import type { Engine } from '../engine/engine';
import { Abort } from '../lua/errors';
import type { Host } from '../lua/machine';

/** How long a busy script runs between turns of the event loop. */
const SLICE_MS = 2;
/** A script cannot allocate more than some megabytes in this time, in pieces too small to be announced. */
const MEMORY_CHECK_MS = 1;
/** Closer to V8's limit than this, one more array could end the process. */
const MAX_HEAP_SHARE = 0.6;

/** Watches the time and the memory of the running script. A short script never makes it read either. */
export class Watchdog implements Host {
  private limitMs = 0;
  private startedAt: number | undefined = undefined;
  private pauseAt = Infinity;
  private memoryCheckedAt = 0;
  private baselineBytes: number | undefined = undefined;
  private readonly createdAt: number;

  constructor(private readonly engine: Engine) {
    this.createdAt = engine.clock.elapsedMs();
  }

  get runningMs(): number {
    const now = this.engine.clock.elapsedMs();
    this.startedAt ??= now;
    return now - this.startedAt;
  }

  /** The script is to pause after this long. */
  begin(limitMs: number): void {
    this.limitMs = limitMs;
    this.pauseAt = limitMs;
    this.startedAt = undefined;
    this.baselineBytes = undefined;
  }

  beginSlice(): void {
    this.pauseAt = this.runningMs + SLICE_MS;
  }

  shouldPause(): boolean {
    const { runningMs } = this;
    const now = (this.startedAt as number) + runningMs;
    if (now - this.memoryCheckedAt >= MEMORY_CHECK_MS) {
      this.memoryCheckedAt = now;
      this.checkMemory(0);
    }
    return runningMs >= this.pauseAt;
  }

  isOverdue(): boolean {
    return this.runningMs >= this.limitMs;
  }

  checkMemory(extraBytes: number): void {
    const { keyspace, config } = this.engine;
    const heap = heapStatistics();
    const used = heap.used_heap_size + heap.external_memory - keyspace.storage.memory.usedBytes;
    // What a collection frees was not the script's to begin with.
    this.baselineBytes = Math.min(used, this.baselineBytes ?? used);
    if (
      used + extraBytes - this.baselineBytes > config.get('script-memory-limit') ||
      heap.used_heap_size + extraBytes > heap.heap_size_limit * MAX_HEAP_SHARE
    ) {
      throw new Abort('ERR not enough memory');
    }
  }

  usedBytes(): number {
    return heapStatistics().used_heap_size;
  }

  random(): number {
    return this.engine.random.fraction();
  }

  elapsedSeconds(): number {
    return (this.engine.clock.elapsedMs() - this.createdAt) / 1000;
  }
}

function heapStatistics(): import('node:v8').HeapInfo {
  // Loaded on first use, as it takes some milliseconds.
  return process.getBuiltinModule('node:v8').getHeapStatistics();
}
