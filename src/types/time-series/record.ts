import type { ModuleType } from '../../store/rdb/module-records';

export const LISTING = { name: 'timeseries', version: 80602 };

/** The version of the record that each thing came with. */
export enum Since {
  Encodings = 1,
  /** Before, a record listed its samples, and a chunk's size was in samples. */
  Chunks = 2,
  DuplicatePolicy = 3,
  Overflow = 4,
  Alignment = 6,
  LastWhenEmpty = 7,
  Ignore = 8,
  NaNs = 9,
}

export const MODULE_TYPE: ModuleType = { name: 'TSDB-TYPE', version: Since.NaNs };
