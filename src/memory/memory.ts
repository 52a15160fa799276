// The allocator for all stored data, outside the JavaScript heap so that the garbage collector never sees it.
//
// Arenas are cut into pages, and a page into slots of one size class. Anything larger than a class gets a page to
// itself. New slots hold arbitrary bytes. A slot's neighbours are in the same block, so no bounds check guards them.

import { type Block, copyBytes, moveBytes } from '../base/bytes/block';
import { ignoreShortage, OUT_OF_MEMORY } from '../base/errors';
import { type Arena, inGranules } from './arena';
import { type Handle, NULL, OFFSET_BITS, offsetOf } from './handle';
import { DRAINING, NO_CLASS, NOT_LISTED, Page, PageList } from './page';
import { type Extent, PageSource } from './page-source';
import { PageTable } from './page-table';
import { RECENT_CLASSES, RecentSlots } from './recent-slots';
import { ALIGNMENT_BITS, sizeClassOf, slotBytesOf } from './size-classes';

export { type Handle, NULL, offsetOf };

/** What a look at one element adds to `Memory.effort`. */
export const VISIT_EFFORT = 32;
/** A page or a write smaller than this is always let through: the reserves cover it. */
export const LARGE_BYTES: number = 8 * 1024 * 1024;

const PAGE_BYTES = 256 * 1024;
/** Up to that size, a class's new page is this share of those that it has, so that little stands empty. */
const PAGE_GROWTH = 1 / 8;
const MIN_SLOTS_TO_ROUND_DOWN = 16;

/** Decides whether memory may grow, and hears when it could not. */
export interface GrowthControl {
  /** A large write is about to store this much. If it may, none of its pages is refused. */
  reserve(bytes: number): boolean;
  /** A page of this size is about to be taken. */
  permits(bytes: number): boolean;
  /** The system refused a page, which may then have come from the reserve. */
  failed(): void;
}

export class Memory {
  /** What was last prefetched, kept so that the compiler cannot drop the reads. */
  residue = 0;
  /** Bytes in the slots that are handed out. */
  usedBytes = 0;
  /** See `spend`. It wraps at 32 bits, so only a difference means anything. */
  effort = 0;
  control: GrowthControl | undefined = undefined;
  readonly source: PageSource = new PageSource();
  /** Lists that scans of an index borrow. */
  readonly spareLists: Int32Array[] = [];
  private readonly blocks = this.source.blocks;
  private readonly wordViews = this.source.wordViews;
  private readonly pageTable = new PageTable();
  private readonly recent = new RecentSlots();
  /** The owners that all slots have besides their first. */
  private sharers = 0;
  private isDraining = false;
  private readonly pages = new Set<Page>();
  /** By size class. */
  private readonly lists = Array.from({ length: sizeClassOf(PAGE_BYTES) + 1 }, () => new PageList());

  /** `usedBytes`, and the free space around them that the system does not have back. */
  get reservedBytes(): number {
    return this.source.heldBytes;
  }

  get addressableBytes(): number {
    return this.source.addressableBytes;
  }

  /** Counts bytes taken or freed, or other work of that size: a hint that time has passed. */
  spend(effort: number): void {
    this.effort = (this.effort + effort) | 0;
  }

  block(handle: Handle): Block {
    return this.blocks[handle >>> OFFSET_BITS];
  }

  /** The same bytes as 32-bit words in the machine's byte order, which V8 reads more cheaply. */
  words(handle: Handle): Int32Array {
    return this.wordViews[handle >>> OFFSET_BITS];
  }

  /** Gets the start of each slot into the CPU's cache, with the misses overlapping; see `Prefetcher`. */
  touch(handles: ArrayLike<Handle>, count: number): void {
    let residue = 0;
    for (let i = 0; i < count; i++) residue ^= this.block(handles[i]).getUint8(offsetOf(handles[i]));
    this.residue = residue;
  }

  /** The slot's real size: at least what was asked for, and all usable. */
  capacity(handle: Handle): number {
    const sizeClass = this.pageTable.sizeClassOf(handle);
    return sizeClass === NO_CLASS ? this.pageOf(handle).slotBytes : slotBytesOf(sizeClass);
  }

  /** Whether the slot holds this many bytes without wasting much. */
  suits(handle: Handle, bytes: number): boolean {
    const capacity = this.capacity(handle);
    return bytes <= capacity && capacity - bytes <= 2 * (1 << ALIGNMENT_BITS) + (capacity >>> 2);
  }

