// The planned end of a server: writes are paused until its replicas have them all, and then it saves and stops.

import { ReplyError } from '../../base/errors';
import type { Timer } from '../../base/time/clock';
import { sleep } from '../../base/time/slices';
import type { Wait } from '../../engine/blocking/wait';
import type { Client } from '../../engine/client';
import type { Fields } from '../../engine/modules/declaration';
import type { EndOptions } from '../offers/persistence';
import type { Host, Offers } from './host';

const CHECK_INTERVAL_MS = 10;

export const SHUTDOWN_FAILED: ReplyError = new ReplyError('ERR Errors trying to SHUTDOWN. Check logs.');

export interface ShutdownOptions extends EndOptions {
  /** Does not wait for replicas. */
  readonly now?: boolean;
}

/** From SHUTDOWN's words, in lower case. */
export function shutdownOptionsOf(flags: readonly string[]): ShutdownOptions {
  const isChosen = flags.includes('save') || flags.includes('nosave');
  return {
    save: isChosen ? flags.includes('save') : undefined,
    force: flags.includes('force'),
    now: flags.includes('now'),
  };
}

interface Pending {
  options: ShutdownOptions;
  readonly timer: Timer;
  /** The clients in SHUTDOWN, which get a reply only if it fails. */
  readonly waits: Wait<Client>[];
  /** In elapsed milliseconds: a clock that a test holds still must not keep the server from ending. */
  until: number;
}

export class Shutdown {
  private pending: Pending | undefined = undefined;

  constructor(
    private readonly engine: Host,
    readonly offers: Offers,
  ) {}

  get fields(): Fields | undefined {
    if (!this.pending) return undefined;
    const leftMs = this.pending.until - this.engine.clock.elapsedMs();
    return { shutdown_in_milliseconds: Math.max(0, Math.floor(leftMs)) };
  }

  /** As in Redis, a request that comes while another waits for replicas joins that one, whatever its options. */
  request(options: ShutdownOptions, client?: Client): 'ended' | 'failed' | 'waiting' {
    if (this.pending && this.waitsForScript(this.pending.options)) this.pending.options = options;
    if (!this.pending && !this.mustWait(options)) return this.finish(options) ? 'ended' : 'failed';
    this.pending ??= this.begin(options);
    if (client) this.pending.waits.push(this.engine.blocking.park(client, { until: Infinity }));
    return 'waiting';
  }

  /** A second SIGINT stops the wait for replicas. */
  signal(signal: 'SIGINT' | 'SIGTERM'): void {
    const flags = this.engine.config.get(signal === 'SIGINT' ? 'shutdown-on-sigint' : 'shutdown-on-sigterm');
    const { pending } = this;
    this.request(shutdownOptionsOf(flags));
    if (pending && signal === 'SIGINT') pending.options = { ...pending.options, now: true };
  }

  /**
   * The end that a program asks for. It waits for replicas too, but for no longer than `maxWaitMs`, and never for a
   * script. If the data cannot be saved, it rejects and the server goes on.
   */
  async close(maxWaitMs: number): Promise<void> {
    const { clock, pause } = this.engine;
    const { persistence, replication } = this.offers;
    const until = Math.min(this.timeoutEnd, clock.elapsedMs() + maxWaitMs);
    try {
      while (replication.laggingReplicas().length > 0 && clock.elapsedMs() < until) {
        pause.begin('close', 'write');
        replication.requestReports();
        await sleep(clock, CHECK_INTERVAL_MS);
      }
      this.warnOfLag();
      persistence.end();
    } finally {
      pause.end('close');
    }
  }

  /** Returns whether there was a shutdown to call off. */
  abort(): boolean {
    const { engine, pending } = this;
    if (!pending) return false;
    this.stop();
    engine.log.warn('The shutdown is called off');
    for (const wait of pending.waits) {
      engine.blocking.answer(wait, () => engine.dispatcher.replyWithError(wait.client, SHUTDOWN_FAILED));
    }
    engine.pause.end('shutdown');
    return true;
  }

  stop(): void {
    this.pending?.timer.cancel();
    this.pending = undefined;
  }

  private get timeoutEnd(): number {
    return this.engine.clock.elapsedMs() + this.engine.config.get('shutdown-timeout') * 1000;
  }

  private mustWait(options: ShutdownOptions): boolean {
    const waitsForReplicas = !options.now && this.engine.config.get('shutdown-timeout') > 0;
    return (
      this.waitsForScript(options) ||
      (waitsForReplicas && this.offers.replication.laggingReplicas().length > 0)
    );
  }

  /** Half of a script's writes cannot be saved. */
  private waitsForScript({ save = this.offers.persistence.hasSavePoints }: ShutdownOptions): boolean {
    return save && this.engine.suspension.client !== undefined;
  }

  private begin(options: ShutdownOptions): Pending {
    const { clock, log } = this.engine;
    log.info(`Waiting for ${this.waitsForScript(options) ? 'a script' : 'replicas'} before shutting down`);
    this.engine.pause.begin('shutdown', 'write');
    this.offers.replication.requestReports();
    return {
      options,
      timer: clock.every(CHECK_INTERVAL_MS, () => this.review()),
      waits: [],
      until: this.timeoutEnd,
    };
  }

  private review(): void {
    const { engine } = this;
    const pending = this.pending as Pending;
    const { options } = pending;
    if (this.waitsForScript(options)) pending.until = this.timeoutEnd;
    else if (engine.clock.elapsedMs() < pending.until && this.mustWait(options))
      this.offers.replication.requestReports();
    else if (this.finish(options)) this.stop();
    else this.abort();
  }

  private warnOfLag(): void {
    for (const address of this.offers.replication.laggingReplicas()) {
      this.engine.log.warn(`The replica at ${address} may lack the last writes`);
    }
  }

  private finish(options: ShutdownOptions): boolean {
    this.warnOfLag();
    try {
      this.offers.persistence.end(options);
      return true;
    } catch {
      return false;
    }
  }
}
