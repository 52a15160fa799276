import type { Documents } from '../indexing/documents';
import type { SearchIndex } from '../indexing/search-index';
import type { QueryOptions } from '../query/options';
import type { FieldMask } from '../schema/definition';
import { newDoubles } from '../storage/arrays';
import type { Docs } from '../storage/doc-lists';
import type { Hits } from './hits';
import { gapBetween } from './proximity';
import { type Collection, FORMULAS, type Formula, type Leaf, twoPlaces } from './scorers';

export type { Leaf };

/** Why a document matches: the clauses that it does. */
export type Evidence = { readonly terms?: ReadonlyMap<number, FieldMask> } & (
  | { readonly leaf: Leaf; readonly frequency: number; readonly term?: string }
  | { readonly children: readonly Evidence[]; readonly weight: number; readonly isUnion: boolean }
);

/** Of a clause that a document matches by what it lacks, or by its vector. */
export const NO_EVIDENCE: Evidence = { leaf: { kind: 'none', weight: 1, documentCount: 0 }, frequency: 0 };

/** A line of EXPLAINSCORE, alone or with those that it sums up. */
export type Explanation = string | readonly [string, readonly Explanation[]];

/** The scores of one query. Plans add up what the clauses are worth, and `finish` brings in the document itself. */
export class Scoring implements Collection {
  readonly documents: Documents;
  readonly averageLength: number;
  /** Whether a union is worth its best part, and not the sum of them. */
  readonly takesBest: boolean;
  private readonly formula: Formula | undefined;
  /** What BM25STD.NORM has divided the scores by. */
  private bestScore = 0;

  constructor(
    private readonly index: SearchIndex,
    private readonly options: QueryOptions,
  ) {
    this.documents = index.contents.documents;
    this.averageLength = this.documents.totalLength / (this.documents.size || 1);
    this.formula = FORMULAS[options.scorer];
    this.takesBest = options.scorer === 'DISMAX';
  }

  /** Without frequencies, each is 1. */
  ofLeaf(leaf: Leaf, docs: Docs, frequencies: Int32Array | undefined): Float64Array | undefined {
    const score = this.formula?.leaf(leaf, this);
    if (!score) return undefined;
    const scores = newDoubles(docs.length);
    const lengths = this.documents.lengthsOf(docs);
    for (let i = 0; i < docs.length; i++) scores[i] = score(frequencies ? frequencies[i] : 1, lengths[i]);
    return scores;
  }

  /** `evidenceOf` is undefined for a query of one clause, whose words cannot lie apart. */
  finish(
    { docs, scores: sums }: Hits,
    evidenceOf: ((doc: number) => Evidence) | undefined,
  ): Float64Array | undefined {
    if (!sums && this.formula) return undefined;
    const scores = sums ?? newDoubles(docs.length);
    const { documents } = this;
    const { scorer } = this.options;
    if (scorer === 'BM25STD' || scorer === 'BM25STD.NORM') {
      if (documents.hasScores) for (let i = 0; i < docs.length; i++) scores[i] *= documents.scoreOf(docs[i]);
    } else {
      for (let i = 0; i < docs.length; i++) scores[i] = this.total(scores[i], docs[i], evidenceOf);
    }
    if (scorer === 'BM25STD.NORM') this.bestScore = normalize(scores.subarray(0, docs.length));
    return scores;
  }

  explain(doc: number, evidence: Evidence): Explanation {
    const { scorer, tanhFactor, payload } = this.options;
    const own = twoPlaces(this.documents.scoreOf(doc));
    if (scorer === 'DOCSCORE') return `Document's score is ${own}`;
    if (scorer === 'HAMMING') {
      const bits = this.differingBits(doc);
      if (bits === Infinity) return 'Payloads provided to scorer vary in length';
      return `String length is ${payload.length}. Bit count is ${bits}. Result is (1 / count + 1) = ${twoPlaces(1 / (bits + 1))}`;
    }
    const [sum, parts] = this.explainSum(doc, evidence);
    if (scorer === 'DISMAX') return parts;
    const slop = `slop ${this.slopOf(doc, evidence)}`;
    if (scorer.startsWith('TFIDF'))
      return [
        `Final TFIDF : words TFIDF ${twoPlaces(sum)} * document score ${own} / norm ${this.normOf(doc)} / ${slop}`,
        [parts],
      ];
    const score = sum * this.documents.scoreOf(doc);
    if (scorer === 'BM25STD.NORM') {
      const [share, plain, best] = [score / (this.bestScore || 1), score, this.bestScore].map(twoPlaces);
      return [`Final BM25STD.NORM: ${share} = Original Score: ${plain} / Max Score: ${best}`, [parts]];
    }
    const line = `Final BM25 : words BM25 ${twoPlaces(sum)} * document score ${own}`;
    if (scorer !== 'BM25STD.TANH') return [scorer === 'BM25' ? `${line} / ${slop}` : line, [parts]];
    return [
      `Final Normalized BM25 : tanh(stretch factor 1/${tanhFactor} * Final BM25 ${twoPlaces(score)})`,
      [[line, [parts]]],
    ];
  }

