// A large list: a sequence of chunks, each a slot that holds one run.
//
// A chunk at the head fills from its end and one at the tail from its start, so a push or pop moves no bytes.
// An edit in the middle moves the bytes of one chunk, which is split first if it has grown too long. Between
// edits no chunk is empty, unless it is the only one.

import { type Block, copyBytes, moveBytes } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { NULL, offsetOf } from '../../memory/memory';
import { sizeClassOf } from '../../memory/size-classes';
import type { Entry } from '../../store/entries/entry';
import { DIRECTORY_BYTES, Row, runBytesOf, sizeOf } from './chunk-directory';
import { peekEnd, popEnd, pushIfRoom } from './chunk-ends';
import { ChunkSlots } from './chunk-slots';
import { Cursor } from './cursor';
import { LINK_BYTES, storedBytes, tagOf, type Wanted } from './run';
import type { RunStore } from './run-store';

const SMALL_CHUNK_BYTES = 4096;
const LARGE_CHUNK_BYTES = 32768;
/** A chunk is sized for this many elements where it can be, since half of one is wasted at its end. */
const CHUNK_ELEMENTS = 32;
/** The most spare room at each end, as a share of the list. */
const SPARE_SHARE = 1 / 16;
const FIRST_ROWS = 3;

function chunkBytesFor(elementBytes: number): number {
  return Math.min(LARGE_CHUNK_BYTES, Math.max(SMALL_CHUNK_BYTES, elementBytes * CHUNK_ELEMENTS));
}

export class ChunkedRuns implements RunStore {
  private directory: ChunkSlots | undefined = undefined;

  constructor(private readonly entry: Entry) {}

  /** Turns an entry that holds this run into a directory, with the run as its only chunk. */
  static around(entry: Entry, run: Slice, size: number): ChunkedRuns {
    const { memory } = entry.storage;
    const chunk = memory.allocate(run.length);
    run.copyTo(memory.block(chunk), offsetOf(chunk));
    let rows = NULL;
    try {
      rows = memory.allocate(FIRST_ROWS * Row.Bytes);
      entry.resize(DIRECTORY_BYTES);
    } catch (error) {
      memory.free(chunk);
      memory.freeIfAny(rows);
      throw error;
    }
    entry.block.bytes.fill(0, entry.valueStart, entry.valueEnd);
    const runs = new ChunkedRuns(entry);
    runs.chunks.begin(rows, chunk, run.length, size);
    return runs;
  }

  get size(): number {
    return sizeOf(this.entry);
  }

  get runBytes(): number {
    return runBytesOf(this.entry);
  }

  blockOf(chunk: number): Block {
    return this.chunks.blockOf(chunk);
  }

  seek(index: number): Cursor {
    const chunk = this.chunks.find(index);
    return this.cursorIn(chunk, index - this.chunks.firstIndex(chunk));
  }

  push(atHead: boolean, element: Slice): void {
    while (!pushIfRoom(this.entry, atHead, element))
      this.addEndChunk(atHead, LINK_BYTES + storedBytes(tagOf(element), element.length));
  }

  peek(atHead: boolean, digitBlock: Block): Slice {
    return peekEnd(this.entry, atHead, digitBlock);
  }

  pop(atHead: boolean): void {
    if (popEnd(this.entry, atHead)) this.tidyEnd(atHead);
  }

  /** After a `popEnd` that asks for it. */
  tidyEnd(atHead: boolean): void {
    const chunk = this.endChunk(atHead);
    this.tidy(chunk, chunk + 1);
  }

  seekRoom(index: number, bytes: number): Cursor {
    const { chunks } = this;
    for (let chunk = chunks.find(index); this.isTooLong(chunk, bytes); chunk = chunks.find(index)) {
      this.split(chunk);
    }
    return this.seek(index);
  }

  splice(chunk: number, at: number, removed: number, inserted: number, change: number): number {
    const { chunks } = this;
    const handle = chunks.handle(chunk);
    const start = chunks.start(chunk);
    const end = chunks.end(chunk);
    const growth = inserted - removed;
    const fitsBefore = at === start && growth <= chunks.room(chunk, true);
    const fits =
      growth < 0
        ? !this.isWasteful(chunk, end - start + growth)
        : fitsBefore || growth <= chunks.room(chunk, false);
    let gap = at;
    if (!fits) {
      gap = chunks.refit(chunk, at, removed, inserted);
    } else if (fitsBefore) {
      gap = start - growth;
      chunks.place(chunk, handle, gap, end);
    } else {
      moveBytes(chunks.blockOf(chunk), at + removed, at + inserted, end - at - removed);
      chunks.place(chunk, handle, start, end + growth);
    }
    chunks.resize(chunk, growth, change);
    return gap;
  }

  dropRuns(chunk: number, count: number): number {
    const { chunks } = this;
    const firstIndex = chunks.firstIndex(chunk);
    // The last chunk that is left stays, even if it is to be emptied.
    const limit = chunk === 0 ? chunks.length - 1 : chunks.length;
    let to = chunk;
    while (to < limit && chunks.firstIndex(to + 1) - firstIndex <= count) to++;
    const dropped = chunks.firstIndex(to) - firstIndex;
    if (to > chunk) chunks.discard(chunk, to);
    return dropped;
  }

