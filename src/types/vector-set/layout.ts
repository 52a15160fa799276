// A vector set's record, as Redis writes it.
//
//   dimensions, size, quantization and M, contents; if projected, input dimensions and the matrix
//   for each element: name, attributes if any element has them, raw vector, and a count of the numbers that follow
//     id, level and version
//     for each layer: how many links, room for links, their ids, and from version 1 which is the farthest
//     norm and range

import { type Int64, narrow } from '../../base/numbers/int64';

/** M is above the quantization. */
export const M_SHIFT = 8;
/** The node's version is above its level. */
export const VERSION_SHIFT = 24;

export enum Contents {
  Projection = 1,
  Attributes = 2,
}

export enum NodeVersion {
  /** Every Redis reads it, and works out the farthest links itself. */
  Plain,
  WithFarthest,
}

/** The id, the level and the floats. */
const NUMBERS_PER_NODE = 3;

export function countNumbers(layers: readonly ArrayLike<number>[], version: NodeVersion): number {
  const perLayer = version === NodeVersion.WithFarthest ? 3 : 2;
  return layers.reduce((count, links) => count + perLayer + links.length, NUMBERS_PER_NODE);
}

/** The bits of two floats in one number, the first in the lower half. */
export function packFloats(first: number, second: number): Int64 {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeFloatLE(second, bytes.writeFloatLE(first));
  return narrow(bytes.readBigUInt64LE());
}

export function unpackFloats(bits: Int64): [first: number, second: number] {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt(bits));
  return [bytes.readFloatLE(0), bytes.readFloatLE(4)];
}
