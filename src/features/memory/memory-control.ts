import type { MemoryOffer } from '../offers/memory';
import type { MonitoringOffer } from '../offers/monitoring';
import { ClientEviction } from './client-eviction';
import { Compaction } from './compaction';
import type { Host, Offers } from './host';
import { MemoryLimit } from './limit';
import { MemoryShortage } from './shortage';

/** All that keeps the server within its memory. */
export class MemoryControl implements MemoryOffer {
  readonly limit: MemoryLimit;
  readonly shortage: MemoryShortage;
  readonly compaction: Compaction;
  readonly clientEviction: ClientEviction;
  readonly monitoring: MonitoringOffer;
  /** What an empty server takes. */
  readonly startupBytes: number;

  constructor(
    readonly engine: Host,
    { persistence, monitoring, pubsub }: Offers,
  ) {
    this.limit = new MemoryLimit(engine, pubsub);
    this.shortage = new MemoryShortage(engine);
    this.compaction = new Compaction(engine, persistence.snapshots);
    this.clientEviction = new ClientEviction(engine);
    this.monitoring = monitoring;
    this.startupBytes = engine.keyspace.storage.memory.usedBytes;
  }

  systemHeadroom(): number {
    return this.shortage.measureSystem();
  }

  resetStats(): void {
    this.limit.resetStats();
    this.compaction.resetStats();
    this.clientEviction.evictedClients = 0;
  }

  stop(): void {
    for (const part of [this.clientEviction, this.compaction, this.shortage, this.limit]) part.stop();
  }
}