  /** The chunks beyond the stretch are renumbered once, however many of its own change. */
  removeEqual(from: number, to: number, unwanted: Wanted): void {
    const { chunks } = this;
    const first = chunks.find(from);
    const last = chunks.find(to - 1);
    let bytes = 0;
    let removed = 0;
    for (let chunk = first; chunk <= last; chunk++) {
      const firstIndex = chunks.firstIndex(chunk);
      const cursor = this.cursorIn(chunk, Math.max(0, from - firstIndex));
      const { count } = cursor;
      const end = chunks.end(chunk);
      const freed = cursor.squeezeOut(Math.min(count, to - firstIndex) - cursor.index, unwanted, end);
      chunks.place(chunk, chunks.handle(chunk), chunks.start(chunk), end - freed);
      chunks.renumber(chunk, chunk + 1, -removed);
      bytes += freed;
      removed += count - cursor.count;
    }
    chunks.resize(last, -bytes, -removed);
    this.tidy(first, last + 1);
  }

  /** Writes all the elements as a single run of `runBytes`, at the start of the block. */
  joinInto(block: Block): void {
    block.setUint8(0, 0);
    for (let chunk = 0, at = 0; chunk < this.chunks.length; chunk++) {
      const run = this.chunks.runOf(chunk);
      const link = block.getUint8(at) ^ run.byteAt(0);
      run.copyTo(block, at);
      block.setUint8(at, link);
      at += run.length - LINK_BYTES;
    }
  }

  private get chunks(): ChunkSlots {
    this.directory ??= new ChunkSlots(this.entry);
    return this.directory;
  }

  private cursorIn(chunk: number, index: number): Cursor {
    const { chunks } = this;
    return Cursor.in(
      chunks.memory,
      chunks.blockOf(chunk),
      chunks.start(chunk),
      chunks.end(chunk),
      chunks.count(chunk),
      chunk,
      index,
    );
  }

  private endChunk(atHead: boolean): number {
    return atHead ? 0 : this.chunks.length - 1;
  }

  private isTooLong(chunk: number, addedBytes: number): boolean {
    const count = this.chunks.count(chunk);
    const bytes = this.chunks.usedBytes(chunk) + addedBytes;
    return count > 1 && bytes > chunkBytesFor(bytes / count);
  }

  /** A chunk at an end is likely to be filled again or drained, so it keeps its room unless that is unusual. */
  private isWasteful(chunk: number, usedBytes: number): boolean {
    const capacity = this.chunks.capacity(chunk);
    const isInside = chunk > 0 && chunk < this.chunks.length - 1;
    return usedBytes * 2 < capacity && (isInside || capacity > LARGE_CHUNK_BYTES);
  }

  /** Of the chunks from `from` up to, not including, `to`: frees the empty ones, and shrinks the wasteful. */
  private tidy(from: number, to: number): void {
    const { chunks } = this;
    const after = chunks.length - to;
    chunks.discardEmpty(from, to);
    for (let chunk = from; chunk < chunks.length - after; chunk++)
      if (this.isWasteful(chunk, chunks.usedBytes(chunk))) chunks.trim(chunk);
  }

  /** Starts an empty chunk with room for one or more elements of this many bytes, and trims the one that it follows. */
  private addEndChunk(atHead: boolean, bytes: number): void {
    const { chunks } = this;
    const { memory } = chunks;
    const sealed = this.endChunk(atHead);
    if (sizeClassOf(chunks.usedBytes(sealed)) < sizeClassOf(chunks.capacity(sealed))) chunks.trim(sealed);

    const roomy = Math.min(chunkBytesFor(bytes), this.runBytes * SPARE_SHARE);
    const elements = Math.max(1, ((roomy - LINK_BYTES) / bytes) | 0);
    const chunk = atHead ? 0 : chunks.length;
    const handle = chunks.insertSlot(chunk, chunks.firstIndex(chunk), LINK_BYTES + elements * bytes);
    const at = offsetOf(handle) + (atHead ? memory.capacity(handle) - LINK_BYTES : 0);
    memory.block(handle).setUint8(at, 0);
    chunks.place(chunk, handle, at, at + LINK_BYTES);
    if (this.size === 0) chunks.discard(1 - chunk, 2 - chunk);
  }

  private split(chunk: number): void {
    const { chunks } = this;
    const { block, at, behind, ahead, index } = this.cursorIn(chunk, chunks.count(chunk) >>> 1);
    const bytes = chunks.end(chunk) - at;
    const handle = chunks.insertSlot(chunk + 1, chunks.firstIndex(chunk) + index, bytes);
    const start = offsetOf(handle);
    chunks.place(chunk + 1, handle, start, start + bytes);
    copyBytes(block, at, chunks.blockOf(chunk + 1), start, bytes);
    chunks.blockOf(chunk + 1).setUint8(start, ahead);
    block.setUint8(at, behind);
    chunks.place(chunk, chunks.handle(chunk), chunks.start(chunk), at + LINK_BYTES);
    chunks.trim(chunk);
  }
}
