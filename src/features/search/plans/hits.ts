import { newDoubles, newInts } from '../storage/arrays';
import { type Docs, gallop, NO_DOCS } from '../storage/doc-lists';

/** Documents that match, and what each has scored. Whoever is handed them may change the scores, but not the ids. */
export interface Hits {
  readonly docs: Docs;
  /** At least one for each document. Undefined where all are 0. */
  readonly scores: Float64Array | undefined;
}

export const NO_HITS: Hits = { docs: NO_DOCS, scores: undefined };

/** What a document scores that is on both sides of a union. */
export type Blend = (left: number, right: number) => number;

export const SUM: Blend = (left, right) => left + right;
export const FIRST: Blend = (left) => left;
export const BEST: Blend = Math.max;

export function unscored(docs: Docs): Hits {
  return { docs, scores: undefined };
}

/** `test` is called in order. */
export function keepHits({ docs, scores }: Hits, test: (doc: number) => boolean): Hits {
  const kept = newInts(docs.length);
  let count = 0;
  for (let i = 0; i < docs.length; i++) {
    if (!test(docs[i])) continue;
    if (scores) scores[count] = scores[i];
    kept[count++] = docs[i];
  }
  return { docs: kept.subarray(0, count), scores };
}

export function weigh(hits: Hits, weight: number): Hits {
  const { docs, scores } = hits;
  if (scores && weight !== 1) for (let i = 0; i < docs.length; i++) scores[i] *= weight;
  return hits;
}

/** The documents of `inner`, all of which `outer` has, with the scores of both. */
export function narrow(outer: Hits, inner: Hits): Hits {
  if (!outer.scores) return inner;
  const { docs, scores = newDoubles(docs.length) } = inner;
  for (let i = 0, at = 0; i < docs.length; i++) {
    at = gallop(outer.docs, at, docs[i]);
    scores[i] += outer.scores[at];
  }
  return { docs, scores };
}

export function unite(left: Hits, right: Hits, blend: Blend): Hits {
  const [a, b] = [left.docs, right.docs];
  if (a.length === 0 || b.length === 0) return a.length === 0 ? right : left;
  const docs = newInts(a.length + b.length);
  const [aScores, bScores] = [left.scores, right.scores];
  const scores = aScores || bScores ? newDoubles(docs.length) : undefined;
  let count = 0;
  for (let i = 0, j = 0; i < a.length || j < b.length; count++) {
    const isInA = j === b.length || (i < a.length && a[i] <= b[j]);
    const isInB = i === a.length || (j < b.length && b[j] <= a[i]);
    docs[count] = isInA ? a[i] : b[j];
    if (scores) {
      const aScore = isInA && aScores ? aScores[i] : 0;
      const bScore = isInB && bScores ? bScores[j] : 0;
      scores[count] = isInA && isInB ? blend(aScore, bScore) : aScore + bScore;
    }
    if (isInA) i++;
    if (isInB) j++;
  }
  return { docs: docs.subarray(0, count), scores };
}

/** Joins runs of like length, so that each hit is moved only a few times however many runs there are. */
export class Merger {
  private readonly runs: Hits[] = [];

  constructor(private readonly blend: Blend) {}

  add(hits: Hits): void {
    const { runs } = this;
    let run = hits;
    while (runs.length > 0 && runs[runs.length - 1].docs.length <= 2 * run.docs.length)
      run = unite(runs.pop() as Hits, run, this.blend);
    runs.push(run);
  }

  finish(): Hits {
    return this.runs.reduceRight((later, earlier) => unite(earlier, later, this.blend), NO_HITS);
  }
}
