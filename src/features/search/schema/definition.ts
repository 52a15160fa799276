// What FT.CREATE and its kin say of an index. Text is in byte strings.

import { ELEMENTS, type ElementType } from '../../../vectors/elements';
import { DEFAULT_LANGUAGE } from '../text/languages';

export const MAX_FIELDS = 1024;
export const MAX_TEXT_FIELDS = 128;
/** An index with more must have been created with them, or with MAXTEXTFIELDS. */
export const NARROW_TEXT_FIELDS = 32;
export const NOT_TEXT = -1;

export enum FieldType {
  Text = 'TEXT',
  Numeric = 'NUMERIC',
  Geo = 'GEO',
  Tag = 'TAG',
  Vector = 'VECTOR',
  Shape = 'GEOSHAPE',
}

/** In the order of their numbers in a snapshot. */
export const ELEMENT_TYPES: readonly ElementType[] = [
  'FLOAT32',
  'FLOAT64',
  'BFLOAT16',
  'FLOAT16',
  'INT8',
  'UINT8',
];
export const METRICS = ['L2', 'IP', 'COSINE'] as const;
/** Redis's default for EF_RUNTIME. Here it stands for a wider search, as it misses too much. */
export const USUAL_SEARCH_EFFORT = 10;

export class VectorSettings {
  elementType: ElementType = 'FLOAT32';
  dimensions = 0;
  metric: (typeof METRICS)[number] = 'L2';
  /** Whether a document may have several. */
  isMultiple = false;
  links = 16;
  buildEffort = 200;
  searchEffort: number = USUAL_SEARCH_EFFORT;
  epsilon = 0.01;
  /** These two are only kept, for Redis. */
  initialCapacity = 1024;
  blockSize = 1024;

  constructor(readonly algorithm: 'FLAT' | 'HNSW') {}

  get bytes(): number {
    return this.dimensions * ELEMENTS[this.elementType].bytes;
  }
}

export class Field {
  isSortable = false;
  /** UNF: it sorts by its bytes, not by its lower case. */
  isUnnormalized = false;
  isIndexed = true;
  isStemmed = true;
  isPhonetic = false;
  isCaseSensitive = false;
  isSpherical = true;
  hasSuffixTrie = false;
  indexesEmpty = false;
  indexesMissing = false;
  weight = 1;
  /** Between tags. Empty for none. */
  separator = '';
  /** Its place among the TEXT fields that are indexed. */
  textId: number = NOT_TEXT;
  vector: VectorSettings | undefined = undefined;

  constructor(
    /** What queries call it. */
    readonly name: string,
    /** A hash's field, or a JSONPath. */
    readonly path: string,
    readonly type: FieldType,
  ) {}
}

export class Definition {
  isJson = false;
  prefixes: readonly string[] = [''];
  filter: string | undefined = undefined;
  language: string = DEFAULT_LANGUAGE;
  languageField: string | undefined = undefined;
  score = 1;
  scoreField: string | undefined = undefined;
  payloadField: string | undefined = undefined;
  keepsPositions = true;
  allowsHighlights = true;
  keepsFields = true;
  keepsFrequencies = true;
  isWide = false;
  isAsync = false;
  indexesAll = false;
  skipsInitialScan = false;
  /** TEMPORARY: how long it lasts unused. */
  idleMs: number | undefined = undefined;
  /** Undefined for the usual ones. */
  stopWords: readonly string[] | undefined = undefined;
  readonly fields: Field[] = [];
  /** By word, its groups. */
  readonly synonyms = new Map<string, Set<string>>();
  readonly aliases = new Set<string>();

  constructor(readonly name: string) {}

  get textFields(): Field[] {
    return this.fields.filter(({ textId }) => textId !== NOT_TEXT);
  }

  /** Whether a field says something about its document, and is no part of it. */
  isHidden(name: string): boolean {
    return name === this.languageField || name === this.scoreField || name === this.payloadField;
  }
}

/** A set of TEXT fields, with a bit for each `textId`. */
export type FieldMask = bigint;

export const ALL_FIELDS: FieldMask = -1n;
export const NO_FIELDS: FieldMask = 0n;

export function maskOf(field: Field | undefined): FieldMask {
  return field && field.textId !== NOT_TEXT ? 1n << BigInt(field.textId) : NO_FIELDS;
}

export function isInMask(textId: number, mask: FieldMask): boolean {
  return mask === ALL_FIELDS || ((mask >> BigInt(textId)) & 1n) === 1n;
}
