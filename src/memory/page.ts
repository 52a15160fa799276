import { type Handle, handleAt, NULL } from './handle';
import type { Extent } from './page-source';

export const NOT_LISTED = -1;
export const DRAINING = -2;
/** The class of a page that is one slot, larger than any class's. */
export const NO_CLASS = -1;

/** Slots of one size. Those that were freed form a list through their first four bytes. */
export class Page {
  used = 0;
  firstFree: Handle = NULL;
  /** Slots from here on have never been handed out. */
  fresh: Handle;
  /** Its index among its class's open pages, or why it is not there. */
  listedAt = NOT_LISTED;

  constructor(
    readonly extent: Extent,
    readonly slotBytes: number,
    readonly slots: number,
    readonly sizeClass: number,
  ) {
    this.fresh = handleAt(extent.arena.id, extent.offset);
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
