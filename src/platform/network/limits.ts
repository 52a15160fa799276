import type { Timer } from '../../base/time/clock';
import { type Client, Hold } from '../../engine/client';
import type { MonitoringOffer } from '../../features/offers/monitoring';
import { requestCollection } from '../../memory/page-source';
import type { Host } from './host';
import type { OutputLimit, OutputLimits } from './settings';

const SWEEP_MS = 100;
/** A client that has not logged in has no use for more. */
const MAX_INPUT_BYTES_BEFORE_AUTH = 1024 * 1024;
const OUTPUT_BEFORE_AUTH: OutputLimit = { hardBytes: 1024 * 1024, softBytes: 0, softSeconds: 0 };

/** The settings that bound connections, kept where they are quick to read, and the sweep that enforces some. */
export class Limits {
  maxBulkBytes = 0;
  /** Clients that had to wait when their input ended, oldest first. Their peers may be gone. */
  readonly halfClosed = new Set<Client>();
  private maxInputBytes = 0;
  private output: OutputLimits;
  /** Since when each client has been over its soft limit, in real time. */
  private readonly overSoftLimit = new Map<Client, number>();
  private sweeper: Timer | undefined = undefined;

  constructor(
    private readonly engine: Host,
    private readonly monitoring: MonitoringOffer,
  ) {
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
    if (config.get('timeout') > 0 || this.overSoftLimit.size > 0) {
      this.sweeper ??= clock.every(SWEEP_MS, () => this.engine.turn(() => this.sweep()));
    } else this.stop();
  }

  private sweep(): void {
    for (const client of this.overSoftLimit.keys()) this.enforceOutput(client, client.unsentBytes);
    this.dropIdle();

    this.planSweeps();
  }

  private dropIdle(): void {
    const { config, clients, keyspace } = this.engine;
    const timeoutMs = config.get('timeout') * 1000;
    if (timeoutMs === 0) return;

    for (const client of clients.values()) {
      const isListening = client.subscriptionCount > 0 || this.monitoring.isMonitor(client);
      const isWaiting = isListening || client.holds & (Hold.Blocked | Hold.Postponed);
      if (client.kind === 'normal' && !isWaiting && keyspace.now - client.lastActiveAt > timeoutMs)
        client.disconnect();
    }
  }
}