  /** Takes at least one byte. Throws an OOM reply when no memory can be had. */
  allocate(bytes: number): Handle {
    if (bytes > PAGE_BYTES) return this.allocatePage(bytes);
    const sizeClass = sizeClassOf(bytes);
    const recent = this.recent.take(sizeClass);
    const handle = recent === NULL ? this.takeFromPage(sizeClass) : recent;
    this.count(slotBytesOf(sizeClass));
    return handle;
  }

  /** NULL when no memory can be had, for a slot that would only save some. */
  tryAllocate(bytes: number): Handle {
    try {
      return this.allocate(bytes);
    } catch (error) {
      ignoreShortage(error);
      return NULL;
    }
  }

  /** Moves the first `keepBytes` to a new slot, and frees the old one. */
  reallocate(handle: Handle, bytes: number, keepBytes: number): Handle {
    const moved = this.duplicate(handle, bytes, keepBytes);
    this.free(handle);
    return moved;
  }

  /**
   * In a slot with `usedBytes`, turns `removed` bytes at `at` into `inserted` arbitrary ones. Returns the slot's
   * handle from now on. If that is another, the old slot is free. One that shrinks never fails.
   */
  splice(handle: Handle, usedBytes: number, at: number, removed: number, inserted: number): Handle {
    const block = this.block(handle);
    const start = offsetOf(handle);
    const bytes = usedBytes - removed + inserted;
    const tailBytes = usedBytes - at - removed;
    const stays = inserted > removed ? bytes <= this.capacity(handle) : this.suits(handle, bytes);
    const moved = stays ? NULL : inserted > removed ? this.allocate(bytes) : this.tryAllocate(bytes);
    if (moved === NULL) {
      moveBytes(block, start + at + removed, start + at + inserted, tailBytes);
      return handle;
    }
    copyBytes(block, start, this.block(moved), offsetOf(moved), at);
    copyBytes(block, start + at + removed, this.block(moved), offsetOf(moved) + at + inserted, tailBytes);
    this.free(handle);
    return moved;
  }

  /** A new slot that starts with the same bytes. */
  duplicate(handle: Handle, bytes: number = this.capacity(handle), keepBytes: number = bytes): Handle {
    const copy = this.allocate(bytes);
    copyBytes(this.block(handle), offsetOf(handle), this.block(copy), offsetOf(copy), keepBytes);
    return copy;
  }

  /** Gives the slot one more owner. Each frees it by itself, and none may write to it while it `isShared`. */
  share(handle: Handle): void {
    this.addSharer(handle, 1);
  }

  isShared(handle: Handle): boolean {
    return this.sharers > 0 && this.pageOf(handle).isShared(handle);
  }

  free(handle: Handle): void {
    if (this.isShared(handle)) return this.addSharer(handle, -1);
    this.count(-this.capacity(handle));
    if (this.isDraining || !this.recent.put(this.pageTable.sizeClassOf(handle), handle)) this.release(handle);
  }

  freeIfAny(handle: Handle): void {
    if (handle !== NULL) this.free(handle);
  }

  /**
   * Starts a compaction. Arenas less full than `fill` take nothing new, and `relocate` moves slots out of them.
   * The emptiest go first, until about `maxBytes` would move. Returns whether any would.
   */
  startDraining(fill: number, maxBytes: number): boolean {
    this.releaseRecent();
    this.isDraining = true;
    const usedBytes = new Map<Arena, number>();
    for (const page of this.pages) {
      const { arena } = page.extent;
      if (page.used === 0) this.removePage(page);
      else usedBytes.set(arena, (usedBytes.get(arena) ?? 0) + page.used * page.slotBytes);
    }
    const fillOf = ([arena, bytes]: [Arena, number]): number => bytes / arena.touchedBytes;
    let movedBytes = 0;
    for (const use of [...usedBytes].sort((a, b) => fillOf(a) - fillOf(b))) {
      if (movedBytes >= maxBytes || fillOf(use) >= fill) break;
      use[0].isDraining = true;
      movedBytes += use[1];
    }
    for (const page of this.pages) {
      if (!page.extent.arena.isDraining) continue;
      if (page.listedAt >= 0) this.lists[page.sizeClass].unlist(page);
      page.listedAt = DRAINING;
    }
    return movedBytes > 0;
  }

  stopDraining(): void {
    this.isDraining = false;
    for (const arena of this.source.arenas) arena.isDraining = false;
    for (const page of this.pages) {
      if (page.listedAt !== DRAINING) continue;
      page.listedAt = NOT_LISTED;
      if (page.used < page.slots) this.lists[page.sizeClass].list(page);
    }
  }

