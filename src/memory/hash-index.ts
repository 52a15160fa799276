// Maps 32-bit hashes to handles, for the keys of a database and the members of large sorted sets.
//
// The top bits of a hash pick a segment from a directory. A segment is at most 8 KiB and is resized, split or merged
// by itself, so the index never pauses. A scan cursor is a position in hash order, which no such change disturbs:
// a name that is present for a whole scan is visited exactly once.

import { ignoreShortage } from '../base/errors';
import type { Random } from '../base/random';
import {
  DEPTH_AT,
  HANDLE_AT,
  HEADER_WORDS,
  homeOf,
  MAX_SLOTS,
  place,
  SLOT_WORDS,
  slotAt,
  slotHolding,
  startOf,
  vacate,
  WORD_BYTES,
} from './index-segment';
import { type Handle, type Memory, NULL } from './memory';
import type { Prefetcher } from './prefetcher';

const ROW_WORDS = 2;
const MIN_SLOTS = 7;
/** A scan step reads a whole segment, which shows when an index is small enough to stay in the CPU's cache. */
const SMALL_INDEX_SIZE = 16_384;
const MAX_SLOTS_WHILE_SMALL = 255;

const MAX_LOAD = 0.8;
const FRESH_LOAD = 0.62;
const MAX_RESERVED_LOAD = 0.75;
const MIN_LOAD = 0.2;
const MAX_MERGED_LOAD = 0.4;

const HASH_RANGE = 2 ** 32;

export type HandleVisitor = (handle: Handle, hash: number) => void;

/** The words that the root slot starts with. The rows follow. */
enum Root {
  Size,
  Depth,
  /** Segments that need all `depth` bits; with none left, the directory halves. */
  Deepest,
  /** In segments, in words. */
  SegmentWords,
  /** Pairs of segment and slot count, for each value of the top `depth` bits. */
  Rows,
}

/** A view: all of its state is in its root slot. */
export class HashIndex {
  /** It may change with any insertion or removal. */
  root: Handle = NULL;
  private directory: Int32Array;
  private base = 0;
  private depth = 0;

  constructor(
    private readonly memory: Memory,
    root: Handle,
  ) {
    this.directory = memory.words(root);
    this.follow(root);
  }

  static create(memory: Memory): HashIndex {
    const root = memory.allocate((Root.Rows + ROW_WORDS) * WORD_BYTES);
    memory.words(root).fill(0, startOf(root), startOf(root) + Root.Rows);
    const index = new HashIndex(memory, root);
    index.add(Root.Deepest, 1);
    try {
      index.assign(0, index.newSegment(0, 0));
    } catch (error) {
      memory.free(root);
      throw error;
    }
    return index;
  }

  get size(): number {
    return this.directory[this.base + Root.Size];
  }

  /** In segments. */
  get bytes(): number {
    return this.directory[this.base + Root.SegmentWords] * WORD_BYTES;
  }

  /** The first handle under this hash, or the next one after `after`; NULL when there are no more. */
  find(hash: number, after: Handle = NULL): Handle {
    const row = this.rowOf(hash);
    const segment = this.directory[row];
    const slots = this.directory[row + 1];
    const words = this.memory.words(segment);
    let skipping = after !== NULL;
    for (let slot = homeOf(hash, slots); ; slot = slot + 1 === slots ? 0 : slot + 1) {
      const at = slotAt(segment, slot);
      const handle = words[at + HANDLE_AT];
      if (handle === NULL) return NULL;
      if (words[at] === hash) {
        if (!skipping) return handle;
        skipping = handle !== after;
      }
    }
  }

  has(hash: number, handle: Handle): boolean {
    let found = this.find(hash);
    while (found !== NULL && found !== handle) found = this.find(hash, found);
    return found !== NULL;
  }

  /** Like `find`, by counting from 0, for an index that may hold one handle twice under a hash. */
  findNth(hash: number, nth: number): Handle {
    const row = this.rowOf(hash);
    const segment = this.directory[row];
    const slots = this.directory[row + 1];
    const words = this.memory.words(segment);
    for (let slot = homeOf(hash, slots), left = nth; ; slot = slot + 1 === slots ? 0 : slot + 1) {
      const at = slotAt(segment, slot);
      const handle = words[at + HANDLE_AT];
      if (handle === NULL || (words[at] === hash && left-- === 0)) return handle;
    }
  }

  /** Asks for the slots that a search for this hash will start with. */
  prefetch(hash: number, prefetcher: Prefetcher): void {
    const row = this.rowOf(hash);
    const segment = this.directory[row];
    prefetcher.add(segment, slotAt(segment, homeOf(hash, this.directory[row + 1])) * WORD_BYTES);
  }

