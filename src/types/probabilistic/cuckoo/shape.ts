// All of a cuckoo filter but its buckets, and the same as the first chunk of CF.SCANDUMP.

import { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';
import { putInt64 } from '../../../store/rdb/writer';
import { MAX_BUCKET_SIZE, MAX_EXPANSION, MAX_ITERATIONS } from '../settings';
import { getField } from '../shared/chunks';

/** An item is looked for in every layer. */
export const MAX_LAYERS = 4096;
/** Beyond this, Redis's offsets in a layer wrap around. */
export const MAX_LAYER_BYTES: number = 2 ** 32;

export interface Wishes {
  readonly capacity: number;
  readonly bucketSize: number;
  readonly maxIterations: number;
  readonly expansion: number;
}

export interface Shape extends Omit<Wishes, 'capacity'> {
  /** In the first layer. Both this and `expansion` are powers of two, unless that is 0. */
  readonly buckets: number;
  readonly layers: number;
  readonly items: number;
  /** Since the last compaction. */
  readonly deletes: number;
}

/** Little-endian, with no padding. */
enum Field {
  Items = 0,
  Buckets = 8,
  Deletes = 16,
  Layers = 24,
  BucketSize = 32,
  MaxIterations = 34,
  Expansion = 36,
  End = 38,
}

export const HEADER_CHUNK_BYTES: number = Field.End;

/** 0 stays 0. */
function roundUpToPowerOfTwo(value: number): number {
  let power = Math.min(value, 1);
  while (power < value) power *= 2;
  return power;
}

export function planFilter({ capacity, bucketSize, maxIterations, expansion }: Wishes): Shape {
  const buckets = roundUpToPowerOfTwo(Math.floor(capacity / bucketSize));
  return {
    bucketSize,
    maxIterations,
    expansion: roundUpToPowerOfTwo(expansion),
    buckets,
    layers: 1,
    items: 0,
    deletes: 0,
  };
}

export function layerBytes({ buckets, bucketSize, expansion }: Shape, index: number): number {
  return buckets * bucketSize * expansion ** index;
}

export function totalBytes(shape: Shape): number {
  let bytes = 0;
  for (let index = 0; index < shape.layers; index++) bytes += layerBytes(shape, index);
  return bytes;
}

const isWithin = (value: number, max: number): boolean => value >= 1 && value <= max;

export function isSound(shape: Shape): boolean {
  const { buckets, bucketSize, maxIterations, expansion, layers, items, deletes } = shape;
  return (
    isWithin(bucketSize, MAX_BUCKET_SIZE) &&
    isWithin(maxIterations, MAX_ITERATIONS) &&
    isWithin(layers, MAX_LAYERS) &&
    expansion <= MAX_EXPANSION &&
    isWithin(layerBytes(shape, layers - 1), MAX_LAYER_BYTES) &&
    [buckets, expansion].every((it) => it === roundUpToPowerOfTwo(it)) &&
    [items, deletes].every(Number.isSafeInteger)
  );
}

export function encodeHeader(shape: Shape): Slice {
  const block = Block.allocate(Field.End);
  putInt64(block, Field.Items, shape.items);
  putInt64(block, Field.Buckets, shape.buckets);
  putInt64(block, Field.Deletes, shape.deletes);
  putInt64(block, Field.Layers, shape.layers);
  block.setUint16(Field.BucketSize, shape.bucketSize, true);
  block.setUint16(Field.MaxIterations, shape.maxIterations, true);
  block.setUint16(Field.Expansion, shape.expansion, true);
  return new Slice(block, 0, Field.End);
}

/** For HEADER_CHUNK_BYTES. The shape may be unsound. */
export function decodeHeader({ block, start }: Slice): Shape {
  return {
    items: getField(block, start + Field.Items),
    buckets: getField(block, start + Field.Buckets),
    deletes: getField(block, start + Field.Deletes),
    layers: getField(block, start + Field.Layers),
    bucketSize: block.getUint16(start + Field.BucketSize, true),
    maxIterations: block.getUint16(start + Field.MaxIterations, true),
    expansion: block.getUint16(start + Field.Expansion, true),
  };
}
