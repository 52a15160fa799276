import type { Timer } from '../../../base/time/clock';
import type { Host } from '../host';

/** How often a server looks at its lock files. */
export const LOOK_INTERVAL_MS = 250;

/** Has a server look at all of its locks regularly, to answer for them and to notice a loss. */
export class Locks {
  /** The run id of the last holder that gave no answer, which need not be asked about its other lock. */
  silentRunId: string | undefined = undefined;
  private readonly looks = new Set<() => void>();
  private timer: Timer | undefined = undefined;
  private lookedAt = 0;

  constructor(private readonly engine: Host) {}

  toggle(look: () => void, present: boolean): void {
    if (present) this.looks.add(look);
    else this.looks.delete(look);
    this.timer?.cancel();
    if (this.looks.size > 0) this.timer = this.engine.clock.every(LOOK_INTERVAL_MS, () => this.look());
  }

  /** For long work that keeps the timer out, and before a step that relies on a lock. It is cheap. */
  readonly keepUp = (): void => {
    if (this.engine.clock.elapsedMs() - this.lookedAt >= LOOK_INTERVAL_MS) this.look();
  };

  private look(): void {
    this.lookedAt = this.engine.clock.elapsedMs();
    for (const look of this.looks) look();
  }
}