  /** Asks for the count that an insertion or a removal will change. */
  prefetchCount(hash: number, prefetcher: Prefetcher): void {
    prefetcher.add(this.directory[this.rowOf(hash)]);
  }

  /** Readies a new index for this many insertions, so that it need not grow by steps. */
  reserve(count: number): void {
    const slots = count < SMALL_INDEX_SIZE ? MAX_SLOTS_WHILE_SMALL : MAX_SLOTS;
    for (let depth = 0, share = count; share > slots * MAX_RESERVED_LOAD; depth++) {
      share /= 2;
      const room = share > slots * MAX_RESERVED_LOAD ? 0 : share;
      for (let row = 0; row < 1 << depth; row++) this.split(row << (32 - depth), room, room);
    }
  }

  insert(hash: number, handle: Handle): void {
    let row = this.rowOf(hash);
    while (this.countOf(this.directory[row]) + 1 > this.directory[row + 1] * MAX_LOAD) {
      this.grow(hash);
      row = this.rowOf(hash);
    }
    const segment = this.directory[row];
    place(this.memory.words(segment), segment, this.directory[row + 1], hash, handle);
    this.add(Root.Size, 1);
  }

  /** For when what the handle stood for has moved. */
  replace(hash: number, handle: Handle, moved: Handle): void {
    const row = this.rowOf(hash);
    const segment = this.directory[row];
    const words = this.memory.words(segment);
    const slot = slotHolding(words, segment, this.directory[row + 1], hash, handle);
    words[slotAt(segment, slot) + HANDLE_AT] = moved;
  }

  /** It never fails. */
  remove(hash: number, handle: Handle): void {
    const row = this.rowOf(hash);
    const segment = this.directory[row];
    const slots = this.directory[row + 1];
    const words = this.memory.words(segment);
    vacate(words, segment, slots, slotHolding(words, segment, slots, hash, handle));
    this.add(Root.Size, -1);
    if (this.countOf(segment) >= slots * MIN_LOAD || (slots <= MIN_SLOTS && this.depth === 0)) return;
    try {
      this.shrink(hash);
    } catch (error) {
      ignoreShortage(error);
    }
  }

  /** Close to uniform, in constant expected time. The index must not be empty. */
  random(random: Random): Handle {
    for (;;) {
      const row = this.rowOf(random.int32());
      const segment = this.directory[row];
      if (this.countOf(segment) === 0) continue;
      const words = this.memory.words(segment);
      for (;;) {
        const handle = words[slotAt(segment, random.below(this.directory[row + 1])) + HANDLE_AT];
        if (handle !== NULL) return handle;
      }
    }
  }

  /**
   * Visits `count` handles or a few more from the cursor on, and returns the next cursor, 0 at the end. Everything
   * whose unsigned hash is below a returned cursor has been visited. The visitor must not insert or remove.
   * The handles' slots are prefetched, unless the index holds other numbers in their place.
   */
  scan(cursor: number, count: number, visit: HandleVisitor, holdsSlots = true): number {
    let from = cursor;
    let wanted = count;
    while (from < HASH_RANGE && wanted > 0) {
      const segment = this.directory[this.rowOf(from | 0)];
      const segmentEnd = this.endOf(segment, from);
      const to = Math.min(
        segmentEnd,
        from + Math.ceil((this.spanOf(segment) * (wanted + Math.sqrt(wanted))) / this.countOf(segment)),
      );
      wanted -= this.visitRange(segment, from, to, visit, holdsSlots);
      from = to;
    }
    return from < HASH_RANGE ? from : 0;
  }

  /** The visitor must not insert or remove. */
  forEach(visit: HandleVisitor): void {
    this.scan(0, Infinity, visit);
  }

  /**
   * Passes the segment at the cursor through `map`, as `SlotOwner.visitSlots` does, and at cursor 0 the root before
   * it. Then gives `visit` what the segment holds from the cursor on. Returns the next cursor, or 0.
   */
  visitSegment(cursor: number, map: (slot: Handle) => Handle, visit?: HandleVisitor): number {
    if (cursor === 0) this.follow(map(this.root));
    const stored = this.directory[this.rowOf(cursor | 0)];
    const segment = map(stored);
    if (segment !== stored) this.assign(cursor | 0, segment);
    const end = this.endOf(segment, cursor);
    if (visit) this.visitRange(segment, cursor, end, visit);
    return end < HASH_RANGE ? end : 0;
  }

