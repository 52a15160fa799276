// A run is consecutive list elements in consecutive bytes:
//
//   link, element, link, element, … link
//
// Each element has a one-byte tag that says how it is stored. A link is the XOR of the tags on its two sides
// (0 beyond the run's ends), so a run can be walked in both directions at a cost of one byte per element.

import type { Block } from '../../base/block';
import { MAX_INT64_CHARS } from '../../base/int64';
import { Slice } from '../../base/slice';

export const LINK_BYTES = 1;

/** A tag below this is the length of plain bytes. From here, it is this plus a count of digits, two to a byte. */
const DIGITS = 232;
/** Plain bytes with their length before and after them, in 2 or in 4 bytes. */
const MEDIUM = 254;
const LONG = 255;
const MAX_MEDIUM_BYTES = 0xffff;
const ZERO = 0x30;

export function tagOf(element: Slice): number {
  const { length } = element;
  if (length >= DIGITS) return length <= MAX_MEDIUM_BYTES ? MEDIUM : LONG;
  if (length < 2 || length > MAX_INT64_CHARS) return length;
  for (let i = 0; i < length; i++) if ((element.byteAt(i) - ZERO) >>> 0 > 9) return length;
  return DIGITS + length;
}

/** The room that an element takes, without its link. */
export function storedBytes(tag: number, length: number): number {
  if (tag < DIGITS) return tag;
  return tag < MEDIUM ? (tag - DIGITS + 1) >> 1 : length + 2 * lengthBytes(tag);
}

function lengthBytes(tag: number): number {
  return tag === MEDIUM ? 2 : 4;
}

function readLength(block: Block, at: number, tag: number): number {
  return tag === MEDIUM ? block.getUint16(at, true) : block.getInt32(at, true);
}

function writeLength(block: Block, at: number, tag: number, length: number): void {
  if (tag === MEDIUM) block.setUint16(at, length, true);
  else block.setInt32(at, length, true);
}

export function writeElement(block: Block, at: number, tag: number, element: Slice): void {
  if (tag < DIGITS) element.copyTo(block, at);
  else writeEncoded(block, at, tag, element);
}

function writeEncoded(block: Block, at: number, tag: number, element: Slice): void {
  const { length } = element;
  if (tag < MEDIUM) {
    for (let i = 0; i < length; i += 2) {
      const second = i + 1 < length ? element.byteAt(i + 1) - ZERO : 0;
      block.setUint8(at + (i >> 1), (element.byteAt(i) - ZERO) | (second << 4));
    }
  } else {
    writeLength(block, at, tag, length);
    element.copyTo(block, at + lengthBytes(tag));
    writeLength(block, at + lengthBytes(tag) + length, tag, length);
  }
}

/** The distance from the link at `at` to the next, over an element with this tag. */
export function stepAhead(block: Block, at: number, tag: number): number {
  return LINK_BYTES + storedBytes(tag, tag < MEDIUM ? 0 : readLength(block, at + LINK_BYTES, tag));
}

export function stepBehind(block: Block, at: number, tag: number): number {
  return LINK_BYTES + storedBytes(tag, tag < MEDIUM ? 0 : readLength(block, at - lengthBytes(tag), tag));
}

/** The element after the link at `at`. Digits are spelled out in `digitBlock`. */
export function readElement(block: Block, at: number, tag: number, digitBlock: Block): Slice {
  if (tag < DIGITS) return new Slice(block, at + LINK_BYTES, tag);
  return readEncoded(block, at + LINK_BYTES, tag, digitBlock);
}

function readEncoded(block: Block, start: number, tag: number, digitBlock: Block): Slice {
  if (tag >= MEDIUM) return new Slice(block, start + lengthBytes(tag), readLength(block, start, tag));
  const length = tag - DIGITS;
  for (let i = 0; i < length; i += 2) {
    const pair = block.getUint8(start + (i >> 1));
    digitBlock.setUint16(i, ZERO | (pair & 0xf) | ((ZERO | (pair >> 4)) << 8), true);
  }
  return new Slice(digitBlock, 0, length);
}

