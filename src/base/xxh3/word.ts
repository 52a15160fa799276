import type { Block } from '../bytes/block';
import { upperProduct } from '../numbers/wide-product';

const HALF_BITS = 32;
const HALF_RANGE = 2 ** HALF_BITS;

/** What goes into the upper half, for a lower half that was summed without wrapping. */
function carryOf(sum: number): number {
  return (sum / HALF_RANGE) | 0;
}

function swapBytes(half: number): number {
  return (half << 24) | ((half & 0xff00) << 8) | ((half >>> 8) & 0xff00) | (half >>> 24);
}

const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

function hexOf(half: number): string {
  return (
    HEX_BYTES[half >>> 24] +
    HEX_BYTES[(half >>> 16) & 0xff] +
    HEX_BYTES[(half >>> 8) & 0xff] +
    HEX_BYTES[half & 0xff]
  );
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

  toHex(): string {
    return hexOf(this.high) + hexOf(this.low);
  }

  xor({ high, low }: Word): Word {
    return new Word(this.high ^ high, this.low ^ low);
  }

  plus({ high, low }: Word): Word {
    const sum = (this.low >>> 0) + (low >>> 0);
    return new Word((this.high + high + carryOf(sum)) | 0, sum | 0);
  }

  times({ high, low }: Word): Word {
    const crossed = Math.imul(this.high, low) + Math.imul(this.low, high);
    return new Word((upperProduct(this.low, low) + crossed) | 0, Math.imul(this.low, low));
  }

  /** The upper 64 bits of the product, which `times` drops. */
  timesHigh({ high, low }: Word): Word {
    const middle =
      (upperProduct(this.low, low) >>> 0) +
      (Math.imul(this.high, low) >>> 0) +
      (Math.imul(this.low, high) >>> 0);
    const crossed = (upperProduct(this.high, low) >>> 0) + (upperProduct(this.low, high) >>> 0);
    const sum = (Math.imul(this.high, high) >>> 0) + crossed + carryOf(middle);
    return new Word((upperProduct(this.high, high) + carryOf(sum)) | 0, sum | 0);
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