  /**
   * Frees the segment at the cursor after handing over what it holds, and with the last one the root. Returns the
   * next cursor, or 0. After the first call, nothing else may be called.
   */
  dismantle(cursor: number, visit: HandleVisitor): number {
    const segment = this.directory[this.rowOf(cursor | 0)];
    const end = this.endOf(segment, cursor);
    this.visitRange(segment, cursor, end, visit);
    this.freeSegment(segment);
    if (end < HASH_RANGE) return end;
    this.memory.free(this.root);
    return 0;
  }

  private follow(root: Handle): void {
    this.root = root;
    this.directory = this.memory.words(root);
    this.base = startOf(root);
    this.depth = this.directory[this.base + Root.Depth];
  }

  private add(field: Root, change: number): number {
    this.directory[this.base + field] += change;
    return this.directory[this.base + field];
  }

  private get slotsToSplitAt(): number {
    return this.size < SMALL_INDEX_SIZE ? MAX_SLOTS_WHILE_SMALL : MAX_SLOTS;
  }

  private rowOf(hash: number): number {
    // Two shifts, because one of 32 bits would shift nothing.
    return this.base + Root.Rows + (((hash >>> 1) >>> (31 - this.depth)) << 1);
  }

  private countOf(segment: Handle): number {
    return this.memory.words(segment)[startOf(segment)];
  }

  private depthOf(segment: Handle): number {
    return this.memory.words(segment)[startOf(segment) + DEPTH_AT];
  }

  /** How many hashes belong to the segment. */
  private spanOf(segment: Handle): number {
    return (-1 >>> this.depthOf(segment)) + 1;
  }

  /** The cursor just past the segment that holds this cursor. */
  private endOf(segment: Handle, cursor: number): number {
    return ((cursor | (this.spanOf(segment) - 1)) >>> 0) + 1;
  }

  private slotsOf(segment: Handle): number {
    return ((this.memory.capacity(segment) / WORD_BYTES - HEADER_WORDS) / SLOT_WORDS) | 0;
  }

  private visitRange(
    segment: Handle,
    from: number,
    to: number,
    visit: HandleVisitor,
    holdsSlots = true,
  ): number {
    const { memory } = this;
    const words = memory.words(segment);
    const end = slotAt(segment, this.slotsOf(segment));
    const first = from | 0;
    const width = (to - from - 1) >>> 0;
    // Handles, then their hashes. A visitor may scan another index, so each visit borrows a list of its own.
    const found = memory.spareLists.pop() ?? new Int32Array(2 * MAX_SLOTS);
    let count = 0;
    for (let at = slotAt(segment, 0); at < end; at += SLOT_WORDS) {
      if ((words[at] - first) >>> 0 > width) continue;
      found[count] = words[at + HANDLE_AT];
      found[MAX_SLOTS + count] = words[at];
      // With no branch, since the CPU cannot guess which slots are taken.
      count += +(words[at + HANDLE_AT] !== NULL);
    }
    if (holdsSlots) memory.touch(found, count);
    for (let i = 0; i < count; i++) visit(found[i], found[MAX_SLOTS + i]);
    memory.spareLists.push(found);
    return count;
  }

  private countWithBit(segment: Handle, bit: number): number {
    const words = this.memory.words(segment);
    const end = slotAt(segment, this.slotsOf(segment));
    let count = 0;
    for (let at = slotAt(segment, 0); at < end; at += SLOT_WORDS) {
      if (words[at] & bit && words[at + HANDLE_AT] !== NULL) count++;
    }
    return count;
  }

  private grow(hash: number): void {
    const segment = this.directory[this.rowOf(hash)];
    if (this.slotsOf(segment) < this.slotsToSplitAt) return this.resize(hash, segment);

    // Names that arrive in hash order, as from a scan or a snapshot, can all fall in one half.
    const highCount = this.countWithBit(segment, 1 << (31 - this.depthOf(segment)));
    this.split(hash, this.countOf(segment) - highCount, highCount);
  }

  /** Into halves with room for these counts. */
  private split(hash: number, lowCount: number, highCount: number): void {
    const segment = this.directory[this.rowOf(hash)];
    const depth = this.depthOf(segment) + 1;
    const bit = 1 << (32 - depth);
    if (depth > this.depth) this.resizeDirectory(depth);
    const low = this.newSegment(lowCount, depth);
    let high: Handle;
    try {
      high = this.newSegment(highCount, depth);
    } catch (error) {
      this.freeSegment(low);
      throw error;
    }
    if (depth === this.depth) this.add(Root.Deepest, 2);
    this.assign(hash & ~bit, low);
    this.assign(hash | bit, high);
    this.rehome(segment);
  }

