import { Block, copyBytes, EMPTY_BLOCK, moveBytes } from './block';
import type { BlockPool } from './block-pool';

const MIN_CAPACITY = 256;

/** Bytes that are appended at one end and consumed at the other, in amortised linear time. */
export class ByteBuffer {
  block: Block = EMPTY_BLOCK;
  start = 0;
  end = 0;

  constructor(private readonly pool?: BlockPool) {}

  get length(): number {
    return this.end - this.start;
  }

  append(source: Block, from: number, length: number): void {
    this.reserve(length);
    copyBytes(source, from, this.block, this.end, length);
    this.end += length;
  }

  consume(length: number): void {
    this.start += length;
    if (this.start === this.end) this.start = this.end = 0;
  }

  /** Gives the memory back, if the buffer is empty and holds more than `keepBytes`. */
  trim(keepBytes: number): void {
    if (this.end === 0 && this.block.size > keepBytes) this.release(true);
  }

  /** Makes sure that this much fits after `end`. */
  protected reserve(length: number): void {
    if (this.end + length > this.block.size) this.makeRoom(length);
  }

  /** How large to grow, when this much more does not fit. */
  protected capacityFor(extra: number): number {
    return Math.max(MIN_CAPACITY, this.length * 2 + extra);
  }

  protected release(isReusable: boolean): void {
    if (isReusable && this.block !== EMPTY_BLOCK) this.pool?.give(this.block);
    this.block = EMPTY_BLOCK;
  }

  private makeRoom(extra: number): void {
    const { length } = this;
    if (length + extra <= this.block.size && length <= this.start) {
      moveBytes(this.block, this.start, 0, length);
    } else {
      const capacity = this.capacityFor(extra);
      const grown = this.pool?.take(capacity) ?? Block.allocate(capacity);
      copyBytes(this.block, this.start, grown, 0, length);
      this.release(true);
      this.block = grown;
    }
    this.start = 0;
    this.end = length;
  }
}
