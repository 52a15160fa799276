import { compareDeadlines, type Deadline } from './deadline';

const MAX_BYTES = 512 * 1024;
/** What a deadline takes besides its names. */
const OVERHEAD_BYTES = 64;

function bytesOf({ key, member }: Deadline): number {
  return OVERHEAD_BYTES + key.length + (member?.length ?? 0);
}

/** The earliest of the deadlines that it is given, in bounded memory: some thousands, and always at least one. */
export class Earliest {
  /** The earliest that had to go. */
  private dropped: Deadline | undefined = undefined;
  private bytes = 0;

  constructor(private kept: Deadline[]) {}

  get hasDropped(): boolean {
    return this.dropped !== undefined;
  }

  /** A quick test, before names are copied. */
  mayTake(time: number): boolean {
    return this.dropped ? time <= this.dropped.time : Number.isFinite(time);
  }

  add(deadline: Deadline): void {
    if (this.dropped && compareDeadlines(deadline, this.dropped) >= 0) return;
    this.kept.push(deadline);
    this.bytes += bytesOf(deadline);
    if (this.bytes > 2 * MAX_BYTES) this.sort();
  }

  /** In order, and each once. */
  sort(): Deadline[] {
    const sorted = this.kept.sort(compareDeadlines);
    this.kept = [];
    this.bytes = 0;
    for (const [i, deadline] of sorted.entries()) {
      if (i > 0 && compareDeadlines(deadline, sorted[i - 1]) === 0) continue;
      if (this.bytes >= MAX_BYTES) {
        this.dropped = deadline;
        break;
      }
      this.kept.push(deadline);
      this.bytes += bytesOf(deadline);
    }
    return this.kept;
  }
}
