import type { Block } from '../../base/bytes/block';
import { type Batch, LANES } from '../batch';
import { ELEMENTS, type FloatType, SHORT_FLOAT_VALUES } from '../elements';
import { padded, type Space } from '../space';

const NO_TABLE = new Float32Array(0);

/**
 * Its "distance" is the inner product, or the sum of the squared differences, in double precision. The elements start
 * `skip` into a stored vector.
 */
export class FloatKernel implements Space {
  readonly bytes: number;
  private readonly target: Float64Array;
  private readonly width: number;
  private readonly table: Float32Array;

  constructor(
    type: FloatType,
    dimensions: number,
    private readonly skip: number,
    private readonly sumsSquares: boolean,
  ) {
    this.width = ELEMENTS[type].bytes;
    this.bytes = skip + padded(dimensions * this.width);
    this.target = new Float64Array(dimensions);
    this.table = SHORT_FLOAT_VALUES[type]?.() ?? NO_TABLE;
  }

  aim(block: Block, at: number): void {
    const { target, width, table } = this;
    for (let i = 0; i < target.length; i++) target[i] = read(block, at + this.skip + i * width, width, table);
  }

  measure(batch: Batch): void {
    for (let first = 0; first < batch.size; first += LANES) this.measureLanes(batch, first);
  }

  private measureLanes(batch: Batch, first: number): void {
    const { target, skip, table } = this;
    const { length } = target;
    const width = this.width | 0;
    const sumsSquares = this.sumsSquares === true;
    const a = batch.block(first);
    const b = batch.block(first + 1);
    const c = batch.block(first + 2);
    const d = batch.block(first + 3);
    const atA = batch.at(first) + skip;
    const atB = batch.at(first + 1) + skip;
    const atC = batch.at(first + 2) + skip;
    const atD = batch.at(first + 3) + skip;
    let sumA = 0;
    let sumB = 0;
    let sumC = 0;
    let sumD = 0;
    for (let i = 0, offset = 0; i < length; i++, offset = (offset + width) | 0) {
      const value = target[i];
      const ofA = read(a, (atA + offset) | 0, width, table);
      const ofB = read(b, (atB + offset) | 0, width, table);
      const ofC = read(c, (atC + offset) | 0, width, table);
      const ofD = read(d, (atD + offset) | 0, width, table);
      if (sumsSquares) {
        sumA += (ofA - value) * (ofA - value);
        sumB += (ofB - value) * (ofB - value);
        sumC += (ofC - value) * (ofC - value);
        sumD += (ofD - value) * (ofD - value);
      } else {
        sumA += ofA * value;
        sumB += ofB * value;
        sumC += ofC * value;
        sumD += ofD * value;
      }
    }
    const { distances } = batch;
    distances[first] = sumA;
    distances[first + 1] = sumB;
    distances[first + 2] = sumC;
    distances[first + 3] = sumD;
  }
}

/** A branch that always goes one way costs less than a call through the element type, which V8 could not inline. */
function read(block: Block, at: number, width: number, table: Float32Array): number {
  if (width === 4) return block.getFloat32(at, true);
  return width === 2 ? table[block.getUint16(at, true)] : block.getFloat64(at, true);
}
