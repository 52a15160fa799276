import type { Timer } from '../../base/time/clock';
import type { Peak } from '../offers/monitoring';
import { Lateness } from './expiry-health';
import type { Host } from './host';

const READING_INTERVAL_MS = 1000;
const NO_PEAK: Peak = { bytes: -1, atMs: 0 };

type Counter = 'commands' | 'inputBytes' | 'outputBytes';
type Reading = Readonly<Record<Counter | 'atMs', number>>;

/** The figures in INFO that have to be followed over time. */
export class Metrics {
  expiryLateness: Lateness;
  private peak = NO_PEAK;
  private older: Reading;
  private newer: Reading;
  private timer: Timer | undefined;

  constructor(private readonly engine: Host) {
    this.newer = { commands: 0, inputBytes: 0, outputBytes: 0, atMs: engine.clock.elapsedMs() };
    this.older = this.newer;
    this.expiryLateness = new Lateness(this.newer.atMs);
    const { keyExpiring, memberExpiring } = engine.keyspace.hooks;
    keyExpiring.add((_db, _entry, deadline) => this.expired(deadline));
    memberExpiring.add((_db, _entry, { deadline }) => this.expired(deadline));
  }

  start(): void {
    this.timer = this.engine.clock.every(READING_INTERVAL_MS, () => {
      this.older = this.newer;
      this.newer = this.read();
      this.peakMemory();
      this.expiryLateness.age(this.newer.atMs);
    });
  }

  stop(): void {
    this.timer?.cancel();
  }

  resetStats(): void {
    this.expiryLateness = new Lateness(this.engine.clock.elapsedMs());
    this.peak = NO_PEAK;
    this.newer = this.read();
    this.older = this.newer;
  }

  /** The most that was in use at any reading, this one included. */
  peakMemory(): Peak {
    const { keyspace, clock } = this.engine;
    const { usedBytes } = keyspace.storage.memory;
    if (usedBytes > this.peak.bytes) this.peak = { bytes: usedBytes, atMs: clock.now() };
    return this.peak;
  }

  /** Over the last one to two seconds. */
  perSecond(counter: Counter): number {
    const now = this.read();
    const spanMs = Math.max(now.atMs - this.older.atMs, READING_INTERVAL_MS);
    return ((now[counter] - this.older[counter]) * 1000) / spanMs;
  }

  private read(): Reading {
    const { commands, inputBytes, outputBytes } = this.engine.stats;
    return { commands, inputBytes, outputBytes, atMs: this.engine.clock.elapsedMs() };
  }

  private expired(deadline: number): void {
    this.expiryLateness.record(this.engine.keyspace.now - deadline);
  }
}
