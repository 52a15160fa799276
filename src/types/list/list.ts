import { Slice } from '../../base/bytes/slice';
import type { ReplyWriter } from '../../resp/writer';
import type { Entry } from '../../store/entries/entry';
import { FIRST_TYPE_FLAG, OWNS_SLOTS } from '../../store/entries/entry-layout';
import { dropValue } from '../../store/entries/slots';
import type { Value } from '../../store/entries/value-type';
import { runBytesOf, sizeOf, visitChunkSlots } from './chunk-directory';
import { peekEnd, popEnd, pushIfRoom } from './chunk-ends';
import { ChunkedRuns } from './chunked-runs';
import { insertElement, removeElements, replaceElement } from './edits';
import { fitsListpack, MAX_LISTPACK_BYTES } from './encoding';
import { INLINE_HEADER_BYTES, InlineRun, inlineSizeOf } from './inline-run';
import { Wanted } from './run';
import type { RunStore } from './run-store';

export enum End {
  Head,
  Tail,
}

/** Redis would hold it as a quicklist. The real form is chunks if the entry owns slots, and otherwise one run. */
const QUICKLIST = FIRST_TYPE_FLAG;
const LARGE = QUICKLIST | OWNS_SLOTS;

const MAX_INLINE_RUN_BYTES = 8192;
/** Half as much, so that a list that hovers around the limit is not converted back and forth. */
const MAX_JOINED_BYTES = MAX_INLINE_RUN_BYTES / 2;
/** An element up to this long is set aside in memory that is kept for the next. */
const MAX_HELD_BYTES = 64 * 1024;

/** Elements in order. Indexes count from 0 at the head and must be in range; no argument may be a slice of this list. */
export class List implements Value {
  /** Work at the ends of a large list does without it. */
  private opened: RunStore | undefined = undefined;

  constructor(readonly entry: Entry) {}

  get encoding(): string {
    return this.entry.flags & QUICKLIST ? 'quicklist' : 'listpack';
  }

  get size(): number {
    const { entry } = this;
    return entry.flags & OWNS_SLOTS ? sizeOf(entry) : inlineSizeOf(entry);
  }

  get isSpent(): boolean {
    return this.size === 0;
  }

  /** The slice is good until any value is next read or written. */
  at(index: number): Slice {
    return this.store.seek(index).read(this.entry.storage.digitBlock);
  }

  /** Visits `count` elements from an index toward the tail. Each slice is good only during its call. */
  forEach(visit: (element: Slice) => void, from = 0, count: number = this.size - from): void {
    const { digitBlock } = this.entry.storage;
    for (let index = from; index < from + count; ) {
      const cursor = this.store.seek(index);
      for (; index < from + count && cursor.index < cursor.count; index++) {
        visit(cursor.read(digitBlock));
        cursor.moveTo(cursor.index + 1);
      }
    }
  }

  /** The same elements, from the last of them to the first. */
  forEachBackward(visit: (element: Slice) => void, from: number, count: number): void {
    const { digitBlock } = this.entry.storage;
    for (let index = from + count - 1; index >= from; ) {
      const cursor = this.store.seek(index);
      for (let inRun = cursor.index; inRun >= 0 && index >= from; inRun--, index--) {
        cursor.moveTo(inRun);
        visit(cursor.read(digitBlock));
      }
    }
  }

  /** Writes an array of `count` elements, which start `from` elements away from an end and lead away from it. */
  replyWith(reply: ReplyWriter, end: End, from: number, count: number): void {
    const backward = end === End.Tail;
    reply.array(count);
    for (let done = 0; done < count; ) {
      const cursor = this.store.seek(backward ? this.size - 1 - from - done : from + done);
      const inRun = Math.min(count - done, cursor.reach(backward));
      cursor.replyWith(reply, inRun, backward, this.entry.storage.digitBlock);
      done += inRun;
    }
  }

  /** Reports the index of each equal element among the first `reach` from an end, while `found` returns true. */
  search(element: Slice, end: End, reach: number, found: (index: number) => boolean): void {
    const wanted = new Wanted(element, this.entry.storage.digitBlock);
    const backward = end === End.Tail;
    let index = backward ? this.size - 1 : 0;
    const report = (distance: number): boolean => found(backward ? index - distance : index + distance);
    for (let left = Math.min(reach, this.size) | 0; left > 0; ) {
      const cursor = this.store.seek(index);
      const inRun = Math.min(left, cursor.reach(backward));
      if (!cursor.search(inRun, backward, wanted, report)) return;
      index += backward ? -inRun : inRun;
      left -= inRun;
    }
  }

  /** The first index of an element, or -1. */
  indexOf(element: Slice): number {
    let first = -1;
    this.search(element, End.Head, Infinity, (index) => {
      first = index;
      return false;
    });
    return first;
  }

