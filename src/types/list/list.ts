import { Slice } from '../../base/bytes/slice';
import type { Entry } from '../../store/entries/entry';
import { MAX_INLINE_BYTES } from '../../store/entries/entry-layout';
import type { Value } from '../../store/entries/value-type';
import { ChunkedRuns } from './chunked-runs';
import { insertElement, removeElements, replaceElement } from './edits';
import { InlineRun } from './inline-run';
import { toStored } from './run';
import { limitsOf } from './settings';

export enum End {
  Head,
  Tail,
}

/** The slice is good only during the call. */
type ElementVisitor = (element: Slice) => void;

/** Redis's listpack has this much more header than a run, and about one more byte for each element. */
const LISTPACK_EXTRA_BYTES = 6;
/** What `list-max-listpack-size` allows at -1, doubling at each step to -5; and when it is a count. */
const SMALLEST_PACKED_BYTES = 4096;
const COUNTED_PACKED_BYTES = 8192;
const MAX_PACKED_BYTES = MAX_INLINE_BYTES - 16;
/** Beyond this many scattered removals, it is cheaper to rewrite the stretch that holds them. */
const MAX_SINGLE_REMOVALS = 16;

/** Elements in order. Indexes count from 0 at the head and must be in range; no argument may be a slice of this list. */
export class List implements Value {
  private store: InlineRun | ChunkedRuns;

  constructor(readonly entry: Entry) {
    this.store = entry.isLarge ? (entry.large as ChunkedRuns) : new InlineRun(entry);
  }

  get encoding(): string {
    return this.entry.isLarge ? 'quicklist' : 'listpack';
  }

