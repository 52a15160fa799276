import type { Client } from '../../engine/client';
import type { MonitoringOffer, Peak } from '../offers/monitoring';
import type { Host } from './host';
import { LargeTraffic } from './large-traffic';
import { Metrics } from './metrics';
import { Monitors } from './monitors';
import { SlowWork } from './slow-work';

export class Monitoring implements MonitoringOffer {
  readonly metrics: Metrics;
  readonly slowWork: SlowWork;
  readonly largeTraffic: LargeTraffic;
  readonly monitors: Monitors;

  constructor(readonly engine: Host) {
    this.metrics = new Metrics(engine);
    this.slowWork = new SlowWork(engine);
    this.largeTraffic = new LargeTraffic(engine);
    this.monitors = new Monitors(engine);
  }

  isMonitor(client: Client): boolean {
    return this.monitors.clients.has(client);
  }

  peakMemory(): Peak {
    return this.metrics.peakMemory();
  }
}
