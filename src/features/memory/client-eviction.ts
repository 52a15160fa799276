import type { Timer } from '../../base/time/clock';
import type { Client } from '../../engine/client';
import type { Host } from './host';

const SWEEP_MS = 100;

export function bufferedBytesOf({ unsentBytes, link, transaction }: Client): number {
  return unsentBytes + (link?.inputBytes ?? 0) + (transaction?.bytes ?? 0);
}

/** `maxmemory-clients`: drops the clients with the largest buffers while all together hold too much. */
export class ClientEviction {
  evictedClients = 0;
  private sweeper: Timer | undefined = undefined;

  constructor(private readonly engine: Host) {
    engine.config.watch('maxmemory-clients', (limit) => {
      if (limit === 0) this.stop();
      else this.sweeper ??= engine.clock.every(SWEEP_MS, () => engine.turn(() => this.evictLargest()));
    });
  }

  stop(): void {
    this.sweeper?.cancel();
    this.sweeper = undefined;
  }

  private evictLargest(): void {
    const { config, clients, log } = this.engine;
    const setting = config.get('maxmemory-clients');
    const limit = setting < 0 ? (config.get('maxmemory') * -setting) / 100 : setting;
    if (limit === 0) return;
    const evictable = [...clients.values()].filter((it) => it.kind === 'normal' && it.isEvictable);
    let total = evictable.reduce((sum, client) => sum + bufferedBytesOf(client), 0);
    if (total <= limit) return;
    for (const client of evictable.sort((a, b) => bufferedBytesOf(b) - bufferedBytesOf(a))) {
      if (total <= limit) break;
      total -= bufferedBytesOf(client);
      log.warn(`Closed the connection from ${client.link?.address}: clients passed maxmemory-clients.`);
      this.evictedClients++;
      client.disconnect();
    }
  }
}