  get size(): number {
    return this.store.size;
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  /** The slice is good until any value is next read or written. */
  at(index: number): Slice {
    return this.store.seek(index).read(this.entry.storage.digitBlock);
  }

  /** Visits `count` elements from an index toward the tail. */
  forEach(visit: ElementVisitor, from = 0, count: number = this.size - from): void {
    this.walk(from, count, false, visit);
  }

  /** Visits the first `count` elements as seen from an end. */
  forEachFrom(end: End, count: number, visit: ElementVisitor): void {
    this.walk(end === End.Head ? 0 : this.size - 1, count, end === End.Tail, visit);
  }

  /** Reports the index of each equal element among the first `reach` from an end, while `found` returns true. */
  search(wanted: Slice, end: End, reach: number, found: (index: number) => boolean): void {
    const stored = toStored(wanted);
    const backward = end === End.Tail;
    let index = backward ? this.size - 1 : 0;
    const report = (distance: number): boolean => found(backward ? index - distance : index + distance);
    for (let left = Math.min(reach, this.size) | 0; left > 0; ) {
      const cursor = this.store.seek(index);
      const inRun = Math.min(left, cursor.reach(backward));
      if (!cursor.search(inRun, backward, stored, report)) return;
      index += backward ? -inRun : inRun;
      left -= inRun;
    }
  }

  /** The first index of an element, or -1. */
  indexOf(wanted: Slice): number {
    let first = -1;
    this.search(wanted, End.Head, Infinity, (index) => {
      first = index;
      return false;
    });
    return first;
  }

  append(element: Slice): void {
    this.push(End.Tail, element);
  }

  push(end: End, element: Slice): void {
    this.makeRoomFor(element);
    this.store.push(end === End.Head, element);
  }

  /** The element at an end. The slice is good until this list is written, or any value is read. */
  peek(end: End): Slice {
    return this.store.peek(end === End.Head, this.entry.storage.digitBlock);
  }

  pop(end: End): void {
    this.store.pop(end === End.Head);
    this.packIfSmall();
  }

  insert(index: number, element: Slice): void {
    this.makeRoomFor(element);
    insertElement(this.store, index, element);
  }

  set(index: number, element: Slice): void {
    this.makeRoomFor(element);
    replaceElement(this.store, index, element);
    this.packIfSmall();
  }

  /** Removes elements at an end. */
  drop(end: End, count: number): void {
    removeElements(this.store, end === End.Head ? 0 : this.size - count, count);
    this.packIfSmall();
  }

  /** Moves the element at one end to another. */
  rotate(from: End, to: End): void {
    if (from === to) return;
    const element = this.peek(from);
    const held = element.length > MAX_PACKED_BYTES ? element.copy() : this.entry.storage.hold(element);
    this.store.pop(from === End.Head);
    this.push(to, held);
  }

  /** Removes up to `limit` equal elements, those nearest to an end, and returns how many that was. */
  removeEqual(unwanted: Slice, end: End, limit: number): number {
    const indexes: number[] = [];
    let count = 0;
    let farthest = 0;
    this.search(unwanted, end, Infinity, (index) => {
      if (count < MAX_SINGLE_REMOVALS) indexes.push(index);
      farthest = index;
      return ++count < limit;
    });
    if (count === 0) return 0;
    if (count > MAX_SINGLE_REMOVALS)
      this.filter(end, end === End.Head ? farthest + 1 : this.size - farthest, unwanted);
    else
      for (const index of end === End.Head ? indexes.reverse() : indexes)
        removeElements(this.store, index, 1);
    this.packIfSmall();
    return count;
  }

  private walk(from: number, count: number, backward: boolean, visit: ElementVisitor): void {
    for (let done = 0; done < count; ) {
      const cursor = this.store.seek(backward ? from - done : from + done);
      const inRun = Math.min(count - done, cursor.reach(backward));
      cursor.visit(inRun, backward, this.entry.storage.digitBlock, visit);
      done += inRun;
    }
  }

  /** Takes `count` elements off an end, and puts back those that differ from `unwanted`. */
  private filter(end: End, count: number, unwanted: Slice): void {
    const { memory, digitBlock } = this.entry.storage;
    const { store } = this;
    const kept = new ChunkedRuns(memory);
    try {
      this.forEachFrom(end, count, (element) => {
        if (!element.equals(unwanted)) kept.push(false, element);
      });
      removeElements(store, end === End.Head ? 0 : store.size - count, count);
      for (; kept.size > 0; kept.pop(false)) store.push(end === End.Head, kept.peek(false, digitBlock));
    } finally {
      kept.dismantle(Infinity);
    }
  }

  /** Whether this much more would be within `share` of what the settings allow a packed list. */
  private fitsPacked(addedCount: number, addedBytes: number, share: number): boolean {
    const limits = limitsOf(this.entry.storage);
    const { size, runBytes } = this.store;
    const bytes = runBytes + size + LISTPACK_EXTRA_BYTES + addedBytes;
    if (limits['list-max-listpack-size'] >= 0)
      return (
        size + addedCount <= Math.max(1, limits['list-max-listpack-size']) * share &&
        bytes <= COUNTED_PACKED_BYTES
      );
    return (
      bytes <=
      Math.min(
        MAX_PACKED_BYTES,
        SMALLEST_PACKED_BYTES << Math.min(4, -1 - limits['list-max-listpack-size']),
      ) *
        share
    );
  }

  private makeRoomFor(element: Slice): void {
    const { store } = this;
    if (store.isInline && !this.fitsPacked(1, element.length, 1)) this.unpack(store);
  }

  /** Only at half the limit, so that a list that hovers around it is not converted back and forth. */
  private packIfSmall(): void {
    const { store } = this;
    if (!store.isInline && store.runBytes < MAX_PACKED_BYTES && this.fitsPacked(0, 0, 1 / 2))
      this.pack(store);
  }

  private unpack({ content, size }: InlineRun): void {
    const chunks = new ChunkedRuns(this.entry.storage.memory, content, size);
    this.entry.becomeLarge(chunks);
    this.store = chunks;
  }

  private pack(chunks: ChunkedRuns): void {
    const { size, runBytes } = chunks;
    const run = Slice.of(Buffer.allocUnsafe(runBytes));
    chunks.joinInto(run);
    this.entry.releaseLarge();
    this.store = InlineRun.assign(this.entry, run, size);
  }
}
