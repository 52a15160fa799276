import { type Handle, handleAt, NULL, offsetOf } from './handle';
import type { Extent } from './page-source';

export const NOT_LISTED = -1;
export const DRAINING = -2;
/** The class of a page that is one slot, larger than any class's. */
export const NO_CLASS = 0xff;

/** Slots of one size. Those that were freed form a list through their first four bytes. */
export class Page {
  used = 0;
  firstFree: Handle = NULL;
  /** Slots from here on have never been handed out. */
  fresh: Handle;
  /** Its index among its class's open pages, or why it is not there. */
  listedAt = NOT_LISTED;
  /** For each slot, how many owners it has besides the first; undefined while none has any. */
  private sharers: Uint16Array | undefined = undefined;
  private sharerCount = 0;

  constructor(
    readonly extent: Extent,
    readonly slotBytes: number,
    readonly slots: number,
    readonly sizeClass: number,
  ) {
    this.fresh = handleAt(extent.arena.id, extent.offset);
  }

  isShared(handle: Handle): boolean {
    return this.sharers !== undefined && this.sharers[this.indexOf(handle)] > 0;
  }

  addSharer(handle: Handle, change: 1 | -1): void {
    this.sharers ??= new Uint16Array(this.slots);
    this.sharers[this.indexOf(handle)] += change;
    this.sharerCount += change;
    if (this.sharerCount === 0) this.sharers = undefined;
  }

  private indexOf(handle: Handle): number {
    return (offsetOf(handle) - this.extent.offset) / this.slotBytes;
  }
}

/** The pages of one size class. */
export class PageList {
  /** Those with a free slot; the last is filled first. */
  readonly open: Page[] = [];
  /** Of all of them, full ones too. */
  bytes = 0;

  list(page: Page): void {
    page.listedAt = this.open.push(page) - 1;
  }

  unlist(page: Page): void {
    const last = this.open.pop() as Page;
    if (last !== page) {
      this.open[page.listedAt] = last;
      last.listedAt = page.listedAt;
    }
    page.listedAt = NOT_LISTED;
  }
}
