import type { Timer } from '../../base/time/clock';
import { type Client, Hold } from '../../engine/client';
import type { Engine } from '../../engine/engine';
import type { InfoFields, Service } from '../../engine/service';
import { Monitors } from '../../features/monitoring/monitors';
import { requestCollection } from '../../memory/page-source';
import type { OutputLimit, OutputLimits } from './settings';

const SWEEP_MS = 100;
/** A client that has not logged in has no use for more. */
const MAX_INPUT_BYTES_BEFORE_AUTH = 1024 * 1024;
const OUTPUT_BEFORE_AUTH: OutputLimit = { hardBytes: 1024 * 1024, softBytes: 0, softSeconds: 0 };

/** The settings that bound connections, kept where they are quick to read, and the sweep that enforces some. */
export class Limits implements Service {
  maxBulkBytes = 0;
  /** Clients that had to wait when their input ended, oldest first. Their peers may be gone. */
  readonly halfClosed = new Set<Client>();
  private maxInputBytes = 0;
  private output: OutputLimits;
  /** Since when each client has been over its soft limit, in real time. */
  private readonly overSoftLimit = new Map<Client, number>();
  private sweeper: Timer | undefined = undefined;
  private evictedClients = 0;

  constructor(private readonly engine: Engine) {
    const { config } = engine;
    this.output = config.get('client-output-buffer-limit');
    config.watch('proto-max-bulk-len', (bytes) => {
      this.maxBulkBytes = bytes;
    });
    config.watch('client-query-buffer-limit', (bytes) => {
      this.maxInputBytes = bytes;
    });
    config.watch('client-output-buffer-limit', (limits) => {
      this.output = limits;
    });
    config.watch('timeout', () => this.planSweeps());
    config.watch('maxmemory-clients', () => this.planSweeps());
    engine.hooks.closed.add((client) => {
      this.overSoftLimit.delete(client);
      this.halfClosed.delete(client);
    });
    engine.blocks.burstEnded.add(requestCollection);
  }

  stop(): void {
    this.sweeper?.cancel();
    this.sweeper = undefined;
  }

  info(section: string): InfoFields | undefined {
    if (section === 'clients') return { maxclients: this.engine.config.get('maxclients') };
    return section === 'stats' ? { evicted_clients: this.evictedClients } : undefined;
  }

  resetStats(): void {
    this.evictedClients = 0;
  }

  /** Peers that give up and connect again would otherwise take every place during a long pause. */
  dropOneHalfClosed(): boolean {
    for (const client of this.halfClosed) {
      if (!(client.holds & Hold.Postponed)) continue;
      client.disconnect();
      return true;
    }
    return false;
  }

  maxInputBytesOf(client: Client): number {
    return client.authenticated ? this.maxInputBytes : MAX_INPUT_BYTES_BEFORE_AUTH;
  }

  /** Drops the client if it has more unsent than its class may, and tells whether it did. */
  enforceOutput(client: Client, bufferedBytes: number): boolean {
    const unsentBytes = bufferedBytes + client.owedBytes;
    const { hardBytes, softBytes, softSeconds } = this.outputLimitOf(client);
    const isOverSoft = softBytes > 0 && unsentBytes >= softBytes;
    if (!isOverSoft && this.overSoftLimit.size > 0) this.overSoftLimit.delete(client);
    const isOver =
      (hardBytes > 0 && unsentBytes >= hardBytes) ||
      (isOverSoft && this.msOverSoftLimit(client) > softSeconds * 1000);
    if (!isOver) return false;
    this.engine.log.warn(
      `Closed the connection from ${client.link?.address}: it passed client-output-buffer-limit.`,
    );
    this.engine.stats.outputBufferDisconnections++;
    client.link?.destroy();
    client.reply.release();
    return true;
  }

  private outputLimitOf(client: Client): OutputLimit {
    if (!client.authenticated) return OUTPUT_BEFORE_AUTH;
    if (client.kind === 'replica') return this.output.slave;
    return client.subscriptionCount > 0 ? this.output.pubsub : this.output.normal;
  }

  private msOverSoftLimit(client: Client): number {
    const now = this.engine.clock.elapsedMs();
    const since = this.overSoftLimit.get(client) ?? now;
    this.overSoftLimit.set(client, since);
    this.planSweeps();
    return now - since;
  }

  private planSweeps(): void {
    const { config, clock } = this.engine;
    if (config.get('timeout') > 0 || config.get('maxmemory-clients') !== 0 || this.overSoftLimit.size > 0) {
      this.sweeper ??= clock.every(SWEEP_MS, () => this.engine.turn(() => this.sweep()));
    } else this.stop();
  }

  private sweep(): void {
    for (const client of this.overSoftLimit.keys()) this.enforceOutput(client, unsentBytesOf(client));
    this.dropIdle();
    this.evictLargest();
    this.planSweeps();
  }

  private dropIdle(): void {
    const { config, clients, keyspace } = this.engine;
    const timeoutMs = config.get('timeout') * 1000;
    if (timeoutMs === 0) return;
    const monitors = this.engine.service(Monitors).clients;
    for (const client of clients.values()) {
      const isListening = client.subscriptionCount > 0 || monitors.has(client);
      const isWaiting = isListening || client.holds & (Hold.Blocked | Hold.Postponed);
      if (client.kind === 'normal' && !isWaiting && keyspace.now - client.lastActiveAt > timeoutMs)
        client.disconnect();
    }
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

function unsentBytesOf({ reply, link }: Client): number {
  return reply.length + (link?.outputBytes ?? 0);
}

function bufferedBytesOf(client: Client): number {
  return unsentBytesOf(client) + (client.link?.inputBytes ?? 0) + (client.transaction?.bytes ?? 0);
}
