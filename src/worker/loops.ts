import { clearTimeout, setTimeout } from '../base/time/real-time';
import type { WorkerOptions } from './api';
import { isGroupMissing } from './connection';

const MAX_UPKEEP_INTERVAL_MS = 1000;
const UPKEEPS_PER_RETRY = 3;
const FIRST_BACKOFF_MS = 50;
const MAX_BACKOFF_MS = 2000;

export type Options = Required<WorkerOptions>;

/** Runs work again and again, whatever fails, until it is ended. */
export class Loops {
  isEnded = false;
  private readonly sleepers = new Set<() => void>();

  constructor(private readonly options: Options) {}

  async repeat(step: () => Promise<void>, isOver: () => boolean = () => false): Promise<void> {
    for (let backoffMs = FIRST_BACKOFF_MS; !this.isEnded && !isOver(); ) {
      try {
        await step();
        backoffMs = FIRST_BACKOFF_MS;
      } catch (error) {
        if (this.isEnded || isOver() || isGroupMissing(error)) continue;
        this.report(error);
        await this.sleep(backoffMs);
        backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS);
      }
    }
  }

  /** A listener that throws must not end a loop. */
  report(error: unknown, id?: string): void {
    queueMicrotask(() => this.options.onError(error, id));
  }

  /** Between two rounds of upkeep. */
  rest(): Promise<void> {
    return this.sleep(Math.min(this.options.retryAfterMs / UPKEEPS_PER_RETRY, MAX_UPKEEP_INTERVAL_MS));
  }

  /** The end cuts it short. */
  sleep(durationMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, this.isEnded ? 0 : durationMs);
      this.sleepers.add(wake);
    });
  }

  end(): void {
    this.isEnded = true;
    for (const wake of this.sleepers) wake();
  }
}
