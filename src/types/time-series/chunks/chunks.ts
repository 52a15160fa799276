// The samples of a series: a list of full chunks, and the last chunk, which takes the appends. Only that one is ever
// written in place, so a fork can share the others. No chunk is empty, unless it is the only one.

import { type Block, moveBytes } from '../../../base/bytes/block';
import { type Handle, type Memory, NULL, offsetOf } from '../../../memory/memory';
import type { Prefetcher } from '../../../memory/prefetcher';
import { visitHandleAt } from '../../../store/entries/slots';
import type { SlotWalk } from '../../../store/rows/slot-walk';
import type { Edit } from '../edits';
import type { Time } from '../time';
import { allocateChunk, type Chunk, prefetchChunk } from './chunk';
import { CompressedChunk } from './compressed';
import { UncompressedChunk } from './uncompressed';

const SAMPLE_COUNT_AT = 0;
const LAST_AT = 8;
const LIST_AT = 12;
const LISTED_AT = 16;
/** About where the last chunk's data ends, so that it can be prefetched together with the chunk's header. */
const END_HINT_AT = 20;
const IS_UNCOMPRESSED_AT = 24;
export const CHUNKS_BYTES = 25;

const HANDLE_BYTES = 4;
const LIST_GROWTH = 1.25;
/** The list moves to a smaller slot when its own is this many times too large. */
const MAX_SPARSENESS = 4;

/** Chunks as they are, or as a `Revision` would leave them. */
export interface ChunkList {
  readonly length: number;
  chunkAt(index: number): Chunk;
}

/** The last chunk that starts no later than the time, or else the first. */
export function indexFor(list: ChunkList, time: Time): number {
  let low = 0;
  let high = list.length - 1;
  if (list.chunkAt(high).firstTime <= time) return high;
  while (high - low > 1) {
    const middle = (low + high) >>> 1;
    if (list.chunkAt(middle).firstTime <= time) low = middle;
    else high = middle;
  }
  return low;
}

export function prefetchLastChunk(home: Block, headerAt: number, prefetcher: Prefetcher): void {
  prefetchChunk(
    home.getInt32(headerAt + LAST_AT, true),
    home.getInt32(headerAt + END_HINT_AT, true),
    prefetcher,
  );
}

/** A view, whose header is among its owner's bytes. */
export class Chunks implements ChunkList {
  constructor(
    readonly memory: Memory,
    private readonly home: Block,
    private readonly headerAt: number,
  ) {}

  get length(): number {
    return this.listed + 1;
  }

  get sampleCount(): number {
    return this.home.getFloat64(this.headerAt + SAMPLE_COUNT_AT, true);
  }

  get isCompressed(): boolean {
    return this.home.getUint8(this.headerAt + IS_UNCOMPRESSED_AT) === 0;
  }

  get last(): Chunk {
    return this.open(this.home.getInt32(this.headerAt + LAST_AT, true));
  }

  /** For a header of zeros. */
  initialize(isCompressed: boolean, chunkSize: number): void {
    this.home.setUint8(this.headerAt + IS_UNCOMPRESSED_AT, isCompressed ? 0 : 1);
    this.setLast(this.createChunk(chunkSize));
  }

  chunkAt(index: number): Chunk {
    return index === this.listed
      ? this.last
      : this.open(this.memory.block(this.list).getInt32(this.rowAt(index), true));
  }

  open(handle: Handle): Chunk {
    return this.isCompressed
      ? new CompressedChunk(this.memory, handle)
      : new UncompressedChunk(this.memory, handle);
  }

  /** An empty chunk of the right encoding, which is the caller's to add or free. */
  createChunk(size: number, dataBytes?: number): Chunk {
    return this.open(allocateChunk(this.memory, size, dataBytes));
  }

  /** Adds a sample after all others, unless the last chunk is full. `last` is that chunk. */
  tryAppend(last: Chunk, time: Time, value: number): boolean {
    const end = this.makeRoomIn(last).draft(time, value);
    if (!last.holds(end)) return false;
    last.confirm(time, value, end);
    this.home.setInt32(this.headerAt + END_HINT_AT, end >>> 3, true);
    this.addToCount(1);
    return true;
  }

