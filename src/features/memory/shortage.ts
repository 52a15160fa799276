import { ReplyError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import { type Guard, Stage } from '../../engine/dispatch/guards';
import { systemHeadroom } from '../../memory/headroom';
import { type GrowthControl, LARGE_BYTES, type Memory } from '../../memory/memory';
import { requestCollection } from '../../memory/page-source';
import type { Host } from './host';
import { needsMemory } from './needs-memory';

const MIB = 1024 * 1024;
const CHECK_INTERVAL_MS = 1000;
/** With less data than this, the server is not what fills the memory, and refusing writes would save nothing. */
const MIN_DATA_BYTES = 2 * MIB;
/** The next check comes when pages have taken this share of the headroom: others may be taking memory too. */
const CHECK_SHARE = 1 / 32;
/** Slots are rounded up to their size class. */
const SLACK = 1.25;
const ADDRESS_RESERVE_BYTES = 64 * MIB;

const SHORTAGES = {
  system: 'the machine or container is nearly out of memory',
  handles: 'the server holds as much data as it can address',
} as const;

/** Refuses writes before the process runs out of memory, whatever `maxmemory` says. Reads and deletes go on. */
export class MemoryShortage implements GrowthControl {
  /** Replaceable, since a test cannot use up the machine. */
  measureSystem: () => number = systemHeadroom;
  private readonly memory: Memory;
  private checks: Timer | undefined;
  private bytesUntilCheck = MIN_DATA_BYTES;
  /** What is left of the last `reserve`. */
  private promisedBytes = 0;
  private refusal: ReplyError | undefined;
  /** In a shortage, writes may still fill the room that deletes have made below this. */
  private ceilingBytes = Infinity;
  /** The system refused more at this size, which no measurement foretold. */
  private failedAtBytes = Infinity;

  constructor(private readonly engine: Host) {
    this.memory = engine.keyspace.storage.memory;
    this.memory.control = this;
  }

  stop(): void {
    this.checks?.cancel();
    this.memory.control = undefined;
  }

  reserve(bytes: number): boolean {
    const needed = bytes * SLACK;
    const fits = needed <= Math.min(this.check(), this.memory.addressableBytes);
    this.promisedBytes = fits && this.memory.source.couldTake(needed) ? needed : 0;
    return this.promisedBytes > 0;
  }

  permits(bytes: number): boolean {
    const isPromised = bytes <= this.promisedBytes;
    this.promisedBytes = Math.max(0, this.promisedBytes - bytes);
    this.bytesUntilCheck -= bytes;
    if (this.bytesUntilCheck > 0) return true;
    const headroom = this.check();
    if (bytes >= LARGE_BYTES) this.bytesUntilCheck = 0;
    return bytes < LARGE_BYTES || isPromised || bytes <= headroom;
  }

  failed(): void {
    this.failedAtBytes = this.memory.usedBytes;
    this.check();
  }

  private recheck(): void {
    this.promisedBytes = 0;
    if (this.failedAtBytes < Infinity && this.memory.source.restoreReserve()) this.failedAtBytes = Infinity;
    this.check();
    // Pages that were freed stay resident until then.
    if (this.refusal) requestCollection();
  }

  /** Starts or ends a shortage, and returns how much the system has left. */
  private check(): number {
    this.checks ??= this.engine.clock.every(CHECK_INTERVAL_MS, () => this.recheck());
    const { usedBytes, addressableBytes } = this.memory;
    const system = Math.min(this.measureSystem(), this.failedAtBytes - usedBytes);
    const handles = addressableBytes - ADDRESS_RESERVE_BYTES;
    const least = Math.min(system, handles);
    this.bytesUntilCheck = least * CHECK_SHARE;
    if (least > 0 || usedBytes < MIN_DATA_BYTES) this.endShortage();
    else this.beginShortage(system <= 0 ? SHORTAGES.system : SHORTAGES.handles, usedBytes);
    return system;
  }

  private beginShortage(reason: string, ceilingBytes: number): void {
    if (!this.refusal) this.engine.log.warn(`Refusing writes: ${reason}.`);
    this.refusal = new ReplyError(`OOM command not allowed when ${reason}.`);
    this.ceilingBytes = Math.min(this.ceilingBytes, ceilingBytes);
    this.engine.dispatcher.guards.toggle(Stage.Room, this.guard, true);
  }

  private endShortage(): void {
    if (!this.refusal) return;
    this.engine.log.info('Accepting writes again: there is memory to spare.');
    this.refusal = undefined;
    this.ceilingBytes = Infinity;
    this.engine.dispatcher.guards.toggle(Stage.Room, this.guard, false);
  }

  private readonly guard: Guard = (client, command, args) => {
    if (this.memory.usedBytes >= this.ceilingBytes && needsMemory(client, command, args)) throw this.refusal;
  };
}
