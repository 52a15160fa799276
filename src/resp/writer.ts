import { type Block, copyBytes, EMPTY_BLOCK, moveBytes, writeText } from '../base/bytes/block';
import type { BlockPool } from '../base/bytes/block-pool';
import { Slice } from '../base/bytes/slice';
import { ReplyError } from '../base/errors';
import { DOUBLE_ROOM_BYTES, writeDouble, writeFixed } from '../base/numbers/double-text';
import { type Int64, MAX_INT64_CHARS, writeInt64 } from '../base/numbers/int64';

export type Protocol = 2 | 3;

/** The first byte of each kind of frame. */
export enum Marker {
  Simple = 0x2b,
  Error = 0x2d,
  Integer = 0x3a,
  Bulk = 0x24,
  Array = 0x2a,
  Map = 0x25,
  Set = 0x7e,
  Push = 0x3e,
  Attribute = 0x7c,
  Double = 0x2c,
  Boolean = 0x23,
  BigNumber = 0x28,
  Verbatim = 0x3d,
  Null = 0x5f,
}

const CRLF = 0x0a0d;
const CRLF_BYTES = 2;
const OK_HEAD = Buffer.from('+OK\r').readInt32LE();
const OK_BYTES = 5;
const ZERO = 0x30;
const DASH = 0x2d;
const MAX_HEADER_BYTES = 1 + MAX_INT64_CHARS + CRLF_BYTES;
/** Bytes of a header with a one-digit count. */
const SHORT_HEADER_BYTES = 4;

/** The most that one client's unsent replies may hold: just under 2 GiB. */
export const MAX_REPLY_BYTES = 0x7fff0000;
export const REPLY_TOO_LARGE: ReplyError = new ReplyError('ERR reply is too large');

/** Encodes replies straight into one output block. Strings are byte strings unless a method says otherwise. */
export class ReplyWriter {
  protocol: Protocol = 2;
  block: Block = EMPTY_BLOCK;
  length = 0;
  private capacity = 0;

  /** `onFirstWrite` is called when an empty writer gets something to send. */
  constructor(
    private readonly pool: BlockPool,
    private readonly onFirstWrite?: () => void,
  ) {}

  ok(): void {
    this.reserve(OK_BYTES);
    this.block.setInt32(this.length, OK_HEAD, true);
    this.length = this.endLine(this.length + OK_BYTES - CRLF_BYTES);
  }

  /** The text must hold no line break. */
  simple(text: string): void {
    this.line(Marker.Simple, text);
  }

  /** Commands throw a `ReplyError` instead, unless the error is one element of a larger reply. */
  error(message: string): void {
    this.line(Marker.Error, message.replace(/[\r\n]/g, ' '));
  }

  integer(value: Int64): void {
    this.header(Marker.Integer, value);
  }

  /** 1 or 0, in both protocols. */
  flag(value: boolean): void {
    this.header(Marker.Integer, value ? 1 : 0);
  }

  bulk(bytes: Slice): void {
    this.bulkAt(bytes.block, bytes.start, bytes.length);
  }

  bulkOrNil(bytes: Slice | undefined): void {
    if (bytes) this.bulkAt(bytes.block, bytes.start, bytes.length);
    else this.nil();
  }

  bulkAt(source: Block, start: number, length: number): void {
    const at = this.openBulk(Marker.Bulk, length);
    copyBytes(source, start, this.block, at, length);
  }

  text(text: string): void {
    const at = this.openBulk(Marker.Bulk, text.length);
    writeText(this.block, at, text);
  }

  texts(texts: readonly string[]): void {
    this.array(texts.length);
    for (const text of texts) this.text(text);
  }

  /** For Unicode text, such as a file's name. */
  utf8(text: string): void {
    this.bulk(Slice.of(Buffer.from(text)));
  }

  /** The digits of an integer, as a bulk string. */
  bulkInteger(value: Int64): void {
    this.reserve(MAX_HEADER_BYTES * 2);
    const { block, length } = this;
    const start = length + SHORT_HEADER_BYTES;
    const digits = writeInt64(block, start, value) - start;
    if (digits > 9) writeInt64(block, start + 1, value);
    this.length = this.endLine(this.writeHeader(length, Marker.Bulk, digits) + digits);
  }

  /** Two integers joined by a dash, as a bulk string: a stream ID. */
  bulkIntegerPair(first: Int64, second: Int64): void {
    this.reserve(MAX_HEADER_BYTES * 3);
    const { block, length } = this;
    // IDs are nearly always ten characters or more, so the digits go after a two-digit header.
    const start = length + SHORT_HEADER_BYTES + 1;
    const dash = writeInt64(block, start, first);
    block.setUint8(dash, DASH);
    const chars = writeInt64(block, dash + 1, second) - start;
    if (chars <= 9) for (let at = start; at < start + chars; at++) block.setUint8(at - 1, block.getUint8(at));
    this.length = this.endLine(this.writeHeader(length, Marker.Bulk, chars) + chars);
  }

  double(value: number): void {
    if (this.protocol === 3) {
      this.reserve(1 + DOUBLE_ROOM_BYTES + CRLF_BYTES);
      this.block.setUint8(this.length, Marker.Double);
      this.length = this.endLine(writeDouble(this.block, this.length + 1, value));
    } else if ((value | 0) === value && value !== 0) {
      this.bulkInteger(value | 0);
    } else {
      const draft = this.reserveDraft();
      this.bulkAt(this.block, draft, writeDouble(this.block, draft, value) - draft);
    }
  }

  /** A number with a fixed count of decimals, as a bulk string; see `writeFixed`. */
  bulkFixed(scaled: number, scale: number): void {
    const draft = this.reserveDraft();
    this.bulkAt(this.block, draft, writeFixed(this.block, draft, scaled, scale) - draft);
  }