/** A place in a run: on a link, between two elements. It is good until the list is next written. */
export class Cursor {
  constructor(
    readonly block: Block,
    public at: number,
    /** The tag of the element behind. */
    public behind: number,
    /** How many of the run's elements are behind. */
    public index: number,
    /** How many elements the run has. */
    readonly count: number,
    /** Which of its store's runs this is. */
    readonly run: number,
  ) {}

  /** The place after `index` elements of the run in these bytes, reached from the nearer end. */
  static in(block: Block, start: number, end: number, count: number, run: number, index: number): Cursor {
    const isNearStart = index * 2 <= count;
    const at = isNearStart ? start : end - LINK_BYTES;
    const behind = isNearStart ? 0 : block.getUint8(at);
    const cursor = new Cursor(block, at, behind, isNearStart ? 0 : count, count, run);
    if (cursor.index !== index) cursor.moveTo(index);
    return cursor;
  }

  /** The tag of the element ahead. */
  get ahead(): number {
    return this.block.getUint8(this.at) ^ this.behind;
  }

  moveTo(index: number): void {
    const { block } = this;
    let { at, behind } = this;
    for (let left = index - this.index; left > 0; left--) {
      behind ^= block.getUint8(at);
      at += stepAhead(block, at, behind);
    }
    for (let left = this.index - index; left > 0; left--) {
      at -= stepBehind(block, at, behind);
      behind ^= block.getUint8(at);
    }
    this.at = at;
    this.behind = behind;
    this.index = index;
  }

  /** The element ahead. */
  read(digitBlock: Block): Slice {
    return readElement(this.block, this.at, this.ahead, digitBlock);
  }

  /** Visits the elements ahead, without moving. */
  visitAhead(count: number, digitBlock: Block, visit: (element: Slice) => void): void {
    const { block } = this;
    for (let left = count, { at, behind: tag } = this; left > 0; left--) {
      tag ^= block.getUint8(at);
      visit(readElement(block, at, tag, digitBlock));
      at += stepAhead(block, at, tag);
    }
  }
}

/**
 * Grows a run by `step` bytes at the end whose link is at `link`, toward the head or the tail, and writes an
 * element there.
 */
export function extendRun(
  block: Block,
  link: number,
  atHead: boolean,
  step: number,
  tag: number,
  element: Slice,
): void {
  block.setUint8(link, block.getUint8(link) ^ tag);
  block.setUint8(atHead ? link - step : link + step, tag);
  writeElement(block, (atHead ? link - step : link) + LINK_BYTES, tag, element);
}

/** The element at that end. */
export function readEnd(block: Block, link: number, atHead: boolean, digitBlock: Block): Slice {
  const tag = block.getUint8(link);
  return readElement(block, atHead ? link : link - stepBehind(block, link, tag), tag, digitBlock);
}

/** Unlinks the element at that end. Returns by how many bytes the run is shorter. */
export function shortenRun(block: Block, link: number, atHead: boolean): number {
  const tag = block.getUint8(link);
  const step = atHead ? stepAhead(block, link, tag) : stepBehind(block, link, tag);
  const inner = atHead ? link + step : link - step;
  block.setUint8(inner, block.getUint8(inner) ^ tag);
  return step;
}

/** The two ways to hold a list's runs. */
export interface RunStore {
  /** Tells the two apart sooner than `instanceof`. */
  readonly isInline: boolean;
  readonly size: number;
  /** What the elements would take as a single run. */
  readonly runBytes: number;
  /** The place before an element, in that element's run; or for `size`, the end of the last run. */
  seek(index: number): Cursor;
  /** Like `seek` between two elements, in a run that is fit to grow by this many bytes. */
  seekRoom(index: number, bytes: number): Cursor;
  /**
   * At `at` in a run, turns `removed` bytes into `inserted` arbitrary ones, which make `change` more elements.
   * Returns where those start in the run's block, which may be a new one.
   */
  splice(run: number, at: number, removed: number, inserted: number, change: number): number;
  blockOf(run: number): Block;
  push(atHead: boolean, element: Slice): void;
  peek(atHead: boolean, digitBlock: Block): Slice;
  pop(atHead: boolean): void;
  /** Drops the whole runs among `count` elements that start at a run's start, and returns their element count. */
  dropRuns(run: number, count: number): number;
}
