// What follows the leaf, or the head of the tree, in the entry of a set whose members have deadlines.

import type { Handle } from '../../../memory/memory';
import type { Entry } from '../../../store/entries/entry';
import { DEADLINES } from '../flags';

export const TRAILER_BYTES = 8;

/** From the end of the value. */
export enum Trailer {
  /** The handle of the `Members` that has the deadlines. */
  Members = -8,
  /** How many due members commands have had to pass over; see `TimedCollection.takeArrears`. */
  Arrears = -4,
}

export function trailerBytesOf({ flags }: Entry): number {
  return flags & DEADLINES ? TRAILER_BYTES : 0;
}

/** Of the leaf, or of the head of the tree. */
export function bodyBytesOf(entry: Entry): number {
  return entry.valueLength - trailerBytesOf(entry);
}

export function readTrailer({ block, valueEnd }: Entry, at: Trailer): number {
  return block.getInt32(valueEnd + at, true);
}

export function writeTrailer({ block, valueEnd }: Entry, at: Trailer, value: number): void {
  block.setInt32(valueEnd + at, value, true);
}

export function formatTrailer(entry: Entry, members: Handle): void {
  writeTrailer(entry, Trailer.Members, members);
  writeTrailer(entry, Trailer.Arrears, 0);
}
