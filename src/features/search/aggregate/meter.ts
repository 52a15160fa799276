import { ReplyError } from '../../../base/errors';

/** Work is counted in bytes gone through. A row is worth this many, and the clock is read every so many. */
const ROW_WORK = 64;
const WORK_PER_CHECK = 16 * 1024;

function untimed(): void {}

/** Ends a pipeline that takes too long, or holds too much of the JavaScript heap. */
export class Meter {
  /** By sorters and groups, until the pipeline ends. */
  heldBytes = 0;
  checkTime: () => void = untimed;

  /** By the row that is on its way. */
  private passingBytes = 0;
  private work = 0;
  private maxBytes = 0;

  /** Comes before each run, of which a cursor has many. `checkTime` throws once the time is up. */
  renew(maxBytes: number, checkTime: () => void): void {
    this.maxBytes = maxBytes;
    this.checkTime = checkTime;
  }

  /** So that a paused cursor keeps nothing of its query. */
  pause(): void {
    this.renew(0, untimed);
  }

  /** Another row sets out, so the last one has gone or is held. */
  startRow(): void {
    this.passingBytes = 0;
    this.spend(ROW_WORK);
  }

  spend(work: number): void {
    this.work += work;
    if (this.work < WORK_PER_CHECK) return;
    this.work = 0;
    this.checkTime();
  }

  /** For bytes that go with the row. */
  pass(bytes: number): void {
    this.passingBytes += bytes;
    this.check(bytes);
  }

  hold(bytes: number): void {
    this.heldBytes += bytes;
    this.check(bytes);
  }

  release(bytes: number): void {
    this.heldBytes -= bytes;
  }

  private check(bytes: number): void {
    if (this.heldBytes + this.passingBytes > this.maxBytes)
      throw new ReplyError(
        `OOM the aggregation needs more than the ${Math.floor(this.maxBytes)} bytes that it may use`,
      );
    this.spend(bytes);
  }
}
