// The portable format of 64-bit Roaring bitmaps, as github.com/RoaringBitmap/RoaringFormatSpec gives it.
// It is a count of buckets, and for each the upper half of its offsets, a header, and its containers.

import { Block } from '../../../base/bytes/block';
import { Slice } from '../../../base/bytes/slice';

export const PLAIN_COOKIE = 12_346;
/** With it, a bit for each container says whether that has runs. */
export const RUNS_COOKIE = 12_347;
export const BUCKET_CONTAINERS = 65_536;
/** A container with more set bits, and no runs, is stored as its bits. */
export const MAX_POSITIONS = 4096;

const MIN_CONTAINERS_FOR_OFFSETS = 4;

export function listsOffsets(hasRuns: boolean, containers: number): boolean {
  return !hasRuns || containers >= MIN_CONTAINERS_FOR_OFFSETS;
}

export function newBytes(length: number): Slice {
  return new Slice(new Block(Buffer.allocUnsafe(length).fill(0)), 0, length);
}

/** The format has the lowest bit of a byte first, and a string the highest. */
export function mirrorBytes({ block, start, length }: Slice): Slice {
  const mirrored = newBytes(length);
  for (let at = 0; at < length; at += 4) {
    let word = block.getInt32(start + at, true);
    word = ((word >>> 1) & 0x55555555) | ((word & 0x55555555) << 1);
    word = ((word >>> 2) & 0x33333333) | ((word & 0x33333333) << 2);
    mirrored.block.setInt32(at, ((word >>> 4) & 0x0f0f0f0f) | ((word & 0x0f0f0f0f) << 4), true);
  }
  return mirrored;
}
