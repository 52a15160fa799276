// Words and bounds that settings, commands and snapshots share. A snapshot gives a word as its place here, from 1.

export const AGGREGATORS = [
  'min',
  'max',
  'sum',
  'avg',
  'count',
  'first',
  'last',
  'range',
  'std.p',
  'std.s',
  'var.p',
  'var.s',
  'twa',
  'countnan',
  'countall',
] as const;
export type Aggregator = (typeof AGGREGATORS)[number];

export const DUPLICATE_POLICIES = ['block', 'last', 'first', 'min', 'max', 'sum'] as const;
export type DuplicatePolicy = (typeof DUPLICATE_POLICIES)[number];

export const ENCODINGS = ['uncompressed', 'compressed'] as const;
export type Encoding = (typeof ENCODINGS)[number];

export const MIN_CHUNK_SIZE = 48;
export const MAX_CHUNK_SIZE: number = 1024 * 1024;
export const CHUNK_SIZE_UNIT = 8;
export const BAD_CHUNK_SIZE = `TSDB: CHUNK_SIZE value must be a multiple of ${CHUNK_SIZE_UNIT} in the range [${MIN_CHUNK_SIZE} .. ${MAX_CHUNK_SIZE}]`;

/** Of one series. */
export const MAX_RULES = 1024;

/** The word that the text spells, in any letter case. */
export function wordAmong<Word extends string>(words: readonly Word[], text: string): Word | undefined {
  const lowered = text.toLowerCase();
  return words.find((word) => word === lowered);
}
