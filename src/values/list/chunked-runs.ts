// A large list: a sequence of chunks, each a slot that holds one run.
//
// A chunk at the head fills from its end and one at the tail from its start, so a push or pop moves no bytes.
// An edit in the middle moves the bytes of one chunk, which is split first if it has grown too long. Between
// edits no chunk is empty, unless it is the only one.

import { type Block, copyBytes, moveBytes } from '../../base/block';
import { Slice } from '../../base/slice';
import { type Handle, type Memory, offsetOf } from '../../memory/memory';
import type { LargeValue } from '../large-values';
import { ChunkDirectory } from './chunk-directory';
import { Cursor, extendRun, LINK_BYTES, type RunStore, readEnd, shortenRun, storedBytes, tagOf } from './run';

const SMALL_CHUNK_BYTES = 4096;
const LARGE_CHUNK_BYTES = 32768;
/** A chunk is sized for this many elements where it can be, since half of one is wasted at its end. */
const CHUNK_ELEMENTS = 32;
/** Spare room is kept to about an eighth: of the list at each of its ends, and of a chunk elsewhere. */
const SLACK_SHIFT = 3;
const COMPACTION_STEP = 256;
const EMPTY_RUN = Slice.of('\0');

function chunkBytesFor(elementBytes: number): number {
  return Math.min(LARGE_CHUNK_BYTES, Math.max(SMALL_CHUNK_BYTES, elementBytes * CHUNK_ELEMENTS));
}

export class ChunkedRuns implements RunStore, LargeValue {
  runBytes: number = LINK_BYTES;
  private readonly chunks = new ChunkDirectory();
  private slotBytes = 0;

  /** Starts as a copy of a run of `count` elements. */
  constructor(
    private readonly memory: Memory,
    run: Slice = EMPTY_RUN,
    count = 0,
  ) {
    this.appendRun(run, count);
  }

  get isInline(): false {
    return false;
  }

  get size(): number {
    return this.chunks.size;
  }

  get bytes(): number {
    return this.slotBytes + this.chunks.bytes;
  }

  blockOf(chunk: number): Block {
    return this.memory.block(this.chunks.handle(chunk));
  }

  seek(index: number): Cursor {
    const chunk = this.chunks.find(index);
    return this.cursorIn(chunk, index - this.chunks.firstIndex(chunk));
  }

  push(atHead: boolean, element: Slice): void {
    const { chunks } = this;
    const tag = tagOf(element);
    const step = LINK_BYTES + storedBytes(tag, element.length);
    if ((atHead ? this.roomBefore(0) : this.roomAfter(chunks.length - 1)) < step)
      this.addEndChunk(atHead, step);
    const chunk = this.endChunk(atHead);
    extendRun(this.blockOf(chunk), this.endLink(atHead), atHead, step, tag, element);
    chunks.resizeEnd(atHead, step, 1);
    this.runBytes += step;
  }

  peek(atHead: boolean, digitBlock: Block): Slice {
    return readEnd(this.blockOf(this.endChunk(atHead)), this.endLink(atHead), atHead, digitBlock);
  }

  pop(atHead: boolean): void {
    const { chunks } = this;
    const chunk = this.endChunk(atHead);
    const step = shortenRun(this.blockOf(chunk), this.endLink(atHead), atHead);
    chunks.resizeEnd(atHead, -step, -1);
    this.runBytes -= step;
    if (step > SMALL_CHUNK_BYTES || this.usedBytes(chunk) === LINK_BYTES) this.tidy(chunk);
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
    const fitsBefore = at === start && growth <= this.roomBefore(chunk);
    const fits =
      growth < 0
        ? !this.isWasteful(chunk, end - start + growth)
        : fitsBefore || growth <= this.roomAfter(chunk);
    let gap = at;
    if (!fits) {
      gap = this.refit(chunk, at, removed, inserted);
    } else if (fitsBefore) {
      gap = start - growth;
      chunks.place(chunk, handle, gap, end);
    } else {
      moveBytes(this.memory.block(handle), at + removed, at + inserted, end - at - removed);
      chunks.place(chunk, handle, start, end + growth);
    }
    this.runBytes += growth;
    if (change !== 0) chunks.addToCount(chunk, change);
    return gap;
  }

