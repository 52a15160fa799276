// When Redis would hold a list as one listpack. Only OBJECT ENCODING depends on it.

import type { Storage } from '../../store/entries/storage';
import { limitsOf } from './settings';

/** Redis's listpack has this much more header than a run, and about one more byte for each element. */
const LISTPACK_EXTRA_BYTES = 6;
/** What `list-max-listpack-size` allows at -1, doubling at each step to -5; and when it is a count. */
const SMALLEST_PACKED_BYTES = 4096;
const MAX_DOUBLINGS = 4;
const COUNTED_PACKED_BYTES = 8192;
/** Under any setting. */
export const MAX_LISTPACK_BYTES: number = SMALLEST_PACKED_BYTES << MAX_DOUBLINGS;

/** Whether so many elements in a run of so many bytes are within the limit, or with `halvings` 1 within half of it. */
export function fitsListpack(storage: Storage, size: number, runBytes: number, halvings: 0 | 1): boolean {
  const limit = limitsOf(storage)['list-max-listpack-size'];
  const bytes = runBytes + size + LISTPACK_EXTRA_BYTES;
  if (limit >= 0) return size <= Math.max(1, limit) >>> halvings && bytes <= COUNTED_PACKED_BYTES;
  return bytes <= (SMALLEST_PACKED_BYTES << Math.min(MAX_DOUBLINGS, -1 - limit)) >>> halvings;
}
