import { ignoreShortage } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import { runSlice } from '../../base/time/slices';
import type { Memory } from '../../memory/memory';
import { requestCollection } from '../../memory/page-source';
import { CompactionCounts, CompactionPass } from '../../store/compaction-pass';
import type { KeyTable } from '../../store/key-table';
import type { SnapshotTaking } from '../offers/persistence';
import type { Host } from './host';

const MIB = 1024 * 1024;
const CHECK_INTERVAL_MS = 250;
/** The pause between slices while clients are at work, which leaves them over nine tenths of the CPU. */
const REST_MS = 15;
/** An arena or page is worth emptying when it is less full than this. */
const SPARSE_FILL = 0.8;
/** A round starts when free space is above both of these; the second is a share of what is in use. */
const MIN_WASTE_BYTES = 8 * MIB;
const MIN_WASTE_SHARE = 0.25;
/** What a round moves exists twice until it ends, so it moves this much, or this share of the data if more. */
const ROUND_BYTES = 64 * MIB;
const ROUND_SHARE = 0.125;

/** Gives memory back in the background: empties sparse arenas in rounds of short slices, and lets go of them. */
export class Compaction {
  workedMs = 0;
  readonly counts: CompactionCounts = new CompactionCounts();
  private readonly memory: Memory;
  private readonly checks: Timer;
  private nextSlice: Timer | undefined;
  /** What is left of the running round. */
  private passes: { readonly table?: KeyTable; step(): boolean }[] = [];
  private isPurgeWanted = false;
  private lastUsedBytes = 0;
  private wasteAtStart = 0;
  /** Waste that a round could not reduce, and that must not start one after another. */
  private stubbornWaste = 0;

  private readsAtLastSlice = 0;

  constructor(
    private readonly engine: Host,
    private readonly snapshots: SnapshotTaking,
  ) {
    this.memory = engine.keyspace.storage.memory;
    this.checks = engine.clock.every(CHECK_INTERVAL_MS, () => this.check());
  }

  get isRunning(): boolean {
    return this.isPurgeWanted || this.passes.length > 0;
  }

  resetStats(): void {
    this.workedMs = 0;
    Object.assign(this.counts, new CompactionCounts());
  }

  stop(): void {
    this.checks.cancel();
    this.nextSlice?.cancel();
  }

  /** Starts a round soon, however little there is to gain. */
  purge(): void {
    this.isPurgeWanted = true;
    this.nextSlice ??= this.engine.clock.soon(() => {
      this.nextSlice = undefined;
      this.check();
    });
  }

  private get waste(): number {
    return this.memory.reservedBytes - this.memory.usedBytes;
  }

  /** A snapshot or a load may be in the middle of a value. */
  private get mayMove(): boolean {
    const { keyspace, dispatcher } = this.engine;
    return !this.snapshots.isRunning && !keyspace.replaying && dispatcher.depth === 0;
  }

  private check(): void {
    const { memory, engine } = this;
    // While much is being freed, pages empty by themselves.
    const isShrinking =
      memory.usedBytes < this.lastUsedBytes - MIB || engine.keyspace.storage.reclaimer.pending > 0;
    this.lastUsedBytes = memory.usedBytes;
    if (this.nextSlice) return;
    if (memory.trim()) requestCollection();
    if (!this.mayMove) return;
    if (this.passes.length > 0) return this.work();
    this.stubbornWaste = Math.min(this.stubbornWaste, this.waste);
    const isWasteful =
      this.waste - this.stubbornWaste > Math.max(MIN_WASTE_BYTES, memory.usedBytes * MIN_WASTE_SHARE);
    if (this.isPurgeWanted || (isWasteful && !isShrinking && engine.config.get('activedefrag')))
      this.startRound();
  }

  private startRound(): void {
    const { memory, engine } = this;
    this.isPurgeWanted = false;
    this.wasteAtStart = this.waste;
    if (memory.startDraining(SPARSE_FILL, Math.max(ROUND_BYTES, memory.usedBytes * ROUND_SHARE))) {
      this.passes = engine.keyspace.databases.map(({ table }) => new CompactionPass(table, this.counts));
      engine.keyspace.hooks.compacting.emit((step) => this.passes.push({ step }));
    }
    this.work();
  }

  private work(): void {
    const { clock, keyspace } = this.engine;
    this.nextSlice?.cancel();
    this.nextSlice = undefined;
    if (!this.mayMove) return;
    // A table that was flushed meanwhile is being taken apart.
    this.passes = this.passes.filter(
      (pass) => !pass.table || keyspace.databases.some(({ table }) => table === pass.table),
    );
    const startedAt = clock.elapsedMs();
    try {
      runSlice(clock, this.step);
    } catch (error) {
      ignoreShortage(error);
      this.passes = [];
    }
    this.workedMs += clock.elapsedMs() - startedAt;
    if (this.passes.length > 0) this.scheduleSlice();
    else this.endRound();
  }

  private readonly step = (): boolean => {
    if (this.passes.length > 0 && !this.passes[0].step()) this.passes.shift();
    return this.passes.length > 0;
  };

  private scheduleSlice(): void {
    const { clock, stats } = this.engine;
    const isIdle = stats.reads === this.readsAtLastSlice;
    this.readsAtLastSlice = stats.reads;
    this.nextSlice = isIdle ? clock.soon(() => this.work()) : clock.every(REST_MS, () => this.work());
  }

  private endRound(): void {
    this.memory.stopDraining();
    if (this.memory.trim()) requestCollection();
    if (this.waste > this.wasteAtStart - MIB) this.stubbornWaste = this.waste;
  }
}
