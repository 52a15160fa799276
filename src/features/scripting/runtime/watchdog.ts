import type { Host as LuaHost } from '../../../lua/machine';
import { measureHeap } from '../../../memory/headroom';
import type { MemoryOffer } from '../../offers/memory';
import type { Host } from '../host';
import { NO_MEMORY } from './errors';
import { HeapMeter, type RunRules } from './heap-meter';

/** How long a busy script runs between turns of the event loop. */
const SLICE_MS = 2;
/** A script cannot allocate more than some megabytes in this time, in pieces too small to be announced. */
const MEMORY_CHECK_MS = 1;

/** Watches the time and the memory of the running script. A short script never makes it read either. */
export class Watchdog implements LuaHost, RunRules {
  readonly meter: HeapMeter;
  limitBytes = 0;
  keepsState = false;
  private configuredBytes = 0;
  private limitMs = 0;
  private startedAt: number | undefined = undefined;
  private pauseAt = Infinity;
  private memoryCheckedAt = 0;
  private stateCheckedAt = 0;
  private readonly createdAt: number;

  constructor(
    private readonly engine: Host,
    memory: MemoryOffer,
  ) {
    this.meter = new HeapMeter(engine, memory);
    this.createdAt = engine.clock.elapsedMs();
    engine.config.watch('script-memory-limit', (bytes) => {
      this.configuredBytes = bytes;
    });
  }

  get runningMs(): number {
    const now = this.engine.clock.elapsedMs();
    this.startedAt ??= now;
    return now - this.startedAt;
  }

  /** The script is to pause after `limitMs`. A log or a primary's stream can neither wait nor be refused by a setting. */
  begin(limitMs: number, isReplaying: boolean, keepsState: boolean): void {
    this.limitMs = isReplaying ? Infinity : limitMs;
    this.limitBytes = isReplaying ? Infinity : this.configuredBytes;
    this.keepsState = keepsState && !isReplaying;
    this.pauseAt = this.limitMs;
    this.startedAt = undefined;
    this.meter.beginRun();
  }

  beginSlice(): void {
    this.pauseAt = this.runningMs + SLICE_MS;
    this.meter.resumeRun();
    this.checkMemory(0);
  }

  /** Before a call of a function whose library keeps state, which calls too short to be watched can grow. */
  checkState(): void {
    const now = this.engine.clock.elapsedMs();
    if (now - this.stateCheckedAt < MEMORY_CHECK_MS) return;
    this.checkMemory(0);
    this.stateCheckedAt = now;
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
    if (!this.meter.allows(extraBytes, this)) throw NO_MEMORY;
  }

  usedBytes(): number {
    return measureHeap().usedBytes;
  }

  random(): number {
    return this.engine.random.fraction();
  }

  elapsedSeconds(): number {
    return (this.engine.clock.elapsedMs() - this.createdAt) / 1000;
  }
}
