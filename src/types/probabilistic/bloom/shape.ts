// The sizes of a scalable Bloom filter (Almeida and others, 2007). When a layer has had its capacity of items, a larger
// one follows with half its rate of errors, so that the rates of all add up to less than twice the first's.

import { MAX_SHEET_BYTES } from '../shared/sheet';

/** As RedisBloom stores them. Its first versions had neither ExactSize nor WideHashes. */
export enum Option {
  /** Without it, a layer's bits are a power of two. */
  ExactSize = 1,
  WideHashes = 4,
  NonScaling = 8,
}

const KNOWN_OPTIONS = Option.ExactSize | Option.WideHashes | Option.NonScaling;
/** RedisBloom's roundings of ln 2 and its square. A Redis checks the sizes that it loads by them. */
// biome-ignore lint/suspicious/noApproximativeNumericConstant: the last digits must be RedisBloom's.
const LN_2 = 0.693147180559945;
const LN_2_SQUARED = 0.480453013918201;
const TIGHTENING = 0.5;
const WORD_BITS = 64;
/** A double can be halved this often, which bounds both the layers and the hashes that a rate of errors calls for. */
export const MAX_HALVINGS = 1075;

export interface LayerShape {
  readonly capacity: number;
  /** How many items it has taken. */
  readonly items: number;
  readonly errorRate: number;
  readonly bitsPerItem: number;
  readonly hashes: number;
  readonly bytes: number;
  /** If it is not 0, only the first 2^this bits are used. */
  readonly powerOfTwo: number;
}

export interface Shape {
  readonly options: number;
  readonly expansion: number;
  readonly layers: readonly LayerShape[];
}

function hashesFor(bitsPerItem: number): number {
  return Math.ceil(LN_2 * bitsPerItem);
}

function planLayer(wanted: number, errorRate: number, options: number): LayerShape {
  const bitsPerItem = -Math.log(errorRate) / LN_2_SQUARED;
  const needed = wanted * bitsPerItem;
  const isExact = (options & Option.ExactSize) !== 0;
  const powerOfTwo = isExact ? 0 : Math.max(0, Math.floor(Math.log2(needed)) + 1);
  const bits = isExact ? Math.max(1, Math.floor(needed)) : 2 ** powerOfTwo;
  const capacity = isExact ? wanted : wanted + Math.floor(Math.floor(bits - needed) / bitsPerItem);
  const bytes = (Math.ceil(bits / WORD_BITS) * WORD_BITS) / 8;
  return { capacity, items: 0, errorRate, bitsPerItem, hashes: hashesFor(bitsPerItem), bytes, powerOfTwo };
}

export interface Wishes {
  errorRate: number;
  capacity: number;
  expansion: number;
  isNonScaling: boolean;
}

export function planFilter({ errorRate, capacity, expansion, isNonScaling }: Wishes): Shape {
  const scales = !isNonScaling && expansion > 0;
  const options = Option.ExactSize | Option.WideHashes | (scales ? 0 : Option.NonScaling);
  return {
    options,
    expansion,
    layers: [planLayer(capacity, scales ? errorRate * TIGHTENING : errorRate, options)],
  };
}

export function planNextLayer(last: LayerShape, options: number, expansion: number): LayerShape {
  return planLayer(last.capacity * expansion, last.errorRate * TIGHTENING, options);
}

export function isSoundLayer(layer: LayerShape): boolean {
  const { capacity, items, errorRate, bitsPerItem, hashes, bytes, powerOfTwo } = layer;
  const hasSoundCounts = capacity >= 1 && Number.isSafeInteger(capacity) && Number.isSafeInteger(items);
  const hasSoundHashes = hashes >= 1 && hashes <= MAX_HALVINGS && hashes === hashesFor(bitsPerItem);
  const hasSoundSize = bytes >= 1 && bytes <= MAX_SHEET_BYTES && 2 ** powerOfTwo <= bytes * 8;
  return errorRate > 0 && errorRate < 1 && hasSoundCounts && hasSoundHashes && hasSoundSize;
}

/** `items` is the total that is stated beside the shape. */
export function isSound({ options, expansion, layers }: Shape, items: number): boolean {
  const hasSoundOptions = options === (options & KNOWN_OPTIONS) && expansion === expansion >>> 0;
  const hasSoundLayers = layers.length >= 1 && layers.length <= MAX_HALVINGS && layers.every(isSoundLayer);
  return hasSoundOptions && hasSoundLayers && items === totalOf(layers, 'items');
}

export function totalOf(layers: readonly LayerShape[], field: 'capacity' | 'items' | 'bytes'): number {
  return layers.reduce((sum, layer) => sum + layer[field], 0);
}
