import { Block, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { INT32_MAX, type Int64, MAX_INT64_CHARS, narrow, writeInt64 } from '../../base/numbers/int64';
import { Crc64 } from './crc64';
import { ensure, Prefix } from './format';
import { decompress, MAX_EXPANSION } from './lzf';
import { NEWEST_REDIS } from './versions';

const WINDOW_BYTES = 1024 * 1024;
const MIN_SCRATCH_BYTES = 256;
const MAX_SCRATCH_BYTES = 64 * 1024;
const WORD_RANGE = 2 ** 32;
/** With a high word below this in size, a 64-bit integer is exact as a double. */
const SAFE_HIGH_WORD = 2 ** 21 - 1;

/** Bytes that are not in memory, such as a file. */
export interface ByteSource {
  readonly size: number;
  /** Fills all of `target`, or throws. */
  read(target: Buffer, position: number): void;
}

/**
 * Reads the format's primitives. No declared length is believed before the bytes are known to be there, and no
 * memory is reused, so every slice that it returns stays good.
 */
export class RdbReader {
  readonly size: number;
  version: number = NEWEST_REDIS;
  /** The names of fields that a snapshot has stated once for many hashes, by the id that those refer to. */
  readonly templates = new Map<number, readonly Slice[]>();
  private readonly source: ByteSource | undefined;
  private window: Block = EMPTY_BLOCK;
  private windowStart = 0;
  private at = 0;
  private end = 0;
  /** Of all that comes before the window. */
  private readonly crc = new Crc64();
  private scratch: Block = EMPTY_BLOCK;
  private scratchUsed = 0;

  constructor(input: Buffer | ByteSource) {
    if ('size' in input) {
      this.source = input;
      this.size = input.size;
    } else {
      this.window = new Block(input);
      this.size = this.end = input.length;
    }
  }

  get offset(): number {
    return this.windowStart + this.at;
  }

  get remaining(): number {
    return this.size - this.offset;
  }

  /** The checksum of all that has been read. Only once. */
  checksum(): Buffer {
    return this.crc.update(this.window.bytes.subarray(0, this.at)).digest();
  }

  byte(): number {
    const at = this.take(1);
    return this.window.getUint8(at);
  }

  int32(): number {
    const at = this.take(4);
    return this.window.getInt32(at, true);
  }

  int64(): Int64 {
    const at = this.take(8);
    return readInt64(this.window, at);
  }

  double(): number {
    const at = this.take(8);
    return this.window.getFloat64(at, true);
  }

  raw(length: number): Slice {
    const at = this.take(length);
    return new Slice(this.window, at, length);
  }

  /** A length, rounded beyond 2^53. */
  length(): number {
    return Number(this.unsigned());
  }

  /** A length that stands for a number, exact to 64 bits. */
  unsigned(): Int64 {
    return this.lengthAfter(this.byte());
  }

  /** How many items follow, each of at least one byte. */
  count(): number {
    const count = this.length();
    ensure(count <= this.remaining, 'a count is larger than the data that follows');
    return count;
  }

  string(): Slice {
    const prefix = this.byte();
    if (prefix < Prefix.Int8) return this.raw(Number(this.lengthAfter(prefix)));
    if (prefix === Prefix.Int8) return this.digits((this.byte() << 24) >> 24);
    if (prefix === Prefix.Int16) return this.digits(((this.byte() << 16) | (this.byte() << 24)) >> 16);
    if (prefix === Prefix.Int32) return this.digits(this.int32());
    ensure(prefix === Prefix.Compressed, 'a string has an unknown encoding');
    const compressedLength = this.length();
    const length = this.length();
    const compressed = this.raw(compressedLength);
    ensure(
      length <= Math.min(INT32_MAX, compressedLength * MAX_EXPANSION),
      'a compressed string is too long',
    );
    const content = this.allocate(length);
    decompress(compressed, content);
    return content;
  }

  /** A count, and that many strings. */
  strings(): Slice[] {
    const strings: Slice[] = [];
    for (let left = this.count(); left > 0; left--) strings.push(this.string());
    return strings;
  }

  /** For a string with a structure of its own, which may be too long to hold: its content is what `input` has up to `end`. */
  enterString(): { input: RdbReader; end: number } {
    const prefix = this.byte();
    if (prefix < Prefix.Int8) return { input: this, end: Number(this.lengthAfter(prefix)) + this.offset };
    this.at--;
    const content = this.string();
    return { input: new RdbReader(content.view()), end: content.length };
  }

  /** An integer as the string that it stands for. */
  digits(value: Int64): Slice {
    const text = this.allocate(MAX_INT64_CHARS);
    text.length = writeInt64(text.block, text.start, value) - text.start;
    return text;
  }

  private lengthAfter(prefix: number): Int64 {
    if (prefix < Prefix.Medium) return prefix;
    if (prefix < Prefix.Long) return ((prefix - Prefix.Medium) << 8) | this.byte();
    ensure(prefix <= Prefix.Huge, 'a length has an unknown encoding');
    const at = this.take(prefix === Prefix.Long ? 4 : 8);
    return prefix === Prefix.Long ? this.window.getUint32(at) : narrow(this.window.getBigUint64(at));
  }

  /** Steps over bytes, and returns where they are in `window`, which may be a new one. */
  private take(length: number): number {
    if (length > this.end - this.at) this.slide(length);
    this.at += length;
    return this.at - length;
  }

  private slide(length: number): void {
    ensure(this.source && length <= this.remaining, 'the data ends too early');
    ensure(length <= INT32_MAX, 'a string is too long');
    this.crc.update(this.window.bytes.subarray(0, this.at));
    this.end = Math.min(this.remaining, Math.max(length, WINDOW_BYTES));
    this.windowStart += this.at;
    this.at = 0;
    this.window = Block.allocate(this.end);
    this.source.read(this.window.bytes, this.windowStart);
  }

  private allocate(length: number): Slice {
    const capacity = this.scratch.size;
    if (this.scratchUsed + length > capacity) {
      const next = Math.max(length, MIN_SCRATCH_BYTES, Math.min(MAX_SCRATCH_BYTES, capacity * 2));
      this.scratch = new Block(Buffer.allocUnsafe(next));
      this.scratchUsed = 0;
    }
    this.scratchUsed += length;
    return new Slice(this.scratch, this.scratchUsed - length, length);
  }
}

/** Signed and little-endian. */
export function readInt64(block: Block, at: number): Int64 {
  const high = block.getInt32(at + 4, true);
  if (Math.abs(high) >= SAFE_HIGH_WORD) return narrow(block.getBigInt64(at, true));
  return high * WORD_RANGE + block.getUint32(at, true);
}
