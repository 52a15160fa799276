// Inner products of signed bytes, two products to a multiplication.
//
// (a + b * 2^16) * (y + x * 2^16) is a * y + (a * x + b * y) * 2^16 in 32 bits, so its upper half is the sum of two
// products. Bytes are stored with 128 added, so that a mask cuts such a pair from a word; what that adds to the product
// depends on the target alone, and is taken off as a constant.

import type { Block } from '../../base/bytes/block';
import { type Batch, LANES } from '../batch';
import { padded, type Space } from '../space';

export const BYTE_BIAS = 128;
const PAIR_MASK = 0x00ff00ff;
const PAIR_BIAS = 0x00800080;
/** Keeps a negative lower half from borrowing, and takes 1 off the upper, where 2 * 128 * 128 would not fit. */
const CENTRING = -0x8000;

/** Its "distance" is the inner product. The bytes start `skip` into a stored vector, and are padded with BYTE_BIAS. */
export class ByteKernel implements Space {
  readonly bytes: number;
  /** For each word, a factor and a constant for its even bytes, and then for its odd ones. */
  private readonly target: Int32Array;

  constructor(
    dimensions: number,
    private readonly skip: number,
  ) {
    this.bytes = skip + padded(dimensions);
    this.target = new Int32Array((dimensions + 3) & ~3);
  }

  aim(block: Block, at: number): void {
    const { target } = this;
    for (let i = 0; i < target.length; i += 4) {
      const word = block.getInt32(at + this.skip + i, true);
      setPair(target, i, word & PAIR_MASK);
      setPair(target, i + 2, (word >> 8) & PAIR_MASK);
    }
  }

  measure(batch: Batch): void {
    for (let first = 0; first < batch.size; first += LANES) this.measureLanes(batch, first);
  }

  private measureLanes(batch: Batch, first: number): void {
    const { target, skip } = this;
    const { length } = target;
    const a = batch.block(first);
    const b = batch.block(first + 1);
    const c = batch.block(first + 2);
    const d = batch.block(first + 3);
    const atA = batch.at(first) + skip;
    const atB = batch.at(first + 1) + skip;
    const atC = batch.at(first + 2) + skip;
    const atD = batch.at(first + 3) + skip;
    // Each pair comes out 1 short.
    let sumA = length >> 1;
    let sumB = sumA;
    let sumC = sumA;
    let sumD = sumA;
    for (let i = 0; i < length; i = (i + 4) | 0) {
      const even = target[i];
      const evenConstant = target[i | 1];
      const odd = target[i | 2];
      const oddConstant = target[i | 3];
      sumA = addWord(sumA, a.getInt32((atA + i) | 0, true), even, evenConstant, odd, oddConstant);
      sumB = addWord(sumB, b.getInt32((atB + i) | 0, true), even, evenConstant, odd, oddConstant);
      sumC = addWord(sumC, c.getInt32((atC + i) | 0, true), even, evenConstant, odd, oddConstant);
      sumD = addWord(sumD, d.getInt32((atD + i) | 0, true), even, evenConstant, odd, oddConstant);
    }
    const { distances } = batch;
    distances[first] = sumA;
    distances[first + 1] = sumB;
    distances[first + 2] = sumC;
    distances[first + 3] = sumD;
  }
}

function setPair(target: Int32Array, at: number, pair: number): void {
  const swapped = ((pair << 16) | (pair >> 16)) - PAIR_BIAS;
  target[at] = swapped;
  target[at + 1] = CENTRING - Math.imul(PAIR_BIAS, swapped);
}

function addWord(
  sum: number,
  word: number,
  even: number,
  evenConstant: number,
  odd: number,
  oddConstant: number,
): number {
  const evens = (Math.imul(word & PAIR_MASK, even) + evenConstant) >> 16;
  const odds = (Math.imul((word >> 8) & PAIR_MASK, odd) + oddConstant) >> 16;
  return (sum + evens + odds) | 0;
}
