import { type BlockPool, isOversized } from '../../base/bytes/block-pool';
import { ByteBuffer } from '../../base/bytes/byte-buffer';
import type { RequestDecoder } from '../../resp/decoder';

/** Once this much is waiting, more is likely to follow, and is worth reading in place. */
const MIN_BULK_BYTES = 2048;
/** A declared length is believed once this share of it has arrived, so that a few bytes cannot claim much memory. */
const MIN_ARRIVED_SHARE = 1 / 32;
export const READ_BYTES: number = 256 * 1024;

/** A connection's input that cannot run yet: an incomplete frame, or requests that wait their turn. */
export class Inbox extends ByteBuffer {
  /** Whether the socket's next read goes to the space after `end`. */
  private isLent = false;

  constructor(
    private readonly blocks: BlockPool,
    private readonly decoder: RequestDecoder,
  ) {
    super(blocks);
  }

  /**
   * Where the socket can put its next read to save a copy, if that is worth it. Only for an incomplete frame:
   * the socket keeps the block until that read, so nothing may be consumed before it.
   */
  lend(): Buffer | undefined {
    if (this.length < MIN_BULK_BYTES) return undefined;
    try {
      this.reserve(READ_BYTES);
    } catch {
      // The read that follows meets the shortage again, where it can be dealt with.
      return undefined;
    }
    this.isLent = true;
    return this.block.bytes.subarray(this.end, this.end + READ_BYTES);
  }

  /** Takes in a read that went to the lent space. Returns false if none was lent. */
  reclaim(length: number): boolean {
    if (!this.isLent) return false;
    this.isLent = false;
    this.end += length;
    return true;
  }

  /** Gives up the block once it is empty, or a large one for a smaller once it nearly is. */
  tidy(): void {
    const { block, start, length } = this;
    if (length === 0) return this.release(true);
    if (this.isLent || !isOversized(block, this.capacityFor(READ_BYTES))) return;
    this.consume(length);
    this.release(false);
    this.append(block, start, length);
    this.blocks.give(block);
  }

  /** For when the socket reads no more. */
  discard(): void {
    this.consume(this.length);
    this.release(true);
  }

  /** A long word gets all of its room in one step, where doubling would copy it again and again. */
  protected override capacityFor(extra: number): number {
    const { declaredBytes } = this.decoder;
    const isBelieved =
      declaredBytes >= MIN_BULK_BYTES && this.length + extra >= declaredBytes * MIN_ARRIVED_SHARE;
    return Math.max(super.capacityFor(extra), isBelieved ? declaredBytes + READ_BYTES : 0);
  }
}
