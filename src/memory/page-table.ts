import { GRANULE_BITS, GRANULE_BYTES } from './arena';
import { ARENA_BYTES, type Handle, handleAt } from './handle';
import { NO_CLASS, type Page } from './page';
import type { Extent } from './page-source';
import { ALIGNMENT_BITS } from './size-classes';

const GRANULE_SHIFT = GRANULE_BITS - ALIGNMENT_BITS;

/** Finds the page that a slot is in, by its granule. */
export class PageTable {
  private readonly pages: (Page | undefined)[] = [];
  /** All that most callers want, in so little memory that it stays in the CPU's cache, as the pages do not. */
  private sizeClasses = new Uint8Array(0);

  pageOf(handle: Handle): Page {
    return this.pages[handle >>> GRANULE_SHIFT] as Page;
  }

  sizeClassOf(handle: Handle): number {
    return this.sizeClasses[handle >>> GRANULE_SHIFT];
  }

  assign({ arena, offset, length }: Extent, page: Page | undefined): void {
    const first = handleAt(arena.id, offset) >>> GRANULE_SHIFT;
    const end = first + Math.min(length, ARENA_BYTES) / GRANULE_BYTES;
    this.extend(end);
    this.pages.fill(page, first, end);
    this.sizeClasses.fill(page?.sizeClass ?? NO_CLASS, first, end);
  }

  private extend(length: number): void {
    const { pages, sizeClasses } = this;
    // A gap would turn the array into a dictionary.
    while (pages.length < length) pages.push(undefined);
    if (length <= sizeClasses.length) return;
    this.sizeClasses = new Uint8Array(length * 2);
    this.sizeClasses.set(sizeClasses);
  }
}
