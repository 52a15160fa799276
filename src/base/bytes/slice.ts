import { Block, compareBytes, copyBytes, EMPTY_BLOCK, equalBytes } from './block';

const LOWER_A = 0x61;
const LOWER_Z = 0x7a;
const CASE_BIT = 0x20;

export const UNHASHED = 0;

/**
 * Borrowed bytes: an argument in the read buffer, or part of a stored value. A slice of an argument is good
 * until its command ends, and a slice of a value until that value is next written. `copy()` outlives both.
 *
 * Where the server holds users' bytes in a JS string, it is a byte string: one character per byte (latin1).
 */
export class Slice {
  /** Cached by `Hasher`, whose key differs between servers: never share a hashed slice between them. */
  hash: number = UNHASHED;

  constructor(
    public block: Block,
    public start: number,
    public length: number,
  ) {}

  static of(content: string | Buffer): Slice {
    const bytes = typeof content === 'string' ? Buffer.from(content, 'latin1') : content;
    return new Slice(new Block(bytes), 0, bytes.length);
  }

  static empty(): Slice {
    return new Slice(EMPTY_BLOCK, 0, 0);
  }

  /** Reuses this object for other bytes. */
  point(block: Block, start: number, length: number): this {
    this.block = block;
    this.start = start;
    this.length = length;
    this.hash = UNHASHED;
    return this;
  }

  byteAt(index: number): number {
    return this.block.getUint8(this.start + index);
  }

  part(from: number, length: number = this.length - from): Slice {
    return new Slice(this.block, this.start + from, length);
  }

  equals(other: Slice): boolean {
    return this.equalsAt(other.block, other.start, other.length);
  }

  equalsAt(block: Block, start: number, length: number): boolean {
    return this.length === length && equalBytes(this.block, this.start, block, start, length);
  }

  compare(other: Slice): number {
    return compareBytes(this.block, this.start, this.length, other.block, other.start, other.length);
  }

  /** Whether these bytes spell an upper-case word, in any letter case. */
  is(word: string): boolean {
    if (this.length !== word.length) return false;
    for (let i = 0; i < word.length; i++) {
      const byte = this.byteAt(i);
      const upper = byte >= LOWER_A && byte <= LOWER_Z ? byte - CASE_BIT : byte;
      if (upper !== word.charCodeAt(i)) return false;
    }
    return true;
  }

  copyTo(target: Block, offset: number): void {
    copyBytes(this.block, this.start, target, offset, this.length);
  }

  copy(): Slice {
    return Slice.of(Buffer.from(this.view()));
  }

  /** The same memory as a Buffer, for native calls. */
  view(): Buffer {
    return this.block.bytes.subarray(this.start, this.start + this.length);
  }

  /** The bytes as a byte string. */
  toString(): string {
    return this.block.bytes.toString('latin1', this.start, this.start + this.length);
  }

  toUtf8(): string {
    return this.block.bytes.toString('utf8', this.start, this.start + this.length);
  }
}
