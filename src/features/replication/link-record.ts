import type { Clock } from '../../base/time/clock';
import type { Fields } from '../../engine/modules/declaration';

/** How the link to one primary has fared, for INFO. */
export class LinkRecord {
  private attempts = 0;
  private attemptsSinceUp = 0;
  private isUp = false;
  /** When it came up or went down, in elapsed milliseconds; undefined if it has never been up. */
  private changedAt: number | undefined = undefined;
  /** Of the outages that are over. */
  private downMs = 0;

  constructor(private readonly clock: Clock) {}

  get fields(): Fields {
    const { isUp, sinceChangeMs } = this;
    const seconds = this.changedAt === undefined ? -1 : Math.floor(sinceChangeMs / 1000);
    return {
      master_current_sync_attempts: this.attemptsSinceUp,
      master_total_sync_attempts: this.attempts,
      [isUp ? 'master_link_up_since_seconds' : 'master_link_down_since_seconds']: seconds,
      total_disconnect_time_sec: Math.floor((this.downMs + (isUp ? 0 : sinceChangeMs)) / 1000),
    };
  }

  /** Infinity if it has never been up. */
  get downForMs(): number {
    return this.changedAt === undefined ? Infinity : this.isUp ? 0 : this.sinceChangeMs;
  }

  attempted(): void {
    this.attempts++;
    this.attemptsSinceUp++;
  }

  cameUp(): void {
    this.downMs += this.sinceChangeMs;
    this.isUp = true;
    this.changedAt = this.clock.elapsedMs();
  }

  wentDown(): void {
    this.attemptsSinceUp = 0;
    this.isUp = false;
    this.changedAt = this.clock.elapsedMs();
  }

  private get sinceChangeMs(): number {
    return this.changedAt === undefined ? 0 : this.clock.elapsedMs() - this.changedAt;
  }
}
