import type { SearchIndex } from '../indexing/search-index';
import type { Source } from '../indexing/source';
import type { Docs } from '../storage/doc-lists';
import { type Hits, keepHits } from './hits';
import type { Plan } from './plan';
import type { Planner } from './planner';
import { type Evidence, type Explanation, NO_EVIDENCE } from './scoring';

/** The live documents that a query matches, each by its place from 0 to `size`. They are good until the next write. */
export class Matches {
  readonly docs: Docs;
  /** Undefined where all are 0. */
  readonly scores: Float64Array | undefined;
  private sequences: Float64Array | undefined = undefined;

  constructor(
    readonly index: SearchIndex,
    private readonly planner: Planner,
    readonly plan: Plan,
    found: Hits,
  ) {
    const { liveness } = index;
    const hits = liveness ? keepHits(found, liveness) : found;
    this.docs = hits.docs;
    this.scores = planner.scoring?.finish(hits, plan.children.length > 0 ? this.evidenceOf : undefined);
  }

  get size(): number {
    return this.docs.length;
  }

  keyAt(place: number): string {
    return this.index.contents.documents.keyOf(this.docs[place]).toString();
  }

  sourceAt(place: number): Source {
    return this.index.sourceOf(this.docs[place]);
  }

  scoreAt(place: number): number {
    return this.scores ? this.scores[place] : 0;
  }

  /** Undefined for a document that matched without that vector clause. */
  distanceAt(name: string, place: number): number | undefined {
    return this.planner.distances.get(name)?.get(this.docs[place]);
  }

  /** Greater for a document that was written later. Redis breaks ties by it. */
  sequenceAt(place: number): number {
    const { documents } = this.index.contents;
    if (documents.isInWriteOrder) return place;
    this.sequences ??= documents.sequencesOf(this.docs);
    return this.sequences[place];
  }

  /** The terms and tags of the query that the document has. */
  termsAt(place: number): string[] {
    const termsOf = (evidence: Evidence): string[] =>
      'children' in evidence ? evidence.children.flatMap(termsOf) : [evidence.term ?? []].flat();
    return termsOf(this.evidenceOf(this.docs[place]));
  }

  /** The query must have been run with scores. */
  explainAt(place: number): Explanation | undefined {
    return this.planner.scoring?.explain(this.docs[place], this.evidenceOf(this.docs[place]));
  }

  /** All places, by `sequenceAt`. */
  inWriteOrder(): Int32Array {
    const places = new Int32Array(this.size);
    const sequences = this.index.contents.documents.sequencesOf(this.docs);
    let isInOrder = true;
    for (let place = 0; place < places.length; place++) {
      places[place] = place;
      isInOrder &&= place === 0 || sequences[place - 1] < sequences[place];
    }
    return isInOrder ? places : places.sort((a, b) => sequences[a] - sequences[b]);
  }

  private readonly evidenceOf = (doc: number): Evidence => {
    this.planner.budget.step();
    return this.plan.evidence(doc) ?? NO_EVIDENCE;
  };
}