  private total(sum: number, doc: number, evidenceOf: ((doc: number) => Evidence) | undefined): number {
    const own = this.documents.scoreOf(doc);
    const { scorer, tanhFactor } = this.options;
    if (scorer === 'DISMAX') return sum;
    if (scorer === 'DOCSCORE') return own;
    if (scorer === 'HAMMING') return 1 / (this.differingBits(doc) + 1);
    if (scorer === 'BM25STD.TANH') return Math.tanh((1 / tanhFactor) * own * sum);
    const norm = scorer === 'BM25' ? 1 : this.normOf(doc);
    return norm === 0 ? 0 : (own * sum) / norm / (evidenceOf ? this.slopOf(doc, evidenceOf(doc)) : 1);
  }

  private normOf(doc: number): number {
    return this.options.scorer === 'TFIDF'
      ? this.documents.maxFrequencyOf(doc)
      : this.documents.lengthOf(doc);
  }

  /** How far apart the parts of the query lie in the document. */
  private slopOf(doc: number, evidence: Evidence): number {
    if (!('children' in evidence) || evidence.children.length < 2) return 1;
    const { contents, definition } = this.index;
    const lists = evidence.children
      .map(({ terms }) =>
        terms && definition.keepsPositions ? contents.text.terms.positionsOf(doc, terms) : [],
      )
      .filter(({ length }) => length > 0);
    let squares = 0;
    for (let i = 1; i < lists.length; i++) squares += gapBetween(lists[i - 1], lists[i]) ** 2;
    return squares > 0 ? Math.floor(Math.sqrt(squares)) : evidence.children.length - 1;
  }

  /** Between the payloads of the query and of the document. Infinity unless they are equally long. */
  private differingBits(doc: number): number {
    const { payload } = this.options;
    const { payloadField } = this.index.definition;
    const own = payloadField === undefined ? undefined : this.index.sourceOf(doc).at(payloadField);
    if (typeof own !== 'string' || own === '' || own.length !== payload.length) return Infinity;
    let count = 0;
    for (let i = 0; i < own.length; i++)
      for (let bits = own.charCodeAt(i) ^ payload.charCodeAt(i); bits !== 0; bits &= bits - 1) count++;
    return count;
  }

  private explainSum(doc: number, evidence: Evidence): [sum: number, Explanation] {
    const formula = this.formula as Formula;
    if ('leaf' in evidence) {
      const { leaf, frequency, term } = evidence;
      const score = formula.leaf(leaf, this)?.(frequency, this.documents.lengthOf(doc)) ?? 0;
      return [score, formula.describe(score, leaf, this, frequency, doc, term)];
    }
    const parts = evidence.children.map((child) => this.explainSum(doc, child));
    const isBest = evidence.isUnion && this.takesBest;
    const sum = parts.reduce((total, [score]) => (isBest ? Math.max(total, score) : total + score), 0);
    const score = evidence.weight * sum;
    const product = `Weight ${twoPlaces(evidence.weight)} * ${formula.groupName} ${twoPlaces(sum)}`;
    return [
      score,
      [this.takesBest ? `${twoPlaces(score)} = ${product}` : `(${product})`, parts.map(([, it]) => it)],
    ];
  }
}

/** Divides the scores by the highest, and returns that. */
function normalize(scores: Float64Array): number {
  const max = scores.reduce((a, b) => Math.max(a, b), 0);
  if (max > 0) for (let i = 0; i < scores.length; i++) scores[i] /= max;
  return max;
}
