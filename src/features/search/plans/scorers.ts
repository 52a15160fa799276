// What each of Redis's scorers makes of a term in a document, and how EXPLAINSCORE says it.

import { formatFixed } from '../../../base/numbers/printf';
import type { Documents } from '../indexing/documents';
import type { ScorerName } from '../query/options';

/** A clause with none below it. Besides terms, scorers know `*` and the ranges of numbers and places. */
export interface Leaf {
  readonly kind: 'term' | 'all' | 'number' | 'none';
  readonly weight: number;
  /** How many documents it matches. */
  readonly documentCount: number;
}

/** What a scorer knows of the index. */
export interface Collection {
  readonly documents: Documents;
  readonly averageLength: number;
}

export type LeafScore = (frequency: number, length: number) => number;

export interface Formula {
  /** What EXPLAINSCORE calls the sum of a group. */
  readonly groupName: string;
  /** Undefined if it scores nothing. */
  leaf(leaf: Leaf, collection: Collection): LeafScore | undefined;
  describe(
    score: number,
    leaf: Leaf,
    collection: Collection,
    frequency: number,
    doc: number,
    term?: string,
  ): string;
}

/** Redis has these as floats. */
const K1 = Math.fround(1.2);
const K1_PLUS_ONE = Math.fround(K1 + 1);
const STANDARD_B = 0.75;
const LEGACY_B = 0.5;

export function twoPlaces(value: number): string {
  return formatFixed(value, 2);
}

export function classicIdf(documentCount: number, { size }: Documents): number {
  return Math.floor(Math.log2(1 + (size + 1) / documentCount));
}

function standardIdf({ kind, documentCount }: Leaf, { size }: Documents): number {
  if (kind !== 'term') return 1;
  return Math.log(Math.fround(1 + Math.fround((size - documentCount + 0.5) / (documentCount + 0.5))));
}

function idfOrOne({ kind, documentCount }: Leaf, documents: Documents): number {
  return kind === 'term' ? classicIdf(documentCount, documents) : 1;
}

const STANDARD_BM25: Formula = {
  groupName: 'children BM25',
  leaf(leaf, { documents, averageLength }) {
    if (leaf.kind !== 'term' && leaf.kind !== 'all') return undefined;
    const factor = leaf.weight * standardIdf(leaf, documents);
    // With no text at all, Redis divides 0 by 0.
    const average = averageLength || 1;
    return (frequency, length) =>
      (factor * frequency * K1_PLUS_ONE) /
      (frequency + K1 * (1 - STANDARD_B + (STANDARD_B * length) / average));
  },
  describe(score, leaf, { documents, averageLength }, frequency, doc, term = '*') {
    if (leaf.kind !== 'term' && leaf.kind !== 'all') return 'Irrelevant token -> score is 0';
    const [idf, f] = [twoPlaces(standardIdf(leaf, documents)), twoPlaces(frequency)];
    return (
      `${term}: (${twoPlaces(score)} = Weight ${twoPlaces(leaf.weight)} * IDF ${idf} * (F ${f} * (k1 1.2 + 1)) / ` +
      `(F ${f} + k1 1.2 * (1 - b 0.75 + b 0.75 * Doc Len ${documents.lengthOf(doc)} / Average Doc Len ${twoPlaces(averageLength)})))`
    );
  },
};

const LEGACY_BM25: Formula = {
  groupName: 'children BM25',
  leaf(leaf, { documents, averageLength }) {
    if (leaf.kind === 'none') return undefined;
    const factor = leaf.weight * idfOrOne(leaf, documents);
    return (frequency) => (factor * frequency) / (frequency + K1 * (1 - LEGACY_B + LEGACY_B * averageLength));
  },
  describe(score, leaf, { documents, averageLength }, frequency) {
    if (leaf.kind === 'none') return 'Frequency 0 -> value 0';
    const idf = leaf.kind === 'term' ? `IDF ${twoPlaces(idfOrOne(leaf, documents))} * ` : '';
    return (
      `(${twoPlaces(score)} = Weight ${twoPlaces(leaf.weight)} * ${idf}F ${frequency} / ` +
      `(F ${frequency} + k1 1.2 * (1 - b 0.5 + b 0.5 * Average Len ${twoPlaces(averageLength)})))`
    );
  },
};

const TFIDF: Formula = {
  groupName: 'total children TFIDF',
  leaf(leaf, { documents }) {
    const factor = leaf.weight * idfOrOne(leaf, documents);
    return leaf.kind === 'none' ? undefined : (frequency) => factor * frequency;
  },
  describe(score, leaf, { documents }, frequency) {
    const idf = twoPlaces(idfOrOne(leaf, documents));
    const rest = leaf.kind === 'term' ? `TF ${frequency} * IDF ${idf}` : `Frequency ${frequency}`;
    return `(TFIDF ${twoPlaces(score)} = Weight ${twoPlaces(leaf.weight)} * ${rest})`;
  },
};

const DISMAX: Formula = {
  groupName: 'children DISMAX',
  leaf: ({ kind, weight }) => (kind === 'none' ? undefined : (frequency) => weight * frequency),
  describe: (score, { weight }, _collection, frequency) =>
    `DISMAX ${twoPlaces(score)} = Weight ${twoPlaces(weight)} * Frequency ${frequency}`,
};

/** Undefined for the scorers that look at the document alone. */
export const FORMULAS: Readonly<Record<ScorerName, Formula | undefined>> = {
  BM25STD: STANDARD_BM25,
  'BM25STD.NORM': STANDARD_BM25,
  'BM25STD.TANH': STANDARD_BM25,
  BM25: LEGACY_BM25,
  TFIDF,
  'TFIDF.DOCNORM': TFIDF,
  DISMAX,
  DOCSCORE: undefined,
  HAMMING: undefined,
};
