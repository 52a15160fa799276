// REDUCE multiplies a vector by the first rows of a Hadamard matrix, scaled to keep lengths. That matrix follows from
// its size, so it is not kept, and the Walsh-Hadamard transform applies it in n log n steps. Snapshots spell it out.

import { Block } from '../../base/bytes/block';
import { Slice } from '../../base/bytes/slice';
import { countBitsInWord } from '../../base/numbers/words';
import { NULL, offsetOf } from '../../memory/memory';
import type { VectorSet } from './vector-set';

export const WEIGHT_BYTES = 4;

export function project(set: VectorSet, values: Float32Array): Float32Array {
  const projected = new Float32Array(set.dimensions);
  if (set.matrix !== NULL) return projected.map((_, index) => weigh(values, rowOf(set, index)));
  const sums = transform(values);
  const scale = scaleFor(values.length);
  return projected.map((_, index) => sums[index] * scale);
}

/** Its weights, as a snapshot has them. */
export function rowOf({ matrix, inputDimensions, nodes }: VectorSet, index: number): Slice {
  if (matrix === NULL) return usualRow(inputDimensions, index);
  const bytes = inputDimensions * WEIGHT_BYTES;
  return new Slice(nodes.memory.block(matrix), offsetOf(matrix) + index * bytes, bytes);
}

export function usualRow(length: number, index: number): Slice {
  const block = Block.allocate(length * WEIGHT_BYTES);
  const scale = scaleFor(length);
  for (let i = 0; i < length; i++)
    block.setFloat32(i * WEIGHT_BYTES, countBitsInWord(index & i) % 2 === 0 ? scale : -scale, true);
  return new Slice(block, 0, block.size);
}

function scaleFor(length: number): number {
  return Math.fround(1 / Math.sqrt(length));
}

function weigh(values: Float32Array, { block, start }: Slice): number {
  return values.reduce((sum, value, i) => sum + value * block.getFloat32(start + i * WEIGHT_BYTES, true), 0);
}

function transform(values: Float32Array): Float64Array {
  const sums = new Float64Array(2 ** (32 - Math.clz32(values.length - 1)));
  sums.set(values);
  for (let half = 1; half < sums.length; half *= 2) {
    for (let i = 0; i < sums.length; i++) {
      if (i & half) continue;
      const first = sums[i];
      sums[i] = first + sums[i + half];
      sums[i + half] = first - sums[i + half];
    }
  }
  return sums;
}
