// A sketch's counters are unsigned and little-endian. Redis 8.12 brought the sizes other than 4 bytes.

import type { Block } from '../../../base/bytes/block';
import { INT64_MAX, type Int64 } from '../../../base/numbers/int64';
import { readInt64 } from '../../../store/rdb/reader';
import { putInt64 } from '../../../store/rdb/writer';

export const CELL_SIZES: readonly number[] = [1, 2, 4, 8];
export const USUAL_CELL_BYTES = 4;
const UINT32_MAX = 0xffffffff;

/** The widest stops at what a reply can hold. */
export function maxCountFor(cellBytes: number): Int64 {
  if (cellBytes === 4) return UINT32_MAX;
  return cellBytes === 8 ? INT64_MAX : (1 << (8 * cellBytes)) - 1;
}

export function readCell(block: Block, at: number, cellBytes: number): Int64 {
  if (cellBytes === 4) return block.getUint32(at, true);
  if (cellBytes === 8) return readInt64(block, at);
  return cellBytes === 2 ? block.getUint16(at, true) : block.getUint8(at);
}

export function writeCell(block: Block, at: number, cellBytes: number, count: Int64): void {
  if (cellBytes === 4) block.setUint32(at, count as number, true);
  else if (cellBytes === 8) putInt64(block, at, count);
  else if (cellBytes === 2) block.setUint16(at, count as number, true);
  else block.setUint8(at, count as number);
}
