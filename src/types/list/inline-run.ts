// A small list, inside its entry:
//
//   2 bytes   how many elements there are
//   2 bytes   the spare room before the run
//   2 bytes   the spare room after it
//   the run, between those two rooms
//
// So a push or pop at either end moves no bytes until the room at that end is used up.

import { type Block, copyBytes, moveBytes } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { offsetOf } from '../../memory/memory';
import { sizeClassOf, slotBytesOf } from '../../memory/size-classes';
import type { Entry } from '../../store/entries/entry';
import { MAX_INLINE_BYTES } from '../../store/entries/entry-layout';
import { Cursor } from './cursor';
import { extendRun, LINK_BYTES, readEnd, shortenRun, storedBytes, tagOf, type Wanted } from './run';
import type { RunStore } from './run-store';

const HEAD_ROOM_AT = 2;
const TAIL_ROOM_AT = 4;
export const INLINE_HEADER_BYTES = 6;

/** A run that travels through its slot, as a queue's does, gets a sixteenth to spare, so that it slides seldom. */
const TRAVEL_SHIFT = 4;
/** Room is given back once it exceeds the bytes of the key and the run by this much. */
const MAX_EXCESS_BYTES = 128;
const MAX_ROOM_BYTES = MAX_INLINE_BYTES - INLINE_HEADER_BYTES;

export function inlineSizeOf({ block, valueStart }: Entry): number {
  return block.getUint16(valueStart, true);
}

export class InlineRun implements RunStore {
  constructor(private readonly entry: Entry) {}

  /** Fills an entry whose value is as long as a header and this run. */
  static around(entry: Entry, run: Slice, size: number): InlineRun {
    const inline = new InlineRun(entry);
    run.copyTo(entry.block, entry.valueStart + INLINE_HEADER_BYTES);
    inline.placeRun(size, false, 0);
    return inline;
  }

  get size(): number {
    return inlineSizeOf(this.entry);
  }

  get runBytes(): number {
    return this.entry.valueLength - INLINE_HEADER_BYTES - this.room(true) - this.room(false);
  }

  get content(): Slice {
    return new Slice(this.entry.block, this.start, this.runBytes);
  }

  seek(index: number): Cursor {
    return Cursor.in(this.entry.storage.memory, this.entry.block, this.start, this.end, this.size, 0, index);
  }

  seekRoom(index: number): Cursor {
    return this.seek(index);
  }

  splice(_run: number, at: number, removed: number, inserted: number, change: number): number {
    const growth = inserted - removed;
    if (growth === 0 && change === 0) return at;
    const headBytes = at - this.start;
    const tailBytes = this.end - at - removed;
    const atHead = headBytes < tailBytes;
    if (this.room(atHead) < growth) this.makeRoom(atHead, growth);
    const from = atHead ? this.start : this.end - tailBytes;
    moveBytes(this.entry.block, from, atHead ? from - growth : from + growth, atHead ? headBytes : tailBytes);
    this.resizeEnd(atHead, growth, change);
    return this.start + headBytes;
  }

  push(atHead: boolean, element: Slice): void {
    const tag = tagOf(element);
    const step = LINK_BYTES + storedBytes(tag, element.length);
    if (this.room(atHead) < step) this.makeRoom(atHead, step);
    extendRun(this.entry.block, this.endLink(atHead), atHead, step, tag, element);
    this.resizeEnd(atHead, step, 1);
  }

  peek(atHead: boolean, digitBlock: Block): Slice {
    return readEnd(this.entry.block, this.endLink(atHead), atHead, digitBlock);
  }

  pop(atHead: boolean): void {
    this.resizeEnd(atHead, -shortenRun(this.entry.block, this.endLink(atHead), atHead), -1);
  }

  blockOf(): Block {
    return this.entry.block;
  }

  dropRuns(): number {
    return 0;
  }

  removeEqual(from: number, to: number, unwanted: Wanted): void {
    const cursor = this.seek(from);
    const bytes = cursor.squeezeOut(to - from, unwanted, this.end);
    this.resizeEnd(false, -bytes, cursor.count - this.size);
  }

  /** After a removal. */
  shrinkIfSparse(): void {
    const { runBytes, runOffset } = this;
    if (this.entry.valueLength > 2 * runBytes + runOffset + MAX_EXCESS_BYTES) this.move(false, runBytes);
  }

  private get start(): number {
    return this.entry.valueStart + INLINE_HEADER_BYTES + this.room(true);
  }

  private get end(): number {
    return this.entry.valueEnd - this.room(false);
  }

  private endLink(atHead: boolean): number {
    return atHead ? this.start : this.end - LINK_BYTES;
  }

  private room(atHead: boolean): number {
    return this.entry.block.getUint16(this.entry.valueStart + (atHead ? HEAD_ROOM_AT : TAIL_ROOM_AT), true);
  }

  /** Records that the run has grown at an end. Negative amounts shrink it. */
  private resizeEnd(atHead: boolean, bytes: number, elements: number): void {
    const { block, valueStart } = this.entry;
    const roomAt = valueStart + (atHead ? HEAD_ROOM_AT : TAIL_ROOM_AT);
    block.setUint16(roomAt, block.getUint16(roomAt, true) - bytes, true);
    block.setUint16(valueStart, block.getUint16(valueStart, true) + elements, true);
  }

  /** A list that only grows gets no more to spare than its size class leaves. */
  private makeRoom(atHead: boolean, bytes: number): void {
    const { entry } = this;
    const needed = this.runBytes + bytes;
    const wanted = this.room(!atHead) >= bytes ? needed + (needed >>> TRAVEL_SHIFT) : needed;
    const available = this.roomInSlot(entry.storage.memory.capacity(entry.handle));
    if (wanted <= available) this.slide(atHead, available);
    else this.move(atHead, wanted);
  }

  /** How long a run such a slot can hold. */
  private roomInSlot(slotBytes: number): number {
    return Math.min(MAX_ROOM_BYTES, slotBytes - this.runOffset);
  }

  /** The bytes of the slot that come before the room for the run. */
  private get runOffset(): number {
    return this.entry.valueStart - offsetOf(this.entry.handle) + INLINE_HEADER_BYTES;
  }

  /** Takes `room` bytes of the slot for the run, with all that is spare at one end. */
  private slide(atHead: boolean, room: number): void {
    const { entry, start, runBytes } = this;
    entry.splice(entry.valueLength, 0, INLINE_HEADER_BYTES + room - entry.valueLength);
    this.placeRun(this.size, atHead, room - runBytes);
    moveBytes(entry.block, start, this.start, runBytes);
  }

  /** The same with all the room of a new slot, which suits a run of `bytes`. */
  private move(atHead: boolean, bytes: number): void {
    const { entry, size, start, runBytes } = this;
    const { block } = entry;
    const room = this.roomInSlot(slotBytesOf(sizeClassOf(this.runOffset + bytes)));
    const left = entry.leaveSlot(INLINE_HEADER_BYTES + room);
    this.placeRun(size, atHead, room - runBytes);
    copyBytes(block, start, entry.block, this.start, runBytes);
    entry.storage.memory.free(left);
  }

  private placeRun(size: number, atHead: boolean, spare: number): void {
    const { block, valueStart } = this.entry;
    block.setUint16(valueStart, size, true);
    block.setUint16(valueStart + HEAD_ROOM_AT, atHead ? spare : 0, true);
    block.setUint16(valueStart + TAIL_ROOM_AT, atHead ? 0 : spare, true);
  }
}
