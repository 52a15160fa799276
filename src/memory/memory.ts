// The allocator for all stored data, outside the JS heap so that the garbage collector never sees it.
//
// A page holds slots of one size class. A handle is a positive 31-bit integer: the page's number above the
// slot's offset in units of 8 bytes. That addresses 16 GiB of slots; anything larger than a page gets a page
// to itself. Freed slots form a list through their first four bytes. New slots hold arbitrary bytes.

import { type Block, copyBytes, EMPTY_BLOCK } from '../base/block';
import { OUT_OF_MEMORY } from '../base/errors';
import { type Arena, PageSource } from './page-source';
import { ALIGNMENT_BITS, sizeClassOf, slotBytesOf } from './size-classes';

export type Handle = number;
export const NULL: Handle = 0;

/** What a look at one element adds to `Memory.effort`. */
export const VISIT_EFFORT = 32;
/** A page or a write smaller than this is always let through: the reserves cover it. */
export const LARGE_BYTES: number = 8 * 1024 * 1024;

const OFFSET_BITS = 15;
const OFFSET_MASK = (1 << OFFSET_BITS) - 1;
const MAX_PAGES = 2 ** (31 - OFFSET_BITS);
const PAGE_BYTES = 1 << (OFFSET_BITS + ALIGNMENT_BITS);
/** A class's pages start this small and double, so that a nearly empty server stays small. */
const FIRST_PAGE_BYTES = 2048;
const MIN_SLOTS_TO_ROUND_DOWN = 16;
const NO_WORDS = new Int32Array(0);
const NO_SLOT = -1;
const NOT_LISTED = -1;
const DRAINING = -2;

/** Decides whether memory may grow, and hears when it could not. */
export interface GrowthControl {
  /** A large write is about to store this much. If it may, none of its pages is refused. */
  reserve(bytes: number): boolean;
  /** A page of this size is about to be taken. */
  permits(bytes: number): boolean;
  /** The system refused a page, which may then have come from the reserve. */
  failed(): void;
}

/** Where the slot starts in `memory.block(handle)`. */
export function offsetOf(handle: Handle): number {
  return (handle & OFFSET_MASK) << ALIGNMENT_BITS;
}

class Page {
  used = 0;
  freeOffset = NO_SLOT;
  /** Slots from here on have never been handed out. */
  freshOffset = 0;
  /** Its index in the class's `open`, or why it is not there. */
  listedAt = NOT_LISTED;

  constructor(
    readonly id: number,
    readonly block: Block,
    readonly slotBytes: number,
    readonly slots: number,
    readonly sizeClass: SizeClass | undefined,
  ) {}

  get usedBytes(): number {
    return this.used * this.slotBytes;
  }
}

class SizeClass {
  /** Pages with a free slot; the last is filled first. */
  readonly open: Page[] = [];
  pageBytes = 0;

  constructor(readonly slotBytes: number) {}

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

/** Pages whose memory can only go back to the system together. */
interface Region {
  readonly arena: Arena | undefined;
  readonly pages: Page[];
  readonly heldBytes: number;
  usedBytes: number;
}

export class Memory {
  /** What was last prefetched, kept so that the compiler cannot drop the reads. */
  residue = 0;
  /** Bytes in the slots that are handed out, and those that values have charged for their JS objects. */
  usedBytes = 0;
  /** Grows with the bytes taken and freed, and with other work that a caller adds: a hint that time has passed. */
  effort = 0;
  control: GrowthControl | undefined = undefined;
  readonly source: PageSource = new PageSource();
  /** Lists that scans of an index borrow. */
  readonly spareLists: Int32Array[] = [];
  private chargedBytes = 0;

