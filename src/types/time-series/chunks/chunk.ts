// A run of samples in one slot: a header, and then the same bits that Redis has in its chunk. Redis takes a chunk's
// whole size at once. Here the size only says when the chunk is full, and the slot grows with what is in it.

import type { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { type Handle, type Memory, offsetOf } from '../../../memory/memory';
import type { Prefetcher } from '../../../memory/prefetcher';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';
import type { Time } from '../time';
import { CHUNK_SIZE_UNIT } from '../vocabulary';
import { REACH_BYTES } from './bits';

const SIZE_AT = 0;
const COUNT_AT = 4;
const BITS_AT = 8;
/** The slot has at least this many bytes. To ask the allocator would often miss the CPU's cache. */
const ROOM_AT = 12;
export const FIRST_TIME_AT = 16;
export const FIRST_VALUE_AT = 24;
export const LAST_TIME_AT = 32;
export const LAST_VALUE_AT = 40;
/** From here to the data, the header is the encoding's. */
export const ENCODER_AT = 48;
export const DATA_AT = 72;

/** The longest sample has 147 bits. */
const SAMPLE_ROOM_BYTES = 19 + REACH_BYTES;
const FIRST_DATA_BYTES = 32;
const GROWTH = 1.5;
export const NAN_HIGH_WORD = 0x7ff80000;

export interface SampleReader {
  readonly time: Time;
  readonly value: number;
  /** Goes to the next sample, if there is one. */
  next(): boolean;
}

export interface ChunkReader extends SampleReader {
  /** Another reader at the same place. */
  clone(): ChunkReader;
}

/** Every NaN gets the same bits, whatever the machine. */
export function putValue(block: DataView, at: number, value: number): void {
  if (Number.isNaN(value)) {
    block.setInt32(at, 0, true);
    block.setInt32(at + 4, NAN_HIGH_WORD, true);
  } else block.setFloat64(at, value, true);
}

/** An empty chunk, with room for `dataBytes` and then a sample. */
export function allocateChunk(memory: Memory, size: number, dataBytes: number = FIRST_DATA_BYTES): Handle {
  const handle = memory.allocate(DATA_AT + dataBytes + SAMPLE_ROOM_BYTES);
  const block = memory.block(handle);
  const start = offsetOf(handle);
  for (let at = start; at < start + DATA_AT; at += 4) block.setInt32(at, 0, true);
  block.setInt32(start + SIZE_AT, size, true);
  block.setInt32(start + ROOM_AT, memory.capacity(handle), true);
  return handle;
}

/** Asks for what an append reads: the header, and the data at this offset. */
export function prefetchChunk(handle: Handle, dataBytes: number, prefetcher: Prefetcher): void {
  prefetcher.add(handle);
  // A request covers the 48 bytes from its offset, so the first of these is for the end of the header.
  prefetcher.add(handle, offsetOf(handle) + FIRST_VALUE_AT);
  prefetcher.add(handle, offsetOf(handle) + FIRST_VALUE_AT + dataBytes);
}

/** A view. Whoever refers to the chunk reads `handle` again after `makeRoom`, `push` and `trim`. */
export abstract class Chunk {
  declare readonly memory: Memory;
  declare handle: Handle;
  declare block: Block;
  declare start: number;

  constructor(memory: Memory, handle: Handle) {
    this.memory = memory;
    this.open(handle);
  }

  /** How far the size grows when a sample has to go in. */
  protected abstract get growthStep(): number;

  abstract read(): ChunkReader;

  /** Writes a later sample's bits after the last, where they do not count yet, and returns where they end. */
  abstract draft(time: Time, value: number): number;

  /** Writes over the last sample's value, and returns where the bits end; or undefined if that takes a rewrite. */
  protected abstract redraft(value: number): number | undefined;

  get size(): number {
    return this.block.getInt32(this.start + SIZE_AT, true);
  }

  set size(size: number) {
    this.block.setInt32(this.start + SIZE_AT, size, true);
  }

  get count(): number {
    return this.block.getInt32(this.start + COUNT_AT, true);
  }

  set count(count: number) {
    this.block.setInt32(this.start + COUNT_AT, count, true);
  }

  get bits(): number {
    return this.block.getInt32(this.start + BITS_AT, true);
  }

  set bits(bits: number) {
    this.block.setInt32(this.start + BITS_AT, bits, true);
  }

  get dataBytes(): number {
    return (this.bits + 7) >>> 3;
  }

  get data(): Slice {
    return new Slice(this.block, this.start + DATA_AT, this.dataBytes);
  }

  // These three are 0 in an empty chunk.

  get firstTime(): Time {
    return readInt64(this.block, this.start + FIRST_TIME_AT);
  }

  get lastTime(): Time {
    return readInt64(this.block, this.start + LAST_TIME_AT);
  }

  get lastValue(): number {
    return this.block.getFloat64(this.start + LAST_VALUE_AT, true);
  }

  /** Comes before `draft` and `replaceLast`, and is the only part of them that can fail. Returns whether the chunk has moved. */
  makeRoom(): boolean {
    const usedBytes = DATA_AT + this.dataBytes;
    const isCramped = usedBytes + SAMPLE_ROOM_BYTES > this.block.getInt32(this.start + ROOM_AT, true);
    if (isCramped) this.grow(usedBytes);
    return isCramped;
  }

  holds(bits: number): boolean {
    return bits <= this.size * 8;
  }

  /** Makes the sample that was drafted the last. */
  confirm(time: Time, value: number, end: number): void {
    const { block, start, count } = this;
    if (count === 0) {
      putInt64(block, start + FIRST_TIME_AT, time);
      putValue(block, start + FIRST_VALUE_AT, value);
    }
    putInt64(block, start + LAST_TIME_AT, time);
    putValue(block, start + LAST_VALUE_AT, value);
    this.count = count + 1;
    this.bits = end;
  }

  /**
   * For an empty chunk with room for the other's data: may copy some of its samples from before a time, where that is
   * quicker than to push them. Returns a reader of the other that goes on after those.
   */
  takeStartOf(other: this, _before: Time): ChunkReader {
    return other.read();
  }

  /** Appends a sample even if the chunk is full. */
  push(time: Time, value: number): void {
    this.makeRoom();
    const end = this.draft(time, value);
    this.stretchTo(end);
    this.confirm(time, value, end);
  }

  /** Returns false if it cannot be done in place. */
  replaceLast(value: number): boolean {
    const end = this.count > 1 ? this.redraft(value) : undefined;
    if (end === undefined) return false;
    this.stretchTo(end);
    putValue(this.block, this.start + LAST_VALUE_AT, value);
    this.bits = end;
    return true;
  }

  /** Makes the size the least that holds the samples. */
  tighten(): void {
    this.size = Math.max(1, Math.ceil(this.dataBytes / CHUNK_SIZE_UNIT)) * CHUNK_SIZE_UNIT;
  }

  /** Gives back the room that the slot has to spare. */
  trim(): void {
    const bytes = DATA_AT + this.dataBytes + REACH_BYTES;
    this.moveTo(this.memory.splice(this.handle, bytes, bytes, 0, 0));
  }

  private grow(usedBytes: number): void {
    const bytes = Math.min(Math.ceil(usedBytes * GROWTH), DATA_AT + this.size) + SAMPLE_ROOM_BYTES;
    this.moveTo(this.memory.reallocate(this.handle, bytes, usedBytes));
  }

  private moveTo(handle: Handle): void {
    this.open(handle);
    this.block.setInt32(this.start + ROOM_AT, this.memory.capacity(handle), true);
  }

  private stretchTo(bits: number): void {
    if (!this.holds(bits)) this.size += this.growthStep;
  }

  private open(handle: Handle): void {
    this.handle = handle;
    this.block = this.memory.block(handle);
    this.start = offsetOf(handle);
  }
}
