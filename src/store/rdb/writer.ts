import { Block, copyBytes, EMPTY_BLOCK } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { type Int64, parseInt64 } from '../../base/numbers/int64';
import { Prefix } from './format';
import { Compressor } from './lzf';

const MIN_CHUNK_BYTES = 256;
export const CHUNK_BYTES: number = 256 * 1024;
const MAX_MEDIUM_LENGTH = 0x3fff;
const WORD_RANGE = 2 ** 32;
/** The length of "-2147483648". */
const MAX_INT32_CHARS = 11;
const MIN_COMPRESSED_BYTES = 21;
/** Compression cannot be done in steps, so a longer string is written as it is. */
export const MAX_COMPRESSED_BYTES: number = 256 * 1024;
/** A compressed string must win at least this much, to pay for its longer header. */
const MIN_SAVED_BYTES = 4;

/** Eight bytes, the lowest first. */
export function putInt64(block: Block, at: number, value: Int64): void {
  if (typeof value === 'bigint') return block.setBigInt64(at, value, true);
  block.setUint32(at, value >>> 0, true);
  block.setInt32(at + 4, Math.floor(value / WORD_RANGE), true);
}

/** Writes the format's primitives into a series of chunks, which belong to whoever takes them. */
export class RdbWriter {
  /** Whether values leave out their `Ties`, as in a payload that may be restored anywhere. */
  omitsTies = false;

  private chunks: Buffer[] = [];
  private chunkedBytes = 0;
  private block: Block = EMPTY_BLOCK;
  private start = 0;
  private at = 0;
  private end = 0;
  private compressor: Compressor | undefined;
  private compressed: Block = EMPTY_BLOCK;

  constructor(
    private readonly compresses: boolean,
    readonly isForValkey: boolean = false,
  ) {}

  /** Bytes written and not yet taken. */
  get size(): number {
    return this.chunkedBytes + this.at - this.start;
  }

  take(): Buffer[] {
    this.endChunk();
    const { chunks } = this;
    this.chunks = [];
    this.chunkedBytes = 0;
    return chunks;
  }

  /** Takes over all that the other has written, without copying it. */
  append(other: RdbWriter): void {
    this.endChunk();
    this.chunkedBytes += other.size;
    this.chunks = this.chunks.concat(other.take());
  }

  byte(value: number): void {
    const at = this.claim(1);
    this.block.setUint8(at, value);
  }

  int64(value: Int64): void {
    const at = this.claim(8);
    putInt64(this.block, at, value);
  }

  float(value: number): void {
    const at = this.claim(4);
    this.block.setFloat32(at, value, true);
  }

  double(value: number): void {
    const at = this.claim(8);
    this.block.setFloat64(at, value, true);
  }

  /** A length, or any unsigned number. -1 is written as 2^64 - 1. */
  length(value: Int64): void {
    if (typeof value === 'bigint' || value < 0 || value >= WORD_RANGE) {
      const at = this.prefixed(Prefix.Huge, 8);
      this.block.setBigUint64(at, BigInt(value));
    } else if (value < Prefix.Medium) {
      this.byte(value);
    } else if (value <= MAX_MEDIUM_LENGTH) {
      const at = this.prefixed(Prefix.Medium | (value >> 8), 1);
      this.block.setUint8(at, value);
    } else {
      const at = this.prefixed(Prefix.Long, 4);
      this.block.setUint32(at, value);
    }
  }

  raw({ block, start, length }: Slice): void {
    for (let done = 0; done < length; ) {
      if (this.at === this.end) this.newChunk();
      const part = Math.min(length - done, this.end - this.at);
      copyBytes(block, start + done, this.block, this.at, part);
      this.at += part;
      done += part;
    }
  }

  string(content: Slice): void {
    const { length } = content;
    if (length <= MAX_INT32_CHARS) {
      const value = parseInt64(content);
      if (typeof value === 'number' && value === (value | 0)) return this.integerString(value);
    } else if (this.compresses && length >= MIN_COMPRESSED_BYTES && length <= MAX_COMPRESSED_BYTES) {
      if (this.compressedString(content)) return;
    }
    this.length(length);
    this.raw(content);
  }

  /** A byte string. */
  text(text: string): void {
    this.string(Slice.of(text));
  }

  private integerString(value: number): void {
    if (value === (value << 24) >> 24) {
      const at = this.prefixed(Prefix.Int8, 1);
      this.block.setInt8(at, value);
    } else if (value === (value << 16) >> 16) {
      const at = this.prefixed(Prefix.Int16, 2);
      this.block.setInt16(at, value, true);
    } else {
      const at = this.prefixed(Prefix.Int32, 4);
      this.block.setInt32(at, value, true);
    }
  }

  /** Returns whether that was worth it; if not, nothing is written. */
  private compressedString(content: Slice): boolean {
    this.compressor ??= new Compressor();
    if (this.compressed.size < content.length) this.compressed = Block.allocate(content.length * 2);
    const length = this.compressor.compress(content, this.compressed, content.length - MIN_SAVED_BYTES);
    if (length === 0) return false;
    this.byte(Prefix.Compressed);
    this.length(length);
    this.length(content.length);
    this.raw(new Slice(this.compressed, 0, length));
    return true;
  }

  private prefixed(prefix: number, bytes: number): number {
    this.byte(prefix);
    return this.claim(bytes);
  }

  /** Returns where a few bytes go in `block`, which may be a new one. */
  private claim(bytes: number): number {
    if (this.at + bytes > this.end) this.newChunk();
    this.at += bytes;
    return this.at - bytes;
  }

  private newChunk(): void {
    this.endChunk();
    this.end = Math.min(CHUNK_BYTES, Math.max(MIN_CHUNK_BYTES, this.end * 4));
    this.block = new Block(Buffer.allocUnsafe(this.end));
    this.start = this.at = 0;
  }

  private endChunk(): void {
    if (this.at === this.start) return;
    this.chunks.push(this.block.bytes.subarray(this.start, this.at));
    this.chunkedBytes += this.at - this.start;
    this.start = this.at;
  }
}
