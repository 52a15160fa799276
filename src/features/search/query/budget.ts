import { ReplyError } from '../../../base/errors';
import type { Clock } from '../../../base/time/clock';

export const TIMED_OUT: ReplyError = new ReplyError('Timeout limit was reached');

const STEP_EFFORT = 64;
const EFFORT_PER_CHECK = 128 * STEP_EFFORT;

/** How long a query may run, in real time whatever the clock. */
export class Budget {
  private readonly endsAt: number;
  private effort = 0;

  /** 0 is no limit. */
  constructor(
    private readonly clock: Clock,
    ms: number,
  ) {
    this.endsAt = ms === 0 ? Infinity : clock.elapsedMs() + ms;
  }

  /** Before work that may be long. */
  check(): void {
    if (this.clock.elapsedMs() > this.endsAt) throw TIMED_OUT;
  }

  /** Before work on about so many documents. The clock is read only once much has been done. */
  spend(documents: number): void {
    this.effort += STEP_EFFORT + documents;
    if (this.effort < EFFORT_PER_CHECK) return;
    this.effort = 0;
    this.check();
  }

  /** Before work that is short. */
  readonly step = (): void => this.spend(0);
}
