// Tells how much of V8's heap scripts hold, and keeps them from filling it, which would end the process.
//
// No Lua value carries a size, so what a run holds is how far the heap has grown under it. That is cheap to read, but
// includes garbage: a run that seems too large is measured again after a collection, and only then refused. The heap
// may belong to a host program, so a run is judged by the room that it found, and never by how full the heap is.
// Likewise, libraries that keep state are refused only when the heap is seen to go on growing under their calls.

import { runInNewContext } from 'node:vm';
import { type Heap, measureHeap } from '../../../memory/headroom';
import type { MemoryOffer } from '../../offers/memory';
import type { Host } from '../host';

const MIB = 1024 * 1024;
/** Of the room that a run found. The rest is for garbage, and for V8 to work in. */
const RUN_SHARE = 0.5;
/** A run may hold this much however full the heap is, and this much without a look at the machine's memory. */
const SMALL_RUN_BYTES = 2 * MIB;
const LARGE_RUN_BYTES = 32 * MIB;
/** Garbage may take a run this far past its limit, so that collections stay apart. */
const GARBAGE_FACTOR = 1.25;
/** What V8 holds to its limit is whole pages, gaps and all, into which it may have to move all that is young. */
const PAGES_SHARE = 0.95;
/** More than scripts can allocate between two looks. What else the heap gains between runs is not theirs. */
const UNSEEN_BYTES = 8 * MIB;
/** A heap that is found this full is marked. Libraries are refused once it has gained a share of the room left then. */
const MARK_SHARE = 0.5;
const LIBRARIES_SHARE = 1 / 3;
/** V8 ends the process if the heap stays this full while collections take most of the time. */
const CRITICAL_SHARE = 0.8;
/** So there, a collection is followed by a rest of this many times its length. */
const CRITICAL_REST = 2;
/** Once libraries have been found to hold too much, they are refused for this many times as long as that took. */
const REFUSAL_FACTOR = 20;

export interface RunRules {
  /** `script-memory-limit`. */
  readonly limitBytes: number;
  /** Whether what the run allocates can outlive it, in a library. */
  readonly keepsState: boolean;
}

/** Node offers V8's collector only to a context that is made while a flag is set. */
function obtainCollector(): (options?: { type: 'minor' }) => void {
  const exposed = runInNewContext('globalThis.gc');
  if (exposed) return exposed;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--expose-gc');
  const collector = runInNewContext('gc');
  setFlagsFromString('--no-expose-gc');
  return collector;
}

export class HeapMeter {
  private heap: Heap = { limitBytes: 0, usedBytes: 0, youngBytes: 0, oldPageBytes: 0 };
  /** The heap without the run. Infinity until the run is first looked at. */
  private baselineBytes = Infinity;
  /** The same of the old generation, which gives the room: young garbage comes on top of V8's limit. */
  private oldBaselineBytes = Infinity;
  /** Undefined while the heap is not marked, and again once it has shrunk or a host has filled it further. */
  private markBytes: number | undefined = undefined;
  /** Whether anything but a script has run since the last look. */
  private wasAway = true;
  private collector: ReturnType<typeof obtainCollector> | undefined = undefined;
  private lookedAt = 0;
  private librariesRefusedUntil = 0;

  constructor(
    private readonly engine: Host,
    private readonly memory: MemoryOffer,
  ) {}

  beginRun(): void {
    this.baselineBytes = Infinity;
    this.oldBaselineBytes = Infinity;
    this.wasAway = true;
  }

  resumeRun(): void {
    this.wasAway = true;
  }

  /** Makes the next refusal wait for a collection. */
  libraryRemoved(): void {
    this.librariesRefusedUntil = 0;
  }

  /** Whether the run may take this much more. */
  allows(extraBytes: number, rules: RunRules): boolean {
    if (this.fits(extraBytes, rules, GARBAGE_FACTOR)) return true;
    const startedAt = this.lookedAt;
    if (rules.keepsState && startedAt < this.librariesRefusedUntil) return false;
    this.collector ??= obtainCollector();
    this.collector({ type: 'minor' });
    if (this.fits(extraBytes, rules, 1)) return true;
    this.collector();
    this.look();
    if (rules.keepsState)
      this.markBytes ??= Math.max(this.oldBaselineBytes, this.heap.limitBytes * MARK_SHARE);
    if (this.fits(extraBytes, rules, 1)) return true;
    if (!rules.keepsState || this.librariesFit(0, 1))
      return this.grownBytes + extraBytes <= Math.min(SMALL_RUN_BYTES, rules.limitBytes);
    this.librariesRefusedUntil = this.lookedAt + (this.lookedAt - startedAt) * REFUSAL_FACTOR;
    return false;
  }

  private get grownBytes(): number {
    return this.heap.usedBytes - this.baselineBytes;
  }

  private get oldBytes(): number {
    return this.heap.usedBytes - this.heap.youngBytes;
  }

  /** It stops short of a critical heap, where a busy machine is enough to end the process. */
  private get runShareBytes(): number {
    const { heap, oldBaselineBytes } = this;
    const safeBytes = Math.max(SMALL_RUN_BYTES, heap.limitBytes * CRITICAL_SHARE - oldBaselineBytes);
    return Math.min((heap.limitBytes - oldBaselineBytes) * RUN_SHARE, safeBytes);
  }

  private fits(extraBytes: number, { limitBytes, keepsState }: RunRules, factor: number): boolean {
    this.look();
    const { heap, oldBaselineBytes } = this;
    const held = this.grownBytes + extraBytes;
    return (
      held <= limitBytes * factor &&
      heap.oldPageBytes + heap.youngBytes + extraBytes <= heap.limitBytes * PAGES_SHARE &&
      heap.usedBytes + extraBytes - oldBaselineBytes <= this.runShareBytes * factor &&
      (held <= LARGE_RUN_BYTES * factor || extraBytes < this.memory.systemHeadroom()) &&
      (!keepsState || this.librariesFit(extraBytes, factor))
    );
  }

  private librariesFit(extraBytes: number, factor: number): boolean {
    const { limitBytes } = this.heap;
    const used = this.oldBytes + extraBytes;
    const { markBytes } = this;
    const ceiling =
      markBytes === undefined
        ? limitBytes * MARK_SHARE
        : markBytes + (limitBytes - markBytes) * LIBRARIES_SHARE;
    return limitBytes - used >= (limitBytes - ceiling) / factor || ceiling > limitBytes - UNSEEN_BYTES;
  }

  private look(): void {
    const before = this.oldBytes;
    const usedBefore = this.heap.usedBytes;
    this.heap = measureHeap();
    const { oldBytes, heap } = this;
    const foreignGain = this.wasAway && oldBytes > usedBefore + UNSEEN_BYTES ? oldBytes - before : 0;
    // What a collection frees below these was not the run's to begin with.
    this.baselineBytes = Math.min(this.baselineBytes + foreignGain, heap.usedBytes);
    this.oldBaselineBytes = Math.min(this.oldBaselineBytes + foreignGain, oldBytes);
    if (foreignGain > 0 || heap.usedBytes < heap.limitBytes * MARK_SHARE) this.markBytes = undefined;
    const isCritical = Math.min(before, oldBytes) > heap.limitBytes * CRITICAL_SHARE;
    if (isCritical && oldBytes !== before && !this.wasAway) this.rest();
    this.wasAway = false;
    this.lookedAt = this.engine.clock.elapsedMs();
  }

  private rest(): void {
    const restMs = (this.engine.clock.elapsedMs() - this.lookedAt) * CRITICAL_REST;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, restMs);
  }
}