  bigNumber(digits: string): void {
    this.scalar(Marker.BigNumber, digits);
  }

  boolean(value: boolean): void {
    if (this.protocol === 3) this.line(Marker.Boolean, value ? 't' : 'f');
    else this.flag(value);
  }

  /** Text for people, which redis-cli prints unquoted. */
  verbatim(text: string, format = 'txt'): void {
    if (this.protocol === 2) return this.text(text);
    const content = `${format}:${text}`;
    const at = this.openBulk(Marker.Verbatim, content.length);
    writeText(this.block, at, content);
  }

  nil(): void {
    if (this.protocol === 3) this.line(Marker.Null, '');
    else this.line(Marker.Bulk, '-1');
  }

  nilArray(): void {
    if (this.protocol === 3) this.line(Marker.Null, '');
    else this.line(Marker.Array, '-1');
  }

  array(count: number): void {
    this.header(Marker.Array, count);
  }

  map(pairs: number): void {
    if (this.protocol === 3) this.header(Marker.Map, pairs);
    else this.header(Marker.Array, pairs * 2);
  }

  set(count: number): void {
    this.header(this.protocol === 3 ? Marker.Set : Marker.Array, count);
  }

  push(count: number): void {
    this.header(this.protocol === 3 ? Marker.Push : Marker.Array, count);
  }

  /** An array of pairs: flat in RESP2, nested in RESP3. Call `pair()` before each. */
  pairs(count: number): void {
    this.array(this.protocol === 3 ? count : count * 2);
  }

  pair(): void {
    if (this.protocol === 3) this.array(2);
  }

  /** Leaves room for a header whose count is not known yet; pass the result to `close`. */
  open(): number {
    this.reserve(SHORT_HEADER_BYTES);
    this.length += SHORT_HEADER_BYTES;
    return this.length - SHORT_HEADER_BYTES;
  }

  close(opened: number, kind: 'array' | 'map' | 'set' | 'pairs', count: number): void {
    // The header is written at the end to learn its size, then again in its place.
    const end = this.length;
    this[kind](count);
    const growth = this.length - end - SHORT_HEADER_BYTES;
    const body = opened + SHORT_HEADER_BYTES;
    moveBytes(this.block, body, body + growth, end - body);
    this.length = opened;
    this[kind](count);
    this.length = end + growth;
  }

  /** Appends bytes that are already encoded. */
  raw(source: Block, start: number, length: number): void {
    this.reserve(length);
    copyBytes(source, start, this.block, this.length, length);
    this.length += length;
  }

  header(marker: Marker, value: Int64): void {
    this.reserve(MAX_HEADER_BYTES);
    this.length = this.writeHeader(this.length, marker, value);
  }

  /** Takes back what was written since `length` had this value. */
  truncate(length: number): void {
    this.length = length;
  }

  /** Empties the writer. Its block goes back to the pool, unless someone else still needs the bytes. */
  release(reusable = true): void {
    if (reusable && this.capacity > 0) this.pool.give(this.block);
    this.block = EMPTY_BLOCK;
    this.length = 0;
    this.capacity = 0;
  }

  private scalar(marker: Marker, text: string): void {
    if (this.protocol === 3) this.line(marker, text);
    else this.text(text);
  }

  private line(marker: Marker, text: string): void {
    this.reserve(1 + text.length + CRLF_BYTES);
    this.block.setUint8(this.length, marker);
    writeText(this.block, this.length + 1, text);
    this.length = this.endLine(this.length + 1 + text.length);
  }

  /** Writes all of a bulk string but its content, and returns where that goes. */
  private openBulk(marker: Marker, length: number): number {
    this.reserve(MAX_HEADER_BYTES + length + CRLF_BYTES);
    const start = this.writeHeader(this.length, marker, length);
    this.length = this.endLine(start + length);
    return start;
  }

  private writeHeader(at: number, marker: Marker, value: Int64): number {
    const { block } = this;
    if (typeof value === 'number' && value >= 0 && value <= 9) {
      block.setInt32(at, marker | ((ZERO + value) << 8) | (CRLF << 16), true);
      return at + SHORT_HEADER_BYTES;
    }
    if (typeof value === 'number' && value >= 10 && value <= 99) {
      const tens = (value / 10) | 0;
      block.setInt32(at, marker | ((ZERO + tens) << 8) | ((ZERO + value - tens * 10) << 16), true);
      return this.endLine(at + 3);
    }
    block.setUint8(at, marker);
    return this.endLine(writeInt64(block, at + 1, value));
  }

  private endLine(at: number): number {
    this.block.setUint16(at, CRLF, true);
    return at + CRLF_BYTES;
  }

  /** A header's size depends on its number's text, so that is drafted further on. Returns where. */
  private reserveDraft(): number {
    this.reserve(MAX_HEADER_BYTES + DOUBLE_ROOM_BYTES * 2);
    return this.length + MAX_HEADER_BYTES + DOUBLE_ROOM_BYTES;
  }

  /** Makes room in `block` after `length`, for a caller that encodes many frames by itself. */
  reserve(bytes: number): void {
    if (this.length + bytes > this.capacity) this.grow(this.length + bytes);
  }

  private grow(needed: number): void {
    if (needed > MAX_REPLY_BYTES) throw REPLY_TOO_LARGE;
    const isFirst = this.capacity === 0;
    const grown = this.pool.take(Math.min(MAX_REPLY_BYTES, Math.max(needed, this.capacity * 2)));
    copyBytes(this.block, 0, grown, 0, this.length);
    if (!isFirst) this.pool.give(this.block);
    this.block = grown;
    this.capacity = grown.size;
    if (isFirst) this.onFirstWrite?.();
  }
}
