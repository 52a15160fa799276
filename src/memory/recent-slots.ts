import { type Handle, NULL } from './handle';
import { sizeClassOf } from './size-classes';

/** Larger slots cost far more to fill than to find, and each that waits here would keep a whole page from emptying. */
export const RECENT_CLASSES: number = sizeClassOf(4 * 1024) + 1;
/** A class's row is one cache line: a count, then its handles. */
const ROW_WORDS = 16;

/** The slots that were freed last. They are still in the CPU's cache, and reusing one needs no look at its page. */
export class RecentSlots {
  private readonly rows = new Int32Array(RECENT_CLASSES * ROW_WORDS);

  /** Returns whether there was room for it. */
  put(sizeClass: number, handle: Handle): boolean {
    const { rows } = this;
    const row = sizeClass * ROW_WORDS;
    if (sizeClass >= RECENT_CLASSES || rows[row] === ROW_WORDS - 1) return false;
    rows[row + ++rows[row]] = handle;
    return true;
  }

  /** NULL if the class has none. */
  take(sizeClass: number): Handle {
    const { rows } = this;
    const row = sizeClass * ROW_WORDS;
    return sizeClass >= RECENT_CLASSES || rows[row] === 0 ? NULL : rows[row + rows[row]--];
  }
}
