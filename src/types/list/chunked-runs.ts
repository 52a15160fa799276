// A large list: a sequence of chunks, each a slot that holds one run.
//
// A chunk at the head fills from its end and one at the tail from its start, so a push or pop moves no bytes.
// An edit in the middle moves the bytes of one chunk, which is split first if it has grown too long. Between
// edits no chunk is empty, unless it is the only one.

import { type Block, moveBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Memory, offsetOf } from '../../memory/memory';
import type { LargeValue } from '../../store/entries/large-values';
import { ChunkSlots } from './chunk-slots';
import { Cursor, extendRun, LINK_BYTES, readEnd, shortenRun, storedBytes, tagOf } from './run';
import type { RunStore } from './run-store';

const SMALL_CHUNK_BYTES = 4096;
const LARGE_CHUNK_BYTES = 32768;
/** A chunk is sized for this many elements where it can be, since half of one is wasted at its end. */
const CHUNK_ELEMENTS = 32;
/** Spare room is kept to about an eighth: of the list at each of its ends, and of a chunk elsewhere. */
const SLACK_SHIFT = 3;
const EMPTY_RUN = Slice.of('\0');

function chunkBytesFor(elementBytes: number): number {
  return Math.min(LARGE_CHUNK_BYTES, Math.max(SMALL_CHUNK_BYTES, elementBytes * CHUNK_ELEMENTS));
}

export class ChunkedRuns implements RunStore, LargeValue {
  runBytes: number = LINK_BYTES;
  private readonly chunks: ChunkSlots;

  /** Starts as a copy of a run of `count` elements. */
  constructor(
    private readonly memory: Memory,
    run: Slice = EMPTY_RUN,
    count = 0,
  ) {
    this.chunks = new ChunkSlots(memory);
    this.appendRun(run, count);
  }

  get isInline(): false {
    return false;
  }

  get size(): number {
    return this.chunks.size;
  }

  get bytes(): number {
    return this.chunks.slotBytes + this.chunks.bytes;
  }

  blockOf(chunk: number): Block {
    return this.chunks.blockOf(chunk);
  }

  seek(index: number): Cursor {
    const chunk = this.chunks.find(index);
    return this.cursorIn(chunk, index - this.chunks.firstIndex(chunk));
  }

  push(atHead: boolean, element: Slice): void {
    const { chunks } = this;
    const tag = tagOf(element);
    const step = LINK_BYTES + storedBytes(tag, element.length);
    if ((atHead ? chunks.roomBefore(0) : chunks.roomAfter(chunks.length - 1)) < step)
      this.addEndChunk(atHead, step);
    const chunk = this.endChunk(atHead);
    extendRun(chunks.blockOf(chunk), this.endLink(atHead), atHead, step, tag, element);
    chunks.resizeEnd(atHead, step, 1);
    this.runBytes += step;
  }

  peek(atHead: boolean, digitBlock: Block): Slice {
    return readEnd(this.chunks.blockOf(this.endChunk(atHead)), this.endLink(atHead), atHead, digitBlock);
  }

