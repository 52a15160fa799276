// A run is consecutive list elements in consecutive bytes:
//
//   link, element, link, element, … link
//
// Each element has a one-byte tag that says how it is stored. A link is the XOR of the tags on its two sides
// (0 beyond the run's ends), so a run can be walked in both directions at a cost of one byte per element.

import type { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { MAX_INT64_CHARS } from '../../base/numbers/int64';
import type { ReplyWriter } from '../../resp/writer';
import { replyWithStored } from '../../store/reply-stored';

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

/** An element to look for, in the form that a run would hold it in. */
export class Wanted {
  private readonly tag: number;
  private readonly content: Slice;
  /** The bytes of length on each side of the content. */
  private readonly margin: number;

  /** Digits are packed in `digitBlock`. */
  constructor(element: Slice, digitBlock: Block) {
    const tag = tagOf(element);
    const isDigits = tag >= DIGITS && tag < MEDIUM;
    if (isDigits) writeEncoded(digitBlock, 0, tag, element);
    this.tag = tag;
    this.content = isDigits ? new Slice(digitBlock, 0, storedBytes(tag, 0)) : element;
    this.margin = tag < MEDIUM ? 0 : lengthBytes(tag);
  }

  /** Whether it is the element with this tag between the link at `at` and the one `step` further. */
  isAt(block: Block, at: number, step: number, tag: number): boolean {
    const { margin } = this;
    return (
      tag === this.tag &&
      this.content.equalsAt(block, at + LINK_BYTES + margin, step - LINK_BYTES - 2 * margin)
    );
  }
}

/** The distance from the link at `at` to the next, over an element with this tag. */
export function stepAhead(block: Block, at: number, tag: number): number {
  return LINK_BYTES + (tag < DIGITS ? tag : encodedBytes(block, at + LINK_BYTES, tag));
}

export function stepBehind(block: Block, at: number, tag: number): number {
  return LINK_BYTES + (tag < DIGITS ? tag : encodedBytes(block, at - lengthBytes(tag), tag));
}

function encodedBytes(block: Block, lengthAt: number, tag: number): number {
  return storedBytes(tag, tag < MEDIUM ? 0 : readLength(block, lengthAt, tag));
}

/** The element after the link at `at`. Digits are spelled out in `digitBlock`. */
export function readElement(block: Block, at: number, tag: number, digitBlock: Block): Slice {
  if (tag < DIGITS) return new Slice(block, at + LINK_BYTES, tag);
  return readEncoded(block, at + LINK_BYTES, tag, digitBlock);
}

/** The same as a bulk string. */
export function replyWithElement(
  reply: ReplyWriter,
  block: Block,
  at: number,
  tag: number,
  digitBlock: Block,
): void {
  if (tag < DIGITS) replyWithStored(reply, block, at + LINK_BYTES, tag);
  else reply.bulk(readEncoded(block, at + LINK_BYTES, tag, digitBlock));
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