  // By page number; the first three repeat what `pages` has, to save the hot path a load.
  // Page 0 is never used, which keeps NULL apart from every handle.
  private readonly blocks: Block[] = [EMPTY_BLOCK];
  private readonly wordViews: Int32Array[] = [NO_WORDS];
  private readonly slotSizes: number[] = [0];
  private readonly pages: Page[] = [new Page(0, EMPTY_BLOCK, 0, 0, undefined)];
  private readonly freePageIds: number[] = [];
  private readonly classes: SizeClass[] = Array.from(
    { length: sizeClassOf(PAGE_BYTES) + 1 },
    (_, sizeClass) => new SizeClass(slotBytesOf(sizeClass)),
  );

  /** `usedBytes`, and the free space around them that the system does not have back. */
  get reservedBytes(): number {
    return this.source.heldBytes + this.chargedBytes;
  }

  /** About how much more the handles can address. */
  get addressableBytes(): number {
    return (MAX_PAGES - this.pages.length + this.freePageIds.length) * PAGE_BYTES;
  }

  /** Counts memory that data holds on the JS heap; a negative amount gives it back. */
  charge(bytes: number): void {
    this.usedBytes += bytes;
    this.chargedBytes += bytes;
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
    return this.slotSizes[handle >>> OFFSET_BITS];
  }

  /** Whether the slot holds this many bytes without wasting much. */
  suits(handle: Handle, bytes: number): boolean {
    const capacity = this.capacity(handle);
    return bytes <= capacity && capacity - bytes <= 2 * (1 << ALIGNMENT_BITS) + (capacity >>> 2);
  }

  /** Takes at least one byte. Throws an OOM reply when no memory can be had. */
  allocate(bytes: number): Handle {
    if (bytes > PAGE_BYTES) return this.takeSlot(this.addPage(bytes, 1, undefined));
    const sizeClass = this.classes[sizeClassOf(bytes)];
    const { open } = sizeClass;
    const page = open.length > 0 ? open[open.length - 1] : this.openPage(sizeClass);
    const handle = this.takeSlot(page);
    if (page.used === page.slots) sizeClass.unlist(page);
    return handle;
  }

  /** Moves the first `keepBytes` to a new slot, and frees the old one. */
  reallocate(handle: Handle, bytes: number, keepBytes: number): Handle {
    const moved = this.allocate(bytes);
    copyBytes(this.block(handle), offsetOf(handle), this.block(moved), offsetOf(moved), keepBytes);
    this.free(handle);
    return moved;
  }

  free(handle: Handle): void {
    const page = this.pages[handle >>> OFFSET_BITS];
    const { sizeClass } = page;
    this.usedBytes -= page.slotBytes;
    this.effort += page.slotBytes;
    if (!sizeClass) return this.removePage(page);

    const offset = offsetOf(handle);
    page.block.setInt32(offset, page.freeOffset, true);
    page.freeOffset = offset;
    if (page.listedAt === NOT_LISTED) sizeClass.list(page);
    // A class keeps its last open page, or one key set and deleted in turn would make a page each time.
    if (--page.used === 0 && (page.listedAt === DRAINING || sizeClass.open.length > 1)) this.removePage(page);
  }

  /**
   * Starts a compaction. Arenas and pages less full than `fill` take nothing new, and `relocate` moves slots out
   * of them. The emptiest go first, until about `maxBytes` would move. Returns whether any would.
   */
  startDraining(fill: number, maxBytes: number): boolean {
    for (const page of this.pages) if (page.sizeClass && page.used === 0) this.removePage(page);
    let movedBytes = 0;
    for (const { arena, pages, usedBytes, heldBytes } of this.regionsByFill()) {
      if (movedBytes >= maxBytes || usedBytes >= heldBytes * fill) break;
      if (arena) arena.isDraining = true;
      for (const page of pages) {
        if (page.listedAt >= 0) page.sizeClass?.unlist(page);
        page.listedAt = DRAINING;
      }
      movedBytes += usedBytes;
    }
    return movedBytes > 0;
  }