  append(element: Slice): void {
    this.push(End.Tail, element);
  }

  push(end: End, element: Slice): void {
    if (this.isLarge && pushIfRoom(this.entry, end === End.Head, element)) return;
    this.beforeAdding(element);
    this.store.push(end === End.Head, element);
  }

  /** The element at an end. The slice is good until this list is written, or any value is read. */
  peek(end: End): Slice {
    const { entry } = this;
    const { digitBlock } = entry.storage;
    if (entry.flags & OWNS_SLOTS) return peekEnd(entry, end === End.Head, digitBlock);
    return this.store.peek(end === End.Head, digitBlock);
  }

  pop(end: End): void {
    const { entry } = this;
    const atHead = end === End.Head;
    if (!(entry.flags & OWNS_SLOTS)) this.store.pop(atHead);
    else if (popEnd(entry, atHead)) (this.store as ChunkedRuns).tidyEnd(atHead);
    else if (runBytesOf(entry) > MAX_LISTPACK_BYTES) return;
    this.afterRemoving();
  }

  insert(index: number, element: Slice): void {
    this.beforeAdding(element);
    insertElement(this.store, index, element);
  }

  set(index: number, element: Slice): void {
    this.beforeAdding(element);
    replaceElement(this.store, index, element);
    this.afterRemoving();
  }

  /** Removes elements at an end. */
  drop(end: End, count: number): void {
    if (count === 1) return this.pop(end);
    this.remove(end === End.Head ? 0 : this.size - count, count);
  }

  remove(from: number, count: number): void {
    removeElements(this.store, from, count);
    this.afterRemoving();
  }

  /** Moves the element at one end to another. It pushes first, which is the part that can fail. */
  rotate(from: End, to: End): void {
    if (from === to) return;
    const element = this.peek(from);
    const held = element.length > MAX_HELD_BYTES ? element.copy() : this.entry.storage.hold(element);
    this.store.push(to === End.Head, held);
    this.store.pop(from === End.Head);
  }

  /** Removes up to `limit` equal elements, those nearest to an end, and returns how many that was. */
  removeEqual(element: Slice, end: End, limit: number): number {
    let count = 0;
    let from = this.size;
    let to = 0;
    this.search(element, end, Infinity, (index) => {
      from = Math.min(from, index);
      to = Math.max(to, index + 1);
      return ++count < limit;
    });
    if (count === 0) return 0;
    this.store.removeEqual(from, to, new Wanted(element, this.entry.storage.digitBlock));
    this.afterRemoving();
    return count;
  }

  private get store(): RunStore {
    const { entry } = this;
    this.opened ??= entry.flags & OWNS_SLOTS ? new ChunkedRuns(entry) : new InlineRun(entry);
    return this.opened;
  }

  /** Whether more elements change neither its form nor its encoding. */
  private get isLarge(): boolean {
    return (this.entry.flags & LARGE) === LARGE;
  }

  private beforeAdding(element: Slice): void {
    if (this.isLarge) return;
    const { entry, store } = this;
    const { flags } = entry;
    const bytes = store.runBytes + element.length;
    // Redis counts the new element without the byte that `fitsListpack` adds for each.
    if (!fitsListpack(entry.storage, store.size + 1, bytes - 1, 0)) entry.flags = flags | QUICKLIST;
    if (!(flags & OWNS_SLOTS) && bytes > MAX_INLINE_RUN_BYTES) this.split(store as InlineRun);
  }

  private afterRemoving(): void {
    const { entry, store } = this;
    const { flags } = entry;
    const { size, runBytes } = store;
    if (flags & QUICKLIST && fitsListpack(entry.storage, size, runBytes, 1)) entry.flags = flags & ~QUICKLIST;
    // An empty list is about to go.
    if (size === 0) return;
    if (!(flags & OWNS_SLOTS)) (store as InlineRun).shrinkIfSparse();
    else if (runBytes <= MAX_JOINED_BYTES) this.join(store as ChunkedRuns);
  }

  private split({ content, size }: InlineRun): void {
    this.opened = ChunkedRuns.around(this.entry, content, size);
    this.entry.flags |= OWNS_SLOTS;
  }

  private join(chunks: ChunkedRuns): void {
    const { entry } = this;
    const { flags, storage } = entry;
    const { size, runBytes } = chunks;
    const run = new Slice(storage.scratch(runBytes), 0, runBytes | 0);
    chunks.joinInto(run.block);
    dropValue(entry, { visitSlots: visitChunkSlots }, INLINE_HEADER_BYTES + run.length);
    entry.flags = flags & ~OWNS_SLOTS;
    this.opened = InlineRun.around(entry, run, size);
  }
}