  /** The same as an edit. A new chunk is the occasion to free those that end before `horizon`. */
  prepareAppend(time: Time, value: number, chunkSize: number, horizon: Time): Edit {
    const last = this.makeRoomIn(this.last);
    if (last.holds(last.draft(time, value))) return { commit: () => this.tryAppend(last, time, value) };
    this.reserve(1);
    const fresh = this.createChunk(chunkSize);
    fresh.push(time, value);
    return {
      commit: () => {
        this.append(fresh);
        let expired = 0;
        while (this.chunkAt(expired).lastTime < horizon) expired++;
        if (expired > 0) this.replace(0, expired, []);
      },
      discard: () => this.memory.free(fresh.handle),
    };
  }

  /** Returns false if it cannot be done in place. */
  tryReplaceLast(value: number): boolean {
    return this.makeRoomIn(this.last).replaceLast(value);
  }

  /** Makes sure that this many more chunks can be added. */
  reserve(count: number): void {
    const { memory, list, listed } = this;
    const bytes = (listed + count) * HANDLE_BYTES;
    if (list === NULL) this.setList(memory.allocate(bytes), 0);
    else if (bytes > memory.capacity(list))
      this.setList(memory.reallocate(list, Math.ceil(bytes * LIST_GROWTH), listed * HANDLE_BYTES), listed);
  }

  /** Needs `reserve`. */
  append(chunk: Chunk): void {
    this.spliceList(this.listed, 0, [this.last]);
    this.setLast(chunk);
    this.addToCount(chunk.count);
  }

  /** Frees some chunks, and puts others in their place: one at least, in that of the last. More need `reserve`. */
  replace(index: number, count: number, fresh: readonly Chunk[]): void {
    for (let i = index; i < index + count; i++) {
      const old = this.chunkAt(i);
      this.addToCount(-old.count);
      this.memory.free(old.handle);
    }
    for (const chunk of fresh) this.addToCount(chunk.count);
    if (index + count < this.length) return this.spliceList(index, count, fresh);
    this.setLast(fresh[fresh.length - 1]);
    this.spliceList(index, count - 1, fresh.slice(0, -1));
  }

  /** See `SlotOwner`. */
  visitSlots(cursor: number, walk: SlotWalk): number {
    const { home, headerAt, memory, listed } = this;
    if (cursor === 0) {
      visitHandleAt(home, headerAt + LAST_AT, walk.visit);
      visitHandleAt(home, headerAt + LIST_AT, walk.visit);
    }
    if (cursor >= listed) return 0;
    return walk.parts(listed, cursor, (index) => {
      visitHandleAt(memory.block(this.list), this.rowAt(index), walk.visitShareable);
      return 0;
    });
  }

  private get list(): Handle {
    return this.home.getInt32(this.headerAt + LIST_AT, true);
  }

  private get listed(): number {
    return this.home.getInt32(this.headerAt + LISTED_AT, true);
  }

  private rowAt(index: number): number {
    return offsetOf(this.list) + index * HANDLE_BYTES;
  }

  private makeRoomIn(last: Chunk): Chunk {
    if (last.makeRoom()) this.setLast(last);
    return last;
  }

  private spliceList(index: number, count: number, fresh: readonly Chunk[]): void {
    const { memory, list, listed } = this;
    if (list === NULL) return;
    const block = memory.block(list);
    moveBytes(
      block,
      this.rowAt(index + count),
      this.rowAt(index + fresh.length),
      (listed - index - count) * HANDLE_BYTES,
    );
    for (let i = 0; i < fresh.length; i++) block.setInt32(this.rowAt(index + i), fresh[i].handle, true);
    const length = listed - count + fresh.length;
    const bytes = (length + 1) * HANDLE_BYTES;
    const isSparse = memory.capacity(list) > bytes * MAX_SPARSENESS;
    this.setList(isSparse ? memory.splice(list, bytes, bytes, 0, 0) : list, length);
  }

  private setList(list: Handle, length: number): void {
    this.home.setInt32(this.headerAt + LIST_AT, list, true);
    this.home.setInt32(this.headerAt + LISTED_AT, length, true);
  }

  private setLast({ handle, dataBytes }: Chunk): void {
    this.home.setInt32(this.headerAt + END_HINT_AT, dataBytes, true);
    this.home.setInt32(this.headerAt + LAST_AT, handle, true);
  }

  private addToCount(samples: number): void {
    this.home.setFloat64(this.headerAt + SAMPLE_COUNT_AT, this.sampleCount + samples, true);
  }
}
