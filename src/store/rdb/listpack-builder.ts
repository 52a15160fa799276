import { ByteBuffer } from '../../base/bytes/byte-buffer';
import { Slice } from '../../base/bytes/slice';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { backLengthBytes, END_MARK, ListpackTag, UNKNOWN_COUNT } from './packings';
import { putInt64, type RdbWriter } from './writer';

const HEADER_BYTES = 6;
const COUNT_AT = 4;
const MAX_TINY_INTEGER = 127;
const MAX_SHORT_STRING_BYTES = 63;
const MAX_MEDIUM_STRING_BYTES = 4095;
/** The most that an element takes besides a string's content: a tag, a 64-bit integer and the length behind. */
const MAX_FRAME_BYTES = 14;
const CONTINUES = 0x80;

/** Whether a signed integer of this many bits holds the value. */
function fits(value: number, bits: number): boolean {
  return (value << (32 - bits)) >> (32 - bits) === value;
}

/** Builds listpacks, one after another. Only streams have no other form. */
export class ListpackBuilder extends ByteBuffer {
  private count = 0;

  /** `out` is where they are going. */
  constructor(private readonly out: RdbWriter) {
    super();
  }

  begin(): void {
    this.consume(this.length);
    this.reserve(HEADER_BYTES);
    this.end = HEADER_BYTES;
    this.count = 0;
  }

  /** Redis compares elements by their encoding, so a string that spells an integer must be stored as one. */
  string(content: Slice): void {
    const value = parseInt64(content);
    if (value !== undefined) return this.integer(value);
    this.reserve(MAX_FRAME_BYTES + content.length);
    const headBytes = this.writeStringHead(content.length);
    content.copyTo(this.block, this.end + headBytes);
    this.endElement(headBytes + content.length);
  }

  integer(value: Int64): void {
    this.reserve(MAX_FRAME_BYTES);
    const isNarrow = typeof value === 'number' && fits(value, 32);
    this.endElement(isNarrow ? this.writeNarrow(value | 0) : this.writeWide(value));
  }

  /** Good until the next `begin`. */
  finish(): Slice {
    this.reserve(1);
    const { block } = this;
    block.setUint8(this.end++, END_MARK);
    block.setUint32(0, this.end, true);
    block.setUint16(COUNT_AT, Math.min(this.count, UNKNOWN_COUNT), true);
    return new Slice(block, 0, this.end);
  }

  // These three write after `end`, and return how many bytes that took.

  private writeStringHead(length: number): number {
    const { block, end } = this;
    if (length <= MAX_SHORT_STRING_BYTES) {
      block.setUint8(end, ListpackTag.ShortString | length);
      return 1;
    }
    if (length <= MAX_MEDIUM_STRING_BYTES) {
      block.setUint16(end, (ListpackTag.MediumString << 8) | length);
      return 2;
    }
    block.setUint8(end, ListpackTag.LongString);
    block.setUint32(end + 1, length, true);
    return 5;
  }

  private writeNarrow(value: number): number {
    const { block, end } = this;
    if (value >= 0 && value <= MAX_TINY_INTEGER) {
      block.setUint8(end, value);
      return 1;
    }
    if (fits(value, 13)) {
      block.setUint16(end, (ListpackTag.Int13 << 8) | (value & 0x1fff));
      return 2;
    }
    // The low bytes come first, so what follows overwrites just those that are not needed.
    const bytes = fits(value, 16) ? 2 : fits(value, 24) ? 3 : 4;
    block.setUint8(end, ListpackTag.Int16 + bytes - 2);
    block.setInt32(end + 1, value, true);
    return 1 + bytes;
  }

  private writeWide(value: Int64): number {
    this.block.setUint8(this.end, ListpackTag.Int64);
    putInt64(this.block, this.end + 1, value);
    return 9;
  }

  /** The length goes behind the element, seven bits a byte, to be read backward. */
  private endElement(length: number): void {
    const { block } = this;
    let at = this.end + length;
    let shift = 7 * (backLengthBytes(length, this.out.isForValkey) - 1);
    block.setUint8(at++, length >>> shift);
    for (shift -= 7; shift >= 0; shift -= 7) block.setUint8(at++, (length >>> shift) | CONTINUES);
    this.end = at;
    this.count++;
  }
}