  stopDraining(): void {
    for (const arena of this.source.arenas.values()) arena.isDraining = false;
    for (const page of this.pages) {
      if (page.listedAt !== DRAINING) continue;
      page.listedAt = NOT_LISTED;
      if (page.used < page.slots) page.sizeClass?.list(page);
    }
  }

  /** The slot's handle from now on: another one, with the same bytes, if its page is being drained. */
  relocate(handle: Handle): Handle {
    const page = this.pages[handle >>> OFFSET_BITS];
    return page.listedAt === DRAINING ? this.reallocate(handle, page.slotBytes, page.slotBytes) : handle;
  }

  /** Each arena and each loose page, the emptiest first. */
  private regionsByFill(): Region[] {
    const regions = new Map<Arena | Page, Region>();
    for (const page of this.pages) {
      if (page.used === 0) continue;
      const arena = this.source.arenas.get(page.block.buffer);
      const heldBytes = arena?.touchedBytes ?? page.block.size;
      const region = regions.get(arena ?? page) ?? { arena, pages: [], usedBytes: 0, heldBytes };
      regions.set(arena ?? page, region);
      region.pages.push(page);
      region.usedBytes += page.usedBytes;
    }
    return [...regions.values()].sort((a, b) => a.usedBytes / a.heldBytes - b.usedBytes / b.heldBytes);
  }

  private takeSlot(page: Page): Handle {
    let offset = page.freeOffset;
    if (offset === NO_SLOT) {
      offset = page.freshOffset;
      page.freshOffset += page.slotBytes;
    } else {
      page.freeOffset = page.block.getInt32(offset, true);
    }
    page.used++;
    this.usedBytes += page.slotBytes;
    this.effort += page.slotBytes;
    return (page.id << OFFSET_BITS) | (offset >>> ALIGNMENT_BITS);
  }

  private openPage(sizeClass: SizeClass): Page {
    const { slotBytes } = sizeClass;
    const wanted = Math.min(PAGE_BYTES, Math.max(FIRST_PAGE_BYTES, sizeClass.pageBytes)) / slotBytes;
    // Rounded down, a page fits where another was freed; with few slots, that would waste too many page numbers.
    const slots = wanted >= MIN_SLOTS_TO_ROUND_DOWN ? Math.floor(wanted) : Math.ceil(wanted);
    const page = this.addPage(slotBytes, slots, sizeClass);
    sizeClass.pageBytes += slotBytes * slots;
    sizeClass.list(page);
    return page;
  }

  private addPage(slotBytes: number, slots: number, sizeClass: SizeClass | undefined): Page {
    const bytes = slotBytes * slots;
    if (this.addressableBytes === 0 || this.control?.permits(bytes) === false) throw OUT_OF_MEMORY;
    const block = this.source.take(bytes) ?? this.takeFromReserve(bytes);
    if (!block) throw OUT_OF_MEMORY;
    const id = this.freePageIds.pop() ?? this.pages.length;
    const page = new Page(id, block, slotBytes, slots, sizeClass);
    this.pages[id] = page;
    this.blocks[id] = block;
    this.slotSizes[id] = slotBytes;
    this.wordViews[id] = new Int32Array(block.buffer, block.byteOffset, block.size >>> 2);
    return page;
  }

  private takeFromReserve(bytes: number): Block | undefined {
    if (bytes >= LARGE_BYTES) return undefined;
    const block = this.source.takeFromReserve(bytes);
    this.control?.failed();
    return block;
  }

  private removePage(page: Page): void {
    const { sizeClass } = page;
    if (sizeClass) sizeClass.pageBytes -= page.block.size;
    if (page.listedAt >= 0) sizeClass?.unlist(page);
    this.source.give(page.block);
    this.pages[page.id] = this.pages[0];
    this.blocks[page.id] = EMPTY_BLOCK;
    this.wordViews[page.id] = NO_WORDS;
    this.freePageIds.push(page.id);
  }
}
