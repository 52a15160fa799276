import type { Block } from '../bytes/block';
import { upperProduct } from '../numbers/wide-product';

const HALF_BITS = 32;
const SIGN_BIT = 1 << 31;

/** Whether adding a term made an unsigned half wrap around, as 1 or 0. */
export function carry(sum: number, term: number): number {
  return Number((sum ^ SIGN_BIT) < (term ^ SIGN_BIT));
}

function swapBytes(half: number): number {
  return (half << 24) | ((half & 0xff00) << 8) | ((half >>> 8) & 0xff00) | (half >>> 24);
}

/** An unsigned 64-bit integer that wraps around. Its two halves cost a fraction of what a bigint would. */
export class Word {
  constructor(
    readonly high: number,
    readonly low: number,
  ) {}

  static of(value: bigint): Word {
    return new Word(Number(BigInt.asIntN(HALF_BITS, value >> 32n)), Number(BigInt.asIntN(HALF_BITS, value)));
  }

  /** Little-endian, as is `write`. */
  static read(block: Block, at: number): Word {
    return new Word(block.getInt32(at + 4, true), block.getInt32(at, true));
  }

  get swapped(): Word {
    return new Word(swapBytes(this.low), swapBytes(this.high));
  }

  get inverted(): Word {
    return new Word(~this.high, ~this.low);
  }

  write(block: Block, at: number): void {
    block.setInt32(at, this.low, true);
    block.setInt32(at + 4, this.high, true);
  }

  xor({ high, low }: Word): Word {
    return new Word(this.high ^ high, this.low ^ low);
  }

  plus({ high, low }: Word): Word {
    const sum = (this.low + low) | 0;
    return new Word((this.high + high + carry(sum, low)) | 0, sum);
  }

  times({ high, low }: Word): Word {
    const crossed = Math.imul(this.high, low) + Math.imul(this.low, high);
    return new Word((upperProduct(this.low, low) + crossed) | 0, Math.imul(this.low, low));
  }

  /** The upper 64 bits of the product, which `times` drops. */
  timesHigh({ high, low }: Word): Word {
    const first = Math.imul(this.high, low);
    const crossed = (first + Math.imul(this.low, high)) | 0;
    const middle = (crossed + upperProduct(this.low, low)) | 0;
    // The upper half of a product is at most 2^32 - 2, so one carry fits.
    const firstHigh = (upperProduct(this.high, low) + carry(crossed, first)) | 0;
    const secondHigh = (upperProduct(this.low, high) + carry(middle, crossed)) | 0;
    const partial = (Math.imul(this.high, high) + firstHigh) | 0;
    const sum = (partial + secondHigh) | 0;
    return new Word(
      (upperProduct(this.high, high) + carry(partial, firstHigh) + carry(sum, secondHigh)) | 0,
      sum,
    );
  }

  /** Both halves of the full product, made one. */
  timesFolded(factor: Word): Word {
    return this.times(factor).xor(this.timesHigh(factor));
  }

  /** By 1 to 63 bits, as is `shiftedLeft`. */
  shiftedRight(bits: number): Word {
    const { high, low } = this;
    if (bits >= HALF_BITS) return new Word(0, (high >>> (bits - HALF_BITS)) | 0);
    return new Word(high >>> bits, (low >>> bits) | (high << (HALF_BITS - bits)));
  }

  shiftedLeft(bits: number): Word {
    const { high, low } = this;
    if (bits >= HALF_BITS) return new Word(low << (bits - HALF_BITS), 0);
    return new Word((high << bits) | (low >>> (HALF_BITS - bits)), low << bits);
  }

  rotatedLeft(bits: number): Word {
    return this.shiftedLeft(bits).xor(this.shiftedRight(2 * HALF_BITS - bits));
  }

  xorShifted(bits: number): Word {
    return this.xor(this.shiftedRight(bits));
  }
}
