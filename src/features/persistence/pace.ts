import { sleep } from '../../base/time/slices';
import type { Host } from './host';

const CHECK_INTERVAL_MS = 10;

/** Slows saving or loading to a time for each key, so that a test can catch a server in the middle of it. */
export class Pace {
  private readonly startedAt: number;

  constructor(
    private readonly engine: Host,
    private readonly setting: 'rdb-key-save-delay' | 'key-load-delay',
  ) {
    this.startedAt = engine.clock.elapsedMs();
  }

  /** Waits until this many keys have had their time. */
  async keep(keys: number, mustGoOn: () => boolean | undefined): Promise<void> {
    const { clock, config } = this.engine;
    while (clock.elapsedMs() < this.startedAt + (keys * config.get(this.setting)) / 1000 && !mustGoOn()) {
      await sleep(clock, CHECK_INTERVAL_MS);
    }
  }
}