  dropRuns(chunk: number, count: number): number {
    const { chunks } = this;
    const firstIndex = chunks.firstIndex(chunk);
    // The last chunk that is left stays, even if it is to be emptied.
    const limit = chunk === 0 ? chunks.length - 1 : chunks.length;
    let to = chunk;
    for (; to < limit && chunks.firstIndex(to + 1) - firstIndex <= count; to++) {
      this.runBytes -= this.usedBytes(to) - LINK_BYTES;
      this.free(chunks.handle(to));
    }
    const dropped = chunks.firstIndex(to) - firstIndex;
    if (to > chunk) chunks.remove(chunk, to);
    return dropped;
  }

  /** Writes all the elements as a single run of `runBytes`. */
  joinInto({ block, start }: Slice): void {
    block.setUint8(start, 0);
    for (let chunk = 0, at = start; chunk < this.chunks.length; chunk++) {
      const run = this.runOf(chunk);
      const link = block.getUint8(at) ^ run.byteAt(0);
      run.copyTo(block, at);
      block.setUint8(at, link);
      at += run.length - LINK_BYTES;
    }
  }

  clone(): ChunkedRuns {
    const { chunks } = this;
    const copy = new ChunkedRuns(this.memory, this.runOf(0), chunks.count(0));
    for (let chunk = 1; chunk < chunks.length; chunk++)
      copy.appendRun(this.runOf(chunk), chunks.count(chunk));
    return copy;
  }

  compact(cursor: number): number {
    const { chunks } = this;
    const to = Math.min(chunks.length, cursor + COMPACTION_STEP);
    for (let chunk = cursor; chunk < to; chunk++) {
      const old = chunks.handle(chunk);
      const moved = this.memory.relocate(old);
      const shift = offsetOf(moved) - offsetOf(old);
      chunks.place(chunk, moved, chunks.start(chunk) + shift, chunks.end(chunk) + shift);
    }
    return to < chunks.length ? to : 0;
  }

  dismantle(count: number): boolean {
    const { chunks } = this;
    for (let freed = 0; freed < count && chunks.length > 0; freed++)
      this.free(chunks.handle(--chunks.length));
    return chunks.length === 0;
  }

  private cursorIn(chunk: number, index: number): Cursor {
    const { chunks } = this;
    return Cursor.in(
      this.blockOf(chunk),
      chunks.start(chunk),
      chunks.end(chunk),
      chunks.count(chunk),
      chunk,
      index,
    );
  }

  private runOf(chunk: number): Slice {
    return new Slice(this.blockOf(chunk), this.chunks.start(chunk), this.usedBytes(chunk));
  }

  private usedBytes(chunk: number): number {
    return this.chunks.end(chunk) - this.chunks.start(chunk);
  }

  private endChunk(atHead: boolean): number {
    return atHead ? 0 : this.chunks.length - 1;
  }

  private endLink(atHead: boolean): number {
    const { chunks } = this;
    return atHead ? chunks.start(0) : chunks.end(chunks.length - 1) - LINK_BYTES;
  }

  private roomBefore(chunk: number): number {
    return this.chunks.start(chunk) - offsetOf(this.chunks.handle(chunk));
  }

  private roomAfter(chunk: number): number {
    const handle = this.chunks.handle(chunk);
    return offsetOf(handle) + this.memory.capacity(handle) - this.chunks.end(chunk);
  }

  private isTooLong(chunk: number, addedBytes: number): boolean {
    return this.chunks.count(chunk) > 1 && this.usedBytes(chunk) + addedBytes > chunkBytesFor(addedBytes);
  }

  /** A chunk at an end is likely to be filled again or drained, so it keeps its room unless that is unusual. */
  private isWasteful(chunk: number, usedBytes: number): boolean {
    const capacity = this.memory.capacity(this.chunks.handle(chunk));
    const isInside = chunk > 0 && chunk < this.chunks.length - 1;
    return usedBytes * 2 < capacity && (isInside || capacity > LARGE_CHUNK_BYTES);
  }