  pop(atHead: boolean): void {
    const { chunks } = this;
    const chunk = this.endChunk(atHead);
    const step = shortenRun(chunks.blockOf(chunk), this.endLink(atHead), atHead);
    chunks.resizeEnd(atHead, -step, -1);
    this.runBytes -= step;
    if (step > SMALL_CHUNK_BYTES || chunks.usedBytes(chunk) === LINK_BYTES) this.tidy(chunk);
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
    const fitsBefore = at === start && growth <= chunks.roomBefore(chunk);
    const fits =
      growth < 0
        ? !this.isWasteful(chunk, end - start + growth)
        : fitsBefore || growth <= chunks.roomAfter(chunk);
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
      this.runBytes -= chunks.usedBytes(to) - LINK_BYTES;
    }
    const dropped = chunks.firstIndex(to) - firstIndex;
    if (to > chunk) chunks.discard(chunk, to);
    return dropped;
  }

  /** Writes all the elements as a single run of `runBytes`. */
  joinInto({ block, start }: Slice): void {
    block.setUint8(start, 0);
    for (let chunk = 0, at = start; chunk < this.chunks.length; chunk++) {
      const run = this.chunks.runOf(chunk);
      const link = block.getUint8(at) ^ run.byteAt(0);
      run.copyTo(block, at);
      block.setUint8(at, link);
      at += run.length - LINK_BYTES;
    }
  }

  clone(): ChunkedRuns {
    const { chunks } = this;
    const copy = new ChunkedRuns(this.memory, chunks.runOf(0), chunks.count(0));
    for (let chunk = 1; chunk < chunks.length; chunk++)
      copy.appendRun(chunks.runOf(chunk), chunks.count(chunk));
    return copy;
  }

  compact(cursor: number): number {
    return this.chunks.compact(cursor);
  }

  dismantle(count: number): boolean {
    return this.chunks.dismantle(count);
  }

  private cursorIn(chunk: number, index: number): Cursor {
    const { chunks } = this;
    return Cursor.in(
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

  private endLink(atHead: boolean): number {
    const { chunks } = this;
    return atHead ? chunks.start(0) : chunks.end(chunks.length - 1) - LINK_BYTES;
  }

  private isTooLong(chunk: number, addedBytes: number): boolean {
    return (
      this.chunks.count(chunk) > 1 && this.chunks.usedBytes(chunk) + addedBytes > chunkBytesFor(addedBytes)
    );
  }

  /** A chunk at an end is likely to be filled again or drained, so it keeps its room unless that is unusual. */
  private isWasteful(chunk: number, usedBytes: number): boolean {
    const capacity = this.chunks.capacity(chunk);
    const isInside = chunk > 0 && chunk < this.chunks.length - 1;
    return usedBytes * 2 < capacity && (isInside || capacity > LARGE_CHUNK_BYTES);
  }

  private appendRun(run: Slice, count: number): void {
    const { chunks } = this;
    chunks.insertCopy(chunks.length, chunks.size, run);
    chunks.addToCount(chunks.length - 1, count);
    this.runBytes += run.length - LINK_BYTES;
  }

  /** Frees an end chunk that is empty, or shrinks one that a long element has left. */
  private tidy(chunk: number): void {
    const { chunks } = this;
    if (chunks.count(chunk) === 0 && chunks.length > 1) chunks.discard(chunk, chunk + 1);
    else if (this.isWasteful(chunk, chunks.usedBytes(chunk))) chunks.trim(chunk);
  }

  /** Starts an empty chunk with room for this many bytes, and trims the one that it follows. */
  private addEndChunk(atHead: boolean, bytes: number): void {
    const { chunks, memory } = this;
    const sealed = this.endChunk(atHead);
    const capacity = chunks.capacity(sealed);
    if (capacity - chunks.usedBytes(sealed) > capacity >>> SLACK_SHIFT) chunks.trim(sealed);

    const roomy = Math.min(chunkBytesFor(bytes), Math.floor(this.runBytes / 2 ** SLACK_SHIFT));
    const handle = chunks.allocate(Math.max(LINK_BYTES + bytes, roomy));
    const at = offsetOf(handle) + (atHead ? memory.capacity(handle) - LINK_BYTES : 0);
    memory.block(handle).setUint8(at, 0);
    if (chunks.size === 0) chunks.discard(0, 1);
    const chunk = atHead ? 0 : chunks.length;
    chunks.insert(chunk, chunks.firstIndex(chunk));
    chunks.place(chunk, handle, at, at + LINK_BYTES);
  }

  private split(chunk: number): void {
    const { chunks } = this;
    const { block, at, behind, ahead, index } = this.cursorIn(chunk, chunks.count(chunk) >>> 1);
    chunks.insertCopy(
      chunk + 1,
      chunks.firstIndex(chunk) + index,
      new Slice(block, at, chunks.end(chunk) - at),
    );
    chunks.blockOf(chunk + 1).setUint8(chunks.start(chunk + 1), ahead);
    block.setUint8(at, behind);
    chunks.place(chunk, chunks.handle(chunk), chunks.start(chunk), at + LINK_BYTES);
    chunks.trim(chunk);
  }
}