  /** The slot's handle from now on: another one, with the same bytes, if its page is being drained. */
  relocate(handle: Handle): Handle {
    const page = this.pageOf(handle);
    return page.listedAt === DRAINING ? this.reallocate(handle, page.slotBytes, page.slotBytes) : handle;
  }

  /** See `PageSource.trim`. */
  trim(): boolean {
    this.releaseRecent();
    return this.source.trim();
  }

  private pageOf(handle: Handle): Page {
    return this.pageTable.pageOf(handle);
  }

  private addSharer(handle: Handle, change: 1 | -1): void {
    this.pageOf(handle).addSharer(handle, change);
    this.sharers += change;
  }

  private count(takenBytes: number): void {
    this.usedBytes += takenBytes;
    this.spend(Math.abs(takenBytes));
  }

  private allocatePage(bytes: number): Handle {
    const page = this.addPage(inGranules(bytes), bytes, NO_CLASS);
    this.count(page.slotBytes);
    return this.takeSlot(page);
  }

  private takeFromPage(sizeClass: number): Handle {
    const list = this.lists[sizeClass];
    const { open } = list;
    const page = open.length > 0 ? open[open.length - 1] : this.openPage(sizeClass);
    const handle = this.takeSlot(page);
    if (page.used === page.slots) list.unlist(page);
    return handle;
  }

  /** Gives a free slot back to its page. */
  private release(handle: Handle): void {
    const page = this.pageOf(handle);
    this.block(handle).setInt32(offsetOf(handle), page.firstFree, true);
    page.firstFree = handle;
    if (--page.used === 0 || page.listedAt === NOT_LISTED) this.reopen(page);
  }

  private releaseRecent(): void {
    const { recent } = this;
    for (let sizeClass = 0; sizeClass < RECENT_CLASSES; sizeClass++) {
      for (let slot = recent.take(sizeClass); slot !== NULL; slot = recent.take(sizeClass))
        this.release(slot);
    }
  }

  private takeSlot(page: Page): Handle {
    let handle = page.firstFree;
    if (handle === NULL) {
      handle = page.fresh;
      page.fresh = (handle + (page.slotBytes >>> ALIGNMENT_BITS)) | 0;
    } else {
      page.firstFree = this.block(handle).getInt32(offsetOf(handle), true);
    }
    page.used++;
    return handle;
  }

  /** For a page that was full, or has become empty. */
  private reopen(page: Page): void {
    if (page.sizeClass === NO_CLASS || page.listedAt === DRAINING) return this.removePage(page);
    const list = this.lists[page.sizeClass];
    if (page.listedAt === NOT_LISTED) list.list(page);
    // A class keeps its last open page, or one key set and deleted in turn would make a page each time.
    if (page.used === 0 && list.open.length > 1) this.removePage(page);
  }

  private openPage(sizeClass: number): Page {
    const list = this.lists[sizeClass];
    const slotBytes = slotBytesOf(sizeClass);
    const wanted = Math.min(PAGE_BYTES, inGranules(1 + list.bytes * PAGE_GROWTH));
    // Pages of the usual sizes fit where others were freed, but with few slots they would waste too much.
    const hasMany = wanted / slotBytes >= MIN_SLOTS_TO_ROUND_DOWN;
    const bytes = inGranules(hasMany ? wanted : Math.ceil(wanted / slotBytes) * slotBytes);
    const page = this.addPage(bytes, slotBytes, sizeClass);
    list.bytes += bytes;
    list.list(page);
    return page;
  }

  private addPage(bytes: number, slotBytes: number, sizeClass: number): Page {
    if (this.control?.permits(bytes) === false) throw OUT_OF_MEMORY;
    const extent = this.source.take(bytes) ?? this.takeFromReserve(bytes);
    if (!extent) throw OUT_OF_MEMORY;
    const page = new Page(extent, slotBytes | 0, (bytes / slotBytes) | 0, sizeClass);
    this.pages.add(page);
    this.pageTable.assign(extent, page);
    return page;
  }

  private takeFromReserve(bytes: number): Extent | undefined {
    if (bytes >= LARGE_BYTES) return undefined;
    const extent = this.source.takeFromReserve(bytes);
    this.control?.failed();
    return extent;
  }

  private removePage(page: Page): void {
    if (page.sizeClass !== NO_CLASS) {
      const list = this.lists[page.sizeClass];
      list.bytes -= page.extent.length;
      if (page.listedAt >= 0) list.unlist(page);
    }
    this.pages.delete(page);
    this.pageTable.assign(page.extent, undefined);
    this.source.give(page.extent);
  }
}