  private appendRun(run: Slice, count: number): void {
    const { chunks } = this;
    this.insertCopy(chunks.length, chunks.size, run);
    chunks.addToCount(chunks.length - 1, count);
    this.runBytes += run.length - LINK_BYTES;
  }

  private insertCopy(chunk: number, firstIndex: number, run: Slice): void {
    const handle = this.allocate(run.length);
    run.copyTo(this.memory.block(handle), offsetOf(handle));
    this.chunks.insert(chunk, firstIndex);
    this.chunks.place(chunk, handle, offsetOf(handle), offsetOf(handle) + run.length);
  }

  /** Frees an end chunk that is empty, or shrinks one that a long element has left. */
  private tidy(chunk: number): void {
    const { chunks } = this;
    if (chunks.count(chunk) === 0 && chunks.length > 1) this.removeChunk(chunk);
    else if (this.isWasteful(chunk, this.usedBytes(chunk))) this.trim(chunk);
  }

  private removeChunk(chunk: number): void {
    this.free(this.chunks.handle(chunk));
    this.chunks.remove(chunk, chunk + 1);
  }

  /** Starts an empty chunk with room for this many bytes, and trims the one that it follows. */
  private addEndChunk(atHead: boolean, bytes: number): void {
    const { chunks, memory } = this;
    const sealed = this.endChunk(atHead);
    const capacity = memory.capacity(chunks.handle(sealed));
    if (capacity - this.usedBytes(sealed) > capacity >>> SLACK_SHIFT) this.trim(sealed);

    const roomy = Math.min(chunkBytesFor(bytes), Math.floor(this.runBytes / 2 ** SLACK_SHIFT));
    const handle = this.allocate(Math.max(LINK_BYTES + bytes, roomy));
    const at = offsetOf(handle) + (atHead ? memory.capacity(handle) - LINK_BYTES : 0);
    memory.block(handle).setUint8(at, 0);
    if (chunks.size === 0) this.removeChunk(0);
    const chunk = atHead ? 0 : chunks.length;
    chunks.insert(chunk, chunks.firstIndex(chunk));
    chunks.place(chunk, handle, at, at + LINK_BYTES);
  }

  private trim(chunk: number): void {
    this.refit(chunk, this.chunks.end(chunk), 0, 0);
  }

  private split(chunk: number): void {
    const { chunks } = this;
    const { block, at, behind, ahead, index } = this.cursorIn(chunk, chunks.count(chunk) >>> 1);
    this.insertCopy(
      chunk + 1,
      chunks.firstIndex(chunk) + index,
      new Slice(block, at, chunks.end(chunk) - at),
    );
    this.blockOf(chunk + 1).setUint8(chunks.start(chunk + 1), ahead);
    block.setUint8(at, behind);
    chunks.place(chunk, chunks.handle(chunk), chunks.start(chunk), at + LINK_BYTES);
    this.trim(chunk);
  }

  /** A splice that moves the chunk to a slot of the right size. */
  private refit(chunk: number, at: number, removed: number, inserted: number): number {
    const { chunks } = this;
    const block = this.blockOf(chunk);
    const headBytes = at - chunks.start(chunk);
    const tailBytes = chunks.end(chunk) - at - removed;
    const handle = this.allocate(headBytes + inserted + tailBytes);
    const gap = offsetOf(handle) + headBytes;
    copyBytes(block, chunks.start(chunk), this.memory.block(handle), offsetOf(handle), headBytes);
    copyBytes(block, at + removed, this.memory.block(handle), gap + inserted, tailBytes);
    this.free(chunks.handle(chunk));
    chunks.place(chunk, handle, offsetOf(handle), gap + inserted + tailBytes);
    return gap;
  }

  private allocate(bytes: number): Handle {
    const handle = this.memory.allocate(bytes);
    this.slotBytes += this.memory.capacity(handle);
    return handle;
  }

  private free(handle: Handle): void {
    this.slotBytes -= this.memory.capacity(handle);
    this.memory.free(handle);
  }
}
