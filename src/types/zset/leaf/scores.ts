// All the scores of a leaf take as many bytes as its widest needs.

import type { Block } from '../../../base/bytes/block';

/** A score takes `1 << width` bytes. */
export enum Width {
  Int8,
  Int16,
  Int32,
  Double,
}

export function widthOf(score: number): Width {
  const whole = score | 0;
  if (whole !== score || Object.is(score, -0)) return Width.Double;
  if ((whole << 16) >> 16 !== whole) return Width.Int32;
  return (whole << 24) >> 24 === whole ? Width.Int8 : Width.Int16;
}

export function readScore(block: Block, at: number, width: Width): number {
  if (width === Width.Double) return block.getFloat64(at, true);
  if (width === Width.Int16) return block.getInt16(at, true);
  return width === Width.Int32 ? block.getInt32(at, true) : block.getInt8(at);
}

export function writeScore(block: Block, at: number, width: Width, score: number): void {
  if (width === Width.Double) block.setFloat64(at, score, true);
  else if (width === Width.Int16) block.setInt16(at, score, true);
  else if (width === Width.Int32) block.setInt32(at, score, true);
  else block.setInt8(at, score);
}
