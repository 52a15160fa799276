import { Block } from '../../base/bytes/block';
import type { Slice } from '../../base/bytes/slice';
import type { Batch } from '../batch';
import { ELEMENTS, type ElementType } from '../elements';
import { BYTE_BIAS, ByteKernel } from '../kernels/bytes';
import { FloatKernel } from '../kernels/floats';
import type { Space } from '../space';

/** L2 is the square of the Euclidean distance. The others are 1 less the inner product, or less the cosine. */
export type Metric = 'L2' | 'IP' | 'COSINE';

/** The sum of the squared elements. */
const SQUARES_AT = 0;
/** Unsigned bytes are multiplied as if 128 less. This is the vector's share of what that takes from a product. */
const SHORTFALL_AT = 8;
const ELEMENTS_AT = 16;

/** The space of a VECTOR field. */
export class BlobSpace implements Space {
  readonly bytes: number;
  private readonly kernel: Space;
  private readonly isOfBytes: boolean;
  private readonly stored: Block;
  private targetSquares = 0;
  private targetShortfall = 0;

  constructor(
    private readonly type: ElementType,
    private readonly metric: Metric,
    dimensions: number,
  ) {
    const isOfBytes = type === 'INT8' || type === 'UINT8';
    this.isOfBytes = isOfBytes;
    this.kernel = isOfBytes
      ? new ByteKernel(dimensions, ELEMENTS_AT)
      : new FloatKernel(type, dimensions, ELEMENTS_AT, metric === 'L2');
    this.bytes = this.kernel.bytes;
    this.stored = new Block(Buffer.alloc(this.bytes, BYTE_BIAS));
  }

  /** The stored form, which is good until the next call. */
  encode(blob: Slice): Block {
    const { stored, type } = this;
    const { bytes, read } = ELEMENTS[type];
    blob.copyTo(stored, ELEMENTS_AT);
    let squares = 0;
    let shortfall = 0;
    for (let at = ELEMENTS_AT; at < ELEMENTS_AT + blob.length; at += bytes) {
      const value = read(stored, at);
      squares += value * value;
      if (type === 'INT8') stored.setUint8(at, value + BYTE_BIAS);
      else if (type === 'UINT8') shortfall += BYTE_BIAS * (value - BYTE_BIAS / 2);
    }
    stored.setFloat64(SQUARES_AT, squares, true);
    stored.setFloat64(SHORTFALL_AT, shortfall, true);
    return stored;
  }

  aim(block: Block, at: number): void {
    this.kernel.aim(block, at);
    this.targetSquares = block.getFloat64(at + SQUARES_AT, true);
    this.targetShortfall = block.getFloat64(at + SHORTFALL_AT, true);
  }

  measure(batch: Batch): void {
    const { metric, isOfBytes, targetSquares } = this;
    const { distances } = batch;
    const isDouble = this.type === 'FLOAT64';
    this.kernel.measure(batch);
    for (let i = 0; i < batch.size; i++) {
      const squares = batch.block(i).getFloat64(batch.at(i) + SQUARES_AT, true);
      let sum = distances[i];
      if (isOfBytes)
        sum += this.targetShortfall + batch.block(i).getFloat64(batch.at(i) + SHORTFALL_AT, true);
      if (metric === 'COSINE') sum /= Math.sqrt(targetSquares * squares);
      else if (metric === 'L2' && isOfBytes) sum = targetSquares + squares - 2 * sum;
      if (isDouble) distances[i] = metric === 'L2' ? sum : 1 - sum;
      else distances[i] = Math.fround(metric === 'L2' ? sum : 1 - Math.fround(sum));
    }
  }
}
