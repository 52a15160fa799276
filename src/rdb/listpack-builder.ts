import { Block } from '../base/block';
import { ByteBuffer } from '../base/byte-buffer';
import { type Int64, parseInt64 } from '../base/int64';
import { Slice } from '../base/slice';
import { backLengthBytes, END_MARK, ListpackTag, UNKNOWN_COUNT } from './packings';

const HEADER_BYTES = 6;
const COUNT_AT = 4;
const MAX_TINY_INTEGER = 127;
const MAX_SHORT_STRING_BYTES = 63;
const MAX_MEDIUM_STRING_BYTES = 4095;
/** A tag and a 64-bit integer. */
const MAX_HEAD_BYTES = 9;
const CONTINUES = 0x80;

function fits(value: number, bits: number): boolean {
  return value >= -(2 ** (bits - 1)) && value < 2 ** (bits - 1);
}

/** Builds listpacks, one after another. Only streams have no other form. */
export class ListpackBuilder {
  private readonly buffer = new ByteBuffer();
  private readonly head = new Block(Buffer.allocUnsafe(MAX_HEAD_BYTES));
  private count = 0;

  get size(): number {
    return this.buffer.length;
  }

  begin(): void {
    this.buffer.consume(this.buffer.length);
    this.buffer.append(this.head, 0, HEADER_BYTES);
    this.count = 0;
  }

  /** Redis compares elements by their encoding, so a string that spells an integer must be stored as one. */
  string(content: Slice): void {
    const value = parseInt64(content);
    if (value !== undefined) return this.integer(value);
    const headBytes = this.writeStringHead(content.length);
    this.buffer.append(this.head, 0, headBytes);
    this.buffer.append(content.block, content.start, content.length);
    this.endElement(headBytes + content.length);
  }

  integer(value: Int64): void {
    const bytes = this.writeInteger(value);
    this.buffer.append(this.head, 0, bytes);
    this.endElement(bytes);
  }

  /** Good until the next `begin`. */
  end(): Slice {
    const { buffer, head } = this;
    head.setUint8(0, END_MARK);
    buffer.append(head, 0, 1);
    buffer.block.setUint32(0, buffer.length, true);
    buffer.block.setUint16(COUNT_AT, Math.min(this.count, UNKNOWN_COUNT), true);
    return new Slice(buffer.block, 0, buffer.length);
  }

  private writeStringHead(length: number): number {
    const { head } = this;
    if (length <= MAX_SHORT_STRING_BYTES) return head.bytes.writeUint8(ListpackTag.ShortString | length);
    if (length <= MAX_MEDIUM_STRING_BYTES)
      return head.bytes.writeUint16BE((ListpackTag.MediumString << 8) | length);
    return head.bytes.writeUint32LE(length, head.bytes.writeUint8(ListpackTag.LongString));
  }

  private writeInteger(value: Int64): number {
    const { bytes } = this.head;
    if (typeof value === 'bigint' || !fits(value, 32)) {
      return bytes.writeBigInt64LE(BigInt(value), bytes.writeUint8(ListpackTag.Int64));
    }
    if (value >= 0 && value <= MAX_TINY_INTEGER) return bytes.writeUint8(value);
    if (fits(value, 13)) return bytes.writeUint16BE((ListpackTag.Int13 << 8) | (value & 0x1fff));
    if (fits(value, 16)) return bytes.writeInt16LE(value, bytes.writeUint8(ListpackTag.Int16));
    if (fits(value, 24)) return bytes.writeIntLE(value, bytes.writeUint8(ListpackTag.Int24), 3);
    return bytes.writeInt32LE(value, bytes.writeUint8(ListpackTag.Int32));
  }

  /** The length goes behind the element, seven bits a byte, to be read backward. */
  private endElement(length: number): void {
    const bytes = backLengthBytes(length);
    for (let i = 0; i < bytes; i++) {
      this.head.setUint8(i, ((length >>> (7 * (bytes - 1 - i))) & 0x7f) | (i === 0 ? 0 : CONTINUES));
    }
    this.buffer.append(this.head, 0, bytes);
    this.count++;
  }
}
