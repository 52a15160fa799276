import { ReplyError, wrongArity } from '../../../base/errors';
import type { Args } from '../../../resp/args';
import { MAX_DIMENSIONS, type VectorSet } from '../vector-set';

export const INVALID_VECTOR: ReplyError = new ReplyError('ERR invalid vector specification');
const INVALID_EF = new ReplyError('ERR invalid EF');
const MAX_EF = 1_000_000;
const FLOAT_BYTES = 4;

/** Reads `FP32 blob` or `VALUES num value...`. `next` is the index after it. */
export function readVector(args: Args, at: number): { values: Float32Array; next: number } {
  if (at + 2 > args.count) throw INVALID_VECTOR;
  if (args.is(at, 'FP32')) {
    const { block, start, length } = args.bytes(at + 1);
    if (length === 0 || length % FLOAT_BYTES !== 0 || length > MAX_DIMENSIONS * FLOAT_BYTES)
      throw INVALID_VECTOR;
    const values = new Float32Array(length / FLOAT_BYTES);
    for (let i = 0; i < values.length; i++) values[i] = block.getFloat32(start + i * FLOAT_BYTES, true);
    return { values, next: at + 2 };
  }
  if (!args.is(at, 'VALUES')) throw INVALID_VECTOR;
  const count = args.integerBetween(at + 1, 1, Math.min(MAX_DIMENSIONS, args.count - at - 2), INVALID_VECTOR);
  const values = new Float32Array(count);
  for (let i = 0; i < count; i++) values[i] = args.double(at + 2 + i, INVALID_VECTOR);
  return { values, next: at + 2 + count };
}

/** Whether the word is this option, and its value follows. */
export function hasOption(args: Args, at: number, word: string): boolean {
  return at + 1 < args.count && args.is(at, word);
}

export function readEf(args: Args, at: number): number {
  return args.integerBetween(at, 1, MAX_EF, INVALID_EF);
}

/** A module's own check names the command as it was typed. */
export function wrongCount(args: Args): ReplyError {
  return wrongArity(args.text(0));
}

export function dimensionMismatch({ length }: Float32Array, { dimensions }: VectorSet): ReplyError {
  return new ReplyError(`ERR Vector dimension mismatch - got ${length} but set has ${dimensions}`);
}

export function checkProjectable({ length }: Float32Array, { inputDimensions }: VectorSet): void {
  if (length === inputDimensions) return;
  throw new ReplyError(
    `ERR Input dimension mismatch for projection - got ${length} but projection expects ${inputDimensions}`,
  );
}
