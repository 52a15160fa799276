// How Redis numbers what a definition says, in its record of the indexes.

import { type Definition, type Field, FieldType } from './definition';

export const NEWEST_VERSION = 27;
/** From here on a vector field has no capacities, and a graph has its epsilon. */
export const VERSION_WITH_EPSILON = 25;
export const VERSION_WITH_RERANK = 27;

/** The idle time of an index that is not temporary. */
export const NEVER_IDLE = -1000;
export const NOT_SORTABLE = -1;
/** The `textId` of a field that is not indexed, as 16 bits. */
export const NO_TEXT_ID = 0xffff;

/** Each has the bit of its place. */
export const FIELD_TYPES: readonly FieldType[] = [
  FieldType.Text,
  FieldType.Numeric,
  FieldType.Geo,
  FieldType.Tag,
  FieldType.Vector,
  FieldType.Shape,
];

export enum Algorithm {
  Flat = 0,
  Hnsw = 1,
  /** A flat buffer in front of one of the graphs. */
  Tiered = 2,
  Vamana = 3,
}

export enum TagBit {
  CaseSensitive = 1,
  /** Always set, and without effect. */
  Usual = 6,
}

/** Those that only sum up the fields, or say what follows in the record. */
export enum IndexBit {
  StopWords = 0x8,
  Synonyms = 0x100,
  Temporary = 0x200,
  Phonetic = 0x400,
  RenamedField = 0x4000,
  Vector = 0x8000,
  SuffixTrie = 0x10000,
  Shape = 0x40000,
  NonEmpty = 0x80000,
}

type Switch<Owner> = { [Name in keyof Owner]: Owner[Name] extends boolean ? Name : never }[keyof Owner];

/** By bit, a property, and the value that it has when the bit is set. */
export type Bits<Owner> = readonly (readonly [bit: number, name: Switch<Owner>, whenSet: boolean])[];

export const INDEX_BITS: Bits<Definition> = [
  [0x1, 'keepsPositions', true],
  [0x2, 'keepsFields', true],
  [0x10, 'keepsFrequencies', true],
  [0x40, 'allowsHighlights', true],
  [0x80, 'isWide', true],
  [0x800, 'isAsync', true],
  [0x1000, 'skipsInitialScan', true],
];

export const FIELD_BITS: Bits<Field> = [
  [0x1, 'isSortable', true],
  [0x2, 'isStemmed', false],
  [0x4, 'isIndexed', false],
  [0x8, 'isPhonetic', true],
  [0x20, 'isUnnormalized', true],
  [0x40, 'hasSuffixTrie', true],
  [0x100, 'indexesEmpty', true],
  [0x200, 'indexesMissing', true],
];

export function packBits<Owner>(owner: Owner, bits: Bits<Owner>): number {
  return bits.reduce((packed, [bit, name, whenSet]) => (owner[name] === whenSet ? packed | bit : packed), 0);
}

export function unpackBits<Owner extends object>(owner: Owner, bits: Bits<Owner>, packed: number): void {
  for (const [bit, name, whenSet] of bits)
    Object.assign(owner, { [name]: ((packed & bit) !== 0) === whenSet });
}
