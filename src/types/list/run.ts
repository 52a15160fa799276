// A run is consecutive list elements in consecutive bytes:
//
//   link, element, link, element, … link
//
// Each element has a one-byte tag that says how it is stored. A link is the XOR of the tags on its two sides
// (0 beyond the run's ends), so a run can be walked in both directions at a cost of one byte per element.

import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { MAX_INT64_CHARS } from '../../base/numbers/int64';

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

/** An element as a run would hold it. */
export interface Stored {
  readonly tag: number;
  readonly bytes: Slice;
}

export function toStored(element: Slice): Stored {
  const tag = tagOf(element);
  if (tag < DIGITS) return { tag, bytes: element };
  const bytes = Slice.of(Buffer.allocUnsafe(storedBytes(tag, element.length)));
  writeEncoded(bytes.block, 0, tag, element);
  return { tag, bytes };
}

/** The distance from the link at `at` to the next, over an element with this tag. */
function stepAhead(block: Block, at: number, tag: number): number {
  return LINK_BYTES + storedBytes(tag, tag < MEDIUM ? 0 : readLength(block, at + LINK_BYTES, tag));
}

function stepBehind(block: Block, at: number, tag: number): number {
  return LINK_BYTES + storedBytes(tag, tag < MEDIUM ? 0 : readLength(block, at - lengthBytes(tag), tag));
}

/** The element after the link at `at`. Digits are spelled out in `digitBlock`. */
function readElement(block: Block, at: number, tag: number, digitBlock: Block): Slice {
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

  /** How many elements there are from the one ahead to the end of the run, or with `backward` to its start. */
  reach(backward: boolean): number {
    return backward ? this.index + 1 : this.count - this.index;
  }

  /** Visits `count` elements, at least one, from the one ahead on. The cursor stays where it is. */
  visit(count: number, backward: boolean, digitBlock: Block, visit: (element: Slice) => void): void {
    const { block } = this;
    for (let left = count, { at, ahead: tag } = this; ; ) {
      visit(readElement(block, at, tag, digitBlock));
      if (--left === 0) return;
      const link = backward ? at : at + stepAhead(block, at, tag);
      tag ^= block.getUint8(link);
      at = backward ? link - stepBehind(block, link, tag) : link;
    }
  }

  /**
   * Goes over the same elements as `visit`, and tells `found` how far away each equal one is. Returns false as soon
   * as that does.
   */
  search(count: number, backward: boolean, wanted: Stored, found: (distance: number) => boolean): boolean {
    const { block } = this;
    const { tag: wantedTag, bytes } = wanted;
    for (let distance = 0, { at, ahead: tag } = this; ; ) {
      const step = stepAhead(block, at, tag);
      if (tag === wantedTag && bytes.equalsAt(block, at + LINK_BYTES, step - LINK_BYTES) && !found(distance))
        return false;
      if (++distance === count) return true;
      const link = backward ? at : at + step;
      tag ^= block.getUint8(link);
      at = backward ? link - stepBehind(block, link, tag) : link;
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
