import type { Entry } from '../values/entry';

const STAMP_MASK = 0xffffff;
const MS_PER_STAMP = 1000;

/** Keeps the 24 bits that say when each key was last used. */
export class AccessTracker {
  /** Off while serving a client whose reads should leave no trace. */
  enabled = true;
  /** The bits for a key created now. */
  fresh = 0;

  setTime(nowMs: number): void {
    this.fresh = (nowMs / MS_PER_STAMP) & STAMP_MASK;
  }

  touch(entry: Entry): void {
    if (this.enabled) entry.access = this.fresh;
  }

  idleSeconds(entry: Entry): number {
    return (this.fresh - entry.access) & STAMP_MASK;
  }
}
