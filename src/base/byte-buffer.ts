import { Block, copyBytes, EMPTY_BLOCK, moveBytes } from './block';

const MIN_CAPACITY = 256;

/** Bytes that are appended at one end and consumed at the other, in amortised linear time. */
export class ByteBuffer {
  block: Block = EMPTY_BLOCK;
  start = 0;
  end = 0;

  get length(): number {
    return this.end - this.start;
  }

  append(source: Block, from: number, length: number): void {
    if (this.end + length > this.block.size) this.makeRoom(length);
    copyBytes(source, from, this.block, this.end, length);
    this.end += length;
  }

  consume(length: number): void {
    this.start += length;
    if (this.start === this.end) this.start = this.end = 0;
  }

  /** Gives the memory back, if the buffer is empty and holds more than `keepBytes`. */
  trim(keepBytes: number): void {
    if (this.end === 0 && this.block.size > keepBytes) this.block = EMPTY_BLOCK;
  }

  private makeRoom(extra: number): void {
    const { length } = this;
    if (length + extra <= this.block.size && length <= this.start) {
      moveBytes(this.block, this.start, 0, length);
    } else {
      const grown = Block.allocate(Math.max(MIN_CAPACITY, length * 2 + extra));
      copyBytes(this.block, this.start, grown, 0, length);
      this.block = grown;
    }
    this.start = 0;
    this.end = length;
  }
}
