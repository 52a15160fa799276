import { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import { ELEMENTS, type Element, type ElementType } from '../elements';
import { padded, type Space } from '../space';

/** L2 is the square of the Euclidean distance. The others are 1 less the inner product, or less the cosine. */
export type Metric = 'L2' | 'IP' | 'COSINE';

const NORM_BYTES = 8;

/** The space of a VECTOR field. A vector is stored as its norm and its blob. */
export class BlobSpace implements Space {
  readonly bytes: number;
  private readonly element: Element;
  private readonly stored: Block;
  private readonly target: Float64Array;
  private targetNorm = 0;

  constructor(
    private readonly type: ElementType,
    private readonly metric: Metric,
    dimensions: number,
  ) {
    this.element = ELEMENTS[type];
    this.bytes = NORM_BYTES + padded(dimensions * this.element.bytes);
    this.stored = new Block(Buffer.alloc(this.bytes));
    this.target = new Float64Array(dimensions);
  }

  /** The stored form, which is good until the next call. The space is then aimed at it. */
  encode(blob: Slice): Block {
    blob.copyTo(this.stored, NORM_BYTES);
    this.aim(this.stored, 0);
    this.targetNorm = Math.sqrt(this.target.reduce((sum, value) => sum + value * value, 0));
    this.stored.setFloat64(0, this.targetNorm, true);
    return this.stored;
  }

  aim(block: Block, at: number): void {
    const { target, element } = this;
    for (let i = 0; i < target.length; i++)
      target[i] = element.read(block, at + NORM_BYTES + i * element.bytes);
    this.targetNorm = block.getFloat64(at, true);
  }

  distanceTo(block: Block, at: number): number {
    const { target, element, metric } = this;
    let sum = 0;
    for (let i = 0; i < target.length; i++) {
      const value = element.read(block, at + NORM_BYTES + i * element.bytes);
      sum += metric === 'L2' ? (value - target[i]) ** 2 : value * target[i];
    }
    if (metric === 'COSINE') sum /= this.targetNorm * block.getFloat64(at, true);
    if (this.type === 'FLOAT64') return metric === 'L2' ? sum : 1 - sum;
    return Math.fround(metric === 'L2' ? sum : 1 - Math.fround(sum));
  }
}
