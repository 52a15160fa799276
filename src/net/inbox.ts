import type { Block } from '../base/block';
import type { BlockPool } from '../base/block-pool';
import { ByteBuffer } from '../base/byte-buffer';
import type { RequestDecoder } from '../resp/decoder';

/** Once this much is waiting, more is likely to follow, and is worth reading in place. */
const MIN_BULK_BYTES = 2048;
/** A declared length is believed once this share of it has arrived, so that a few bytes cannot claim much memory. */
const MIN_ARRIVED_SHARE = 1 / 32;
export const READ_BYTES: number = 256 * 1024;

/** A connection's input that cannot run yet: an incomplete frame, or requests that wait their turn. */
export class Inbox extends ByteBuffer {
  /** The block that the socket's next read goes to, which must not be given to anyone else. */
  private lentBlock: Block | undefined = undefined;
  private lentAt = 0;

  constructor(
    pool: BlockPool,
    private readonly decoder: RequestDecoder,
  ) {
    super(pool);
  }

  /** Where the socket can put its next read to save a copy, if that is worth it. */
  lend(): Buffer | undefined {
    if (this.length < MIN_BULK_BYTES) return undefined;
    try {
      this.reserve(READ_BYTES);
    } catch {
      // The read that follows meets the shortage again, where it can be dealt with.
      return undefined;
    }
    this.lentBlock = this.block;
    this.lentAt = this.end;
    return this.block.bytes.subarray(this.end, this.end + READ_BYTES);
  }

  /** Takes in a read that went to the lent space. Returns false if none was lent. */
  reclaim(length: number): boolean {
    const { lentBlock, lentAt } = this;
    if (!lentBlock) return false;
    this.lentBlock = undefined;
    if (lentBlock === this.block && lentAt === this.end) this.end += length;
    else this.append(lentBlock, lentAt, length);
    return true;
  }

  /** Gives up the block once it is empty. */
  tidy(): void {
    if (this.length === 0) this.release(this.block !== this.lentBlock);
  }

  /** A long word gets all of its room in one step, where doubling would copy it again and again. */
  protected override capacityFor(extra: number): number {
    const { declaredBytes } = this.decoder;
    const isBelieved =
      declaredBytes >= MIN_BULK_BYTES && this.length + extra >= declaredBytes * MIN_ARRIVED_SHARE;
    return Math.max(super.capacityFor(extra), isBelieved ? declaredBytes + READ_BYTES : 0);
  }
}
