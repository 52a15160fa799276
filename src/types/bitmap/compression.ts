// What is known of compressed bitmaps before their code is loaded.

import type { Slice } from '../../base/bytes/slice';
import type { Lazy } from '../../engine/modules/lazy';
import type { Database } from '../../store/database';
import type { Entry } from '../../store/entries/entry';
import type { Bitmap } from './bitmap';
import type { BitOperation } from './operations';

export const COMPRESSED_CODE = 8;
/** Redis's number for one in a snapshot. */
export const COMPRESSED_OBJECT_TYPE = 33;
/** So that every offset is exact as a double. */
export const MAX_COMPRESSED_BYTES: number = 2 ** 49;

export interface Compression {
  /** It is lengthened by giving it a new length. */
  open(entry: Entry): Bitmap & { byteLength: number };
  /** Turns a string that was opened for writing into a compressed bitmap, or makes an empty one. Reports that. */
  convert(db: Database, key: Slice, string: Entry | undefined): Entry;
  /** Stores BITOP's result, of this length, and reports that. */
  store(db: Database, key: Slice, length: number, operation: BitOperation, sources: readonly Bitmap[]): void;
}

/** The module's state. */
export type Compressed = Lazy<Compression>;
