// BITOP with a compressed result, a container at a time.

import { Slice } from '../../../base/bytes/slice';
import type { Handle } from '../../../memory/memory';
import { type Bitmap, StringBitmap } from '../bitmap';
import { combine } from '../combine';
import { BitOperation } from '../operations';
import type { CompressedBitmap } from './bitmap';
import { Form } from './container';
import { CONTAINER_BITS, CONTAINER_BYTES, combineRuns, drawRuns, type Edges } from './edges';

/** Up to this many listed positions in all, a sweep over runs beats a pass over bits. */
const MAX_SWEPT_POSITIONS = 256;

type Source = StringBitmap | CompressedBitmap;

/** The first key from this one on under which the source may have bits, or Infinity. */
function nextKeyIn(source: Source, key: number): number {
  if (!(source instanceof StringBitmap)) return source.seek(key);
  return key * CONTAINER_BYTES < source.byteLength ? key : Infinity;
}

class Combination {
  /** For the result, for even operands and for odd ones. */
  private readonly buffers: Slice[];

  constructor(
    private readonly result: CompressedBitmap,
    private readonly operation: BitOperation,
    private readonly sources: readonly Source[],
  ) {
    const block = result.entry.storage.scratch(3 * CONTAINER_BYTES);
    this.buffers = [0, 1, 2].map((i) => new Slice(block, i * CONTAINER_BYTES, CONTAINER_BYTES));
  }

  fill(): void {
    const { result } = this;
    for (let key = this.nextKey(0); key * CONTAINER_BYTES < result.byteLength; key = this.nextKey(key + 1)) {
      const length = Math.min(CONTAINER_BYTES, result.byteLength - key * CONTAINER_BYTES);
      result.add(key, this.sweep(key, length) ?? this.passOverBits(key, length));
    }
  }

  private nextKey(from: number): number {
    if (this.operation === BitOperation.Not) return from;
    return this.sources.reduce((lowest, source) => Math.min(lowest, nextKeyIn(source, from)), Infinity);
  }

  /** Undefined unless all the sources have short lists here, or nothing. */
  private sweep(key: number, length: number): Handle | undefined {
    const operands: Edges[] = [];
    let positions = 0;
    for (const source of this.sources) {
      const isString = source instanceof StringBitmap;
      const container = isString ? undefined : source.containerAt(key);
      positions += container?.length ?? 0;
      if (isString ? nextKeyIn(source, key) === key : container?.form === Form.Bits) return undefined;
      if (positions > MAX_SWEPT_POSITIONS) return undefined;
      operands.push(container?.edges ?? []);
    }
    return this.result.container.createFromRuns(combineRuns(this.operation, operands, length * 8));
  }

  private passOverBits(key: number, length: number): Handle {
    const { sources, buffers } = this;
    const [bytes] = buffers;
    combine(this.operation, bytes.part(0, length), {
      length: sources.length,
      at: (index) => bitsOf(sources[index], key, length, buffers[1 + (index % 2)]),
    });
    bytes.block.bytes.fill(0, bytes.start + length, bytes.start + CONTAINER_BYTES);
    return this.result.container.createFromBits(bytes);
  }
}

/** At most `length` bytes. */
function bitsOf(source: Source, key: number, length: number, spare: Slice): Slice {
  if (source instanceof StringBitmap) {
    const from = Math.min(source.byteLength, key * CONTAINER_BYTES);
    return source.bytes.part(from, Math.min(length, source.byteLength - from));
  }
  const container = source.containerAt(key);
  if (!container) return Slice.empty();
  return (container.form === Form.Bits ? container.bits : drawRuns(container.edges, spare)).part(0, length);
}

/** `result` is empty. */
export function combineInto(
  result: CompressedBitmap,
  length: number,
  operation: BitOperation,
  sources: readonly Bitmap[],
): void {
  result.byteLength = length;
  new Combination(result, operation, sources as readonly Source[]).fill();
}

/** How many containers NOT would make out of nothing. */
export function countMissingContainers(source: Bitmap): number {
  if (source instanceof StringBitmap) return 0;
  const bitmap = source as CompressedBitmap;
  let missing = Math.ceil((source.byteLength * 8) / CONTAINER_BITS);
  for (let key = bitmap.seek(0); key < Infinity; key = bitmap.next()) missing--;
  return missing;
}
