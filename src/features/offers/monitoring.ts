import type { Client } from '../../engine/client';

export interface Peak {
  readonly bytes: number;
  /** Unix time. */
  readonly atMs: number;
}

export interface MonitoringOffer {
  /** Whether the client has sent MONITOR. */
  isMonitor(client: Client): boolean;
  /** The most memory that was in use at any reading, this one included. */
  peakMemory(): Peak;
}
