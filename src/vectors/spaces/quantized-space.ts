// The spaces of vector sets. A vector is scaled to length 1 and then quantized, in single precision as Redis does it,
// and a distance is 1 less the cosine.

import { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import type { Batch } from '../batch';
import { BitKernel } from '../kernels/bits';
import { BYTE_BIAS, ByteKernel } from '../kernels/bytes';
import { FloatKernel } from '../kernels/floats';
import { padded, type Space } from '../space';

const { fround } = Math;

/** Numbered as in snapshots. */
export enum Quantization {
  None,
  Q8,
  Binary,
}

/** A vector as VEMB RAW and snapshots show it. */
export interface RawVector {
  readonly elements: Slice;
  /** Its length before it was scaled. */
  readonly norm: number;
  /** For Q8, the magnitude that 127 stands for. */
  readonly range: number;
}

const NORM_AT = 0;
const RANGE_AT = 4;
const ELEMENTS_AT = 8;
const MAX_STEP = 127;

export function elementBytes(quantization: Quantization, dimensions: number): number {
  if (quantization === Quantization.Binary) return padded(Math.ceil(dimensions / 8));
  return quantization === Quantization.Q8 ? dimensions : 4 * dimensions;
}

/** The same as `bytes` of such a space. */
export function storedBytes(quantization: Quantization, dimensions: number): number {
  return ELEMENTS_AT + padded(elementBytes(quantization, dimensions));
}

export class QuantizedSpace implements Space {
  readonly bytes: number;
  private readonly kernel: Space;
  /** What `encode`, `fromRaw` and `toRaw` return is in here, and good until the next of them. */
  private readonly scratch: Block;
  private targetStep = 0;

  constructor(
    readonly quantization: Quantization,
    readonly dimensions: number,
  ) {
    if (quantization === Quantization.Q8) this.kernel = new ByteKernel(dimensions, ELEMENTS_AT);
    else if (quantization === Quantization.Binary) this.kernel = new BitKernel(dimensions, ELEMENTS_AT);
    else this.kernel = new FloatKernel('FLOAT32', dimensions, ELEMENTS_AT, false);
    this.bytes = this.kernel.bytes;
    this.scratch = new Block(Buffer.alloc(this.bytes, BYTE_BIAS));
  }

  /** Gives the stored form. It scales the values in place. */
  encode(values: Float32Array): Block {
    const { scratch, quantization } = this;
    scratch.bytes.fill(0, 0, ELEMENTS_AT + elementBytes(quantization, this.dimensions));
    scratch.setFloat32(NORM_AT, normalize(values), true);
    if (quantization === Quantization.Q8) this.encodeSteps(values);
    else if (quantization === Quantization.Binary) {
      for (let i = 0; i < values.length; i++)
        if (values[i] > 0) scratch.bytes[ELEMENTS_AT + (i >> 3)] |= 1 << (i & 7);
    } else {
      for (let i = 0; i < values.length; i++) scratch.setFloat32(ELEMENTS_AT + 4 * i, values[i], true);
    }
    return scratch;
  }

  /** As near as it gets to what was encoded. Bits stand for 1 and -1. */
  decode(block: Block, at: number): Float32Array {
    const { quantization } = this;
    const norm = block.getFloat32(at + NORM_AT, true);
    const range = block.getFloat32(at + RANGE_AT, true);
    const start = at + ELEMENTS_AT;
    return new Float32Array(this.dimensions).map((_, i) => {
      if (quantization === Quantization.None) return block.getFloat32(start + 4 * i, true) * norm;
      if (quantization === Quantization.Binary)
        return block.getUint8(start + (i >> 3)) & (1 << (i & 7)) ? 1 : -1;
      return fround(fround((block.getUint8(start + i) - BYTE_BIAS) * range) / MAX_STEP) * norm;
    });
  }

  fromRaw({ elements, norm, range }: RawVector): Block {
    const { scratch } = this;
    scratch.setFloat32(NORM_AT, norm, true);
    scratch.setFloat32(RANGE_AT, range, true);
    this.copyElements(elements);
    return scratch;
  }

  toRaw(block: Block, at: number): RawVector {
    const length = elementBytes(this.quantization, this.dimensions);
    this.copyElements(new Slice(block, at + ELEMENTS_AT, length));
    return {
      elements: new Slice(this.scratch, ELEMENTS_AT, length),
      norm: block.getFloat32(at + NORM_AT, true),
      range: block.getFloat32(at + RANGE_AT, true),
    };
  }

  aim(block: Block, at: number): void {
    this.kernel.aim(block, at);
    this.targetStep = stepOf(block, at);
  }

  measure(batch: Batch): void {
    const { distances, size } = batch;
    this.kernel.measure(batch);
    if (this.quantization === Quantization.Q8) {
      for (let i = 0; i < size; i++) {
        const cosine = fround(
          fround(distances[i]) * fround(this.targetStep * stepOf(batch.block(i), batch.at(i))),
        );
        distances[i] = Math.min(2, Math.max(0, fround(1 - cosine)));
      }
    } else if (this.quantization === Quantization.Binary) {
      for (let i = 0; i < size; i++) distances[i] = fround((2 * distances[i]) / this.dimensions);
    } else {
      for (let i = 0; i < size; i++) distances[i] = fround(1 - fround(distances[i]));
    }
  }

  private encodeSteps(values: Float32Array): void {
    const { scratch } = this;
    let range = 0;
    for (let i = 0; i < values.length; i++) if (Math.abs(values[i]) > range) range = Math.abs(values[i]);
    const scale = fround(MAX_STEP / range);
    for (let i = 0; i < values.length; i++) {
      const steps = fround(values[i] * scale);
      // Halves go away from zero, and what is not a number becomes 0.
      scratch.setUint8(ELEMENTS_AT + i, ((steps + Math.sign(steps) / 2) | 0) + BYTE_BIAS);
    }
    scratch.setFloat32(RANGE_AT, range, true);
  }

  /** Between the stored form and the raw one, in either direction. */
  private copyElements(elements: Slice): void {
    const { bytes } = this.scratch;
    elements.copyTo(this.scratch, ELEMENTS_AT);
    if (this.quantization === Quantization.Q8)
      for (let i = 0; i < elements.length; i++) bytes[ELEMENTS_AT + i] ^= BYTE_BIAS;
  }
}

function stepOf(block: Block, at: number): number {
  return fround(block.getFloat32(at + RANGE_AT, true) / MAX_STEP);
}

/** Returns the length that it had, or 1 for none. Redis's rounding comes of summing the squares four at a time. */
function normalize(values: Float32Array): number {
  const square = (i: number): number => fround(values[i] * values[i]);
  let sum = 0;
  let i = 0;
  for (; i + 4 <= values.length; i += 4)
    sum = fround(sum + fround(fround(fround(square(i) + square(i + 1)) + square(i + 2)) + square(i + 3)));
  for (; i < values.length; i++) sum = fround(sum + square(i));
  const norm = sum === 0 ? 1 : fround(Math.sqrt(sum));
  for (i = 0; i < values.length; i++) values[i] /= norm;
  return norm;
}