  private shrink(hash: number): void {
    const segment = this.directory[this.rowOf(hash)];
    const depth = this.depthOf(segment);
    const buddy = this.directory[this.rowOf(hash ^ (1 << (32 - depth)))];
    const total = this.countOf(segment) + this.countOf(buddy);
    if (depth === 0 || this.depthOf(buddy) !== depth || total > this.slotsToSplitAt * MAX_MERGED_LOAD) {
      if (this.slotsOf(segment) > MIN_SLOTS) this.resize(hash, segment);
      return;
    }
    this.assign(hash, this.newSegment(total, depth - 1));
    this.rehome(segment);
    this.rehome(buddy);
    if (depth === this.depth && this.add(Root.Deepest, -2) === 0) this.resizeDirectory(depth - 1);
    // The merged segment may have an empty buddy in turn.
    this.shrinkIfSparse(hash);
  }

  private shrinkIfSparse(hash: number): void {
    const segment = this.directory[this.rowOf(hash)];
    const depth = this.depthOf(segment);
    if (depth > 0 && this.countOf(this.directory[this.rowOf(hash ^ (1 << (32 - depth)))]) === 0)
      this.shrink(hash);
  }

  private resize(hash: number, segment: Handle): void {
    this.assign(hash, this.newSegment(this.countOf(segment) + 1, this.depthOf(segment)));
    this.rehome(segment);
  }

  private newSegment(count: number, depth: number): Handle {
    const slots = Math.max(MIN_SLOTS, Math.min(MAX_SLOTS, Math.ceil(count / FRESH_LOAD)));
    const segment = this.memory.allocate((HEADER_WORDS + slots * SLOT_WORDS) * WORD_BYTES);
    const words = this.memory.words(segment);
    const bytes = this.memory.capacity(segment);
    words.fill(0, startOf(segment), startOf(segment) + bytes / WORD_BYTES);
    words[startOf(segment) + DEPTH_AT] = depth;
    this.add(Root.SegmentWords, bytes / WORD_BYTES);
    return segment;
  }

  private freeSegment(segment: Handle): void {
    this.add(Root.SegmentWords, -this.memory.capacity(segment) / WORD_BYTES);
    this.memory.free(segment);
  }

  /** Points every row that shares the segment's top bits with `hash` at the segment. */
  private assign(hash: number, segment: Handle): void {
    const span = ROW_WORDS << (this.depth - this.depthOf(segment));
    const rows = this.base + Root.Rows;
    const first = rows + ((this.rowOf(hash) - rows) & -span);
    const slots = this.slotsOf(segment);
    for (let row = first; row < first + span; row += ROW_WORDS) {
      this.directory[row] = segment;
      this.directory[row + 1] = slots;
    }
  }

  /** Moves the content of a segment that has left the directory to its successors, and frees it. */
  private rehome(old: Handle): void {
    const words = this.memory.words(old);
    const end = slotAt(old, this.slotsOf(old));
    for (let at = slotAt(old, 0); at < end; at += SLOT_WORDS) {
      const handle = words[at + HANDLE_AT];
      if (handle === NULL) continue;
      const hash = words[at];
      const row = this.rowOf(hash);
      const segment = this.directory[row];
      place(this.memory.words(segment), segment, this.directory[row + 1], hash, handle);
    }
    this.freeSegment(old);
  }

  private resizeDirectory(depth: number): void {
    const { directory: old, base: oldBase, root: oldRoot, memory } = this;
    const grows = depth > this.depth;
    const root = memory.duplicate(
      oldRoot,
      (Root.Rows + (ROW_WORDS << depth)) * WORD_BYTES,
      Root.Rows * WORD_BYTES,
    );
    memory.words(root)[startOf(root) + Root.Depth] = depth;
    this.follow(root);
    const [rows, oldRows] = [this.base + Root.Rows, oldBase + Root.Rows];
    let deepest = 0;
    for (let row = 0; row < 1 << depth; row++) {
      const source = grows ? row >>> 1 : row << 1;
      const segment = old[oldRows + source * ROW_WORDS];
      this.directory[rows + row * ROW_WORDS] = segment;
      this.directory[rows + row * ROW_WORDS + 1] = old[oldRows + source * ROW_WORDS + 1];
      // A segment that needs every bit is one whose sibling row points elsewhere.
      if (!grows && (depth === 0 || segment !== old[oldRows + (source ^ 2) * ROW_WORDS])) deepest++;
    }
    this.directory[this.base + Root.Deepest] = deepest;
    memory.free(oldRoot);
  }
}
