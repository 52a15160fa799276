import { type Docs, keepDocs, memberOf } from '../storage/doc-lists';
import {
  BEST,
  type Blend,
  FIRST,
  type Hits,
  keepHits,
  Merger,
  narrow,
  SUM,
  unite,
  unscored,
  weigh,
} from './hits';
import { type Context, Plan } from './plan';
import { isNearInOrder, isNearUnordered } from './proximity';
import { type Evidence, NO_EVIDENCE } from './scoring';

/** How close the words of an intersection must be. */
export interface Proximity {
  /** How many other words may stand between them, in all. */
  readonly slop: number;
  readonly isInOrder: boolean;
}

export class IntersectionPlan extends Plan {
  private readonly narrowestFirst: readonly Plan[];

  constructor(
    context: Context,
    children: readonly Plan[],
    private readonly proximity: Proximity | undefined,
    private readonly weight: number,
  ) {
    const sorted = [...children].sort((a, b) => a.estimate - b.estimate);
    super(context, 'INTERSECT', sorted[0].estimate, proximity?.isInOrder ? children : sorted);
    this.narrowestFirst = sorted;
  }

  evidence(doc: number): Evidence | undefined {
    const children = this.children.map((child) => child.evidence(doc));
    if (!children.every((it) => it !== undefined) || !this.isClose(doc)) return undefined;
    return { children, weight: this.weight, isUnion: false, terms: this.terms };
  }

  protected evaluate(within: Docs | undefined): Hits {
    const { narrowestFirst } = this;
    let hits = narrowestFirst[0].find(within);
    for (let i = 1; i < narrowestFirst.length && hits.docs.length > 0; i++)
      hits = narrow(hits, narrowestFirst[i].find(hits.docs));
    return weigh(this.proximity ? keepHits(hits, (doc) => this.isClose(doc)) : hits, this.weight);
  }

  /** Parts that are not text, or that the document may do without, have no say. */
  private isClose(doc: number): boolean {
    if (!this.proximity) return true;
    const { budget, index } = this.context;
    const positions: number[][] = [];
    for (const child of this.children) {
      budget.spend(index.contents.documents.lengthOf(doc));
      const found = index.contents.text.terms.positionsOf(doc, child.terms);
      if (found.length > 0) positions.push(found);
    }
    const { slop, isInOrder } = this.proximity;
    if (positions.length < 2) return true;
    return isInOrder ? isNearInOrder(positions, slop) : isNearUnordered(positions, slop, budget);
  }
}

export class UnionPlan extends Plan {
  constructor(
    context: Context,
    children: readonly Plan[],
    private readonly weight: number,
    /** What FT.PROFILE says that it came from. */
    private readonly origin: string,
    /** Whether only the first child that matches counts toward the score, as for the terms of a prefix. */
    private readonly takesFirst: boolean,
  ) {
    super(
      context,
      'UNION',
      children.reduce((sum, { estimate }) => sum + estimate, 0),
      children,
    );
  }

  override get details(): Record<string, string> {
    return { 'Query type': this.origin };
  }

  evidence(doc: number): Evidence | undefined {
    const children: Evidence[] = [];
    for (const child of this.children) {
      this.context.budget.step();
      const evidence = child.evidence(doc);
      if (evidence) children.push(evidence);
      if (evidence && this.takesFirst) break;
    }
    return children.length > 0
      ? { children, weight: this.weight, isUnion: true, terms: this.terms }
      : undefined;
  }

  protected evaluate(within: Docs | undefined): Hits {
    const merger = new Merger(this.blend);
    for (const child of this.children) merger.add(child.find(within));
    return weigh(merger.finish(), this.weight);
  }

  private get blend(): Blend {
    if (this.takesFirst) return FIRST;
    return this.context.scoring?.takesBest ? BEST : SUM;
  }
}

export class NotPlan extends Plan {
  constructor(context: Context, child: Plan) {
    super(context, 'NOT', context.index.contents.documents.ids.end, [child]);
  }

  override addTerms(): void {}

  evidence(doc: number): Evidence | undefined {
    return this.children[0].evidence(doc) ? undefined : NO_EVIDENCE;
  }

  protected evaluate(within: Docs | undefined): Hits {
    const isExcluded = memberOf(this.children[0].find(within).docs);
    return unscored(keepDocs(within ?? this.allDocs, (doc) => !isExcluded(doc)));
  }
}

/** Every document matches, and those that its child matches score more. */
export class OptionalPlan extends Plan {
  constructor(
    context: Context,
    child: Plan,
    private readonly weight: number,
  ) {
    super(context, 'OPTIONAL', context.index.contents.documents.ids.end, [child]);
  }

  evidence(doc: number): Evidence {
    const found = this.children[0].evidence(doc);
    if (!found || this.weight === 1) return found ?? NO_EVIDENCE;
    return { children: [found], weight: this.weight, isUnion: true, terms: this.terms };
  }

  protected evaluate(within: Docs | undefined): Hits {
    const all = unscored(within ?? this.allDocs);
    return this.context.scoring ? unite(weigh(this.children[0].find(within), this.weight), all, FIRST) : all;
  }
}
