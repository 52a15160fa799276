// SCANDUMP and LOADCHUNK see a filter as a header, and then its sheets end to end. An iterator is one more than the
// count of those bytes that have been given so far, so the header's is 1. No chunk spans two sheets.

import type { Block } from '../../../base/bytes/block';
import type { Slice } from '../../../base/bytes/slice';
import type { Sheet } from './sheet';
import type { Sketch } from './sketch';

export const HEADER_ITERATOR = 1;
const MAX_CHUNK_BYTES = 16 * 1024 * 1024;

export interface Place {
  readonly sheet: Sheet;
  readonly offset: number;
}

/** Where the bytes are that come after an iterator, unless it is out of range. */
export function placeAfter(filter: Sketch, iterator: number): Place | undefined {
  let offset = iterator - HEADER_ITERATOR;
  if (offset < 0) return undefined;
  for (const sheet of filter.sheets) {
    if (offset < sheet.length) return { sheet, offset };
    offset -= sheet.length;
  }
  return undefined;
}

export function chunkAfter(filter: Sketch, iterator: number): Slice | undefined {
  const place = placeAfter(filter, iterator);
  return place?.sheet.read(place.offset, Math.min(MAX_CHUNK_BYTES, place.sheet.length - place.offset));
}

/** A header's 64-bit field. Beyond 2^53 it is rounded, and so no safe integer. */
export function getField(block: Block, at: number): number {
  return Number(block.getBigUint64(at, true));
}
